use std::time::{Duration, SystemTime};

use http::{HeaderMap, StatusCode};

/// In lower case, as are the other lists. No wait mends these, though most come with status 429.
const SPENT: &[&str] = &[
    "billing_hard_limit",
    "budget_exceeded",
    "credit balance",
    "insufficient balance",
    "insufficient credit",
    "insufficient_quota",
    "limit: 0,",
    "per day",
    "perday",
    "request too large",
    "spend limit",
    "spending limit",
    "usage limit",
    "usage_limit_reached",
    "usage_not_included",
];

/// What marks an error as the request's own fault, where there is no status to say so.
const REFUSED: &[&str] = &[
    "authentication",
    "content_filter",
    "content_policy",
    "context_length",
    "invalid_argument",
    "invalid_prompt",
    "invalid_request",
    "not_found",
    "permission",
    "validationexception",
];

/// A failure, as far as it matters for trying again.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Failure {
    /// It may pass: a time-out, a reset, a rate limit, an overload.
    Transient {
        /// How long the server wants to be left alone.
        asked_wait: Option<Duration>,
    },
    /// The same request would fail the same way, or a quota is spent.
    Lasting,
}

impl Failure {
    /// One with no wait asked for, such as a connection that broke.
    pub const TRANSIENT: Self = Self::Transient { asked_wait: None };

    /// `error` is the response's body. For a stream that began well, it is the error event, or
    /// empty if the stream only broke off.
    pub fn of_response(
        status: StatusCode,
        headers: &HeaderMap,
        error: &str,
        now: SystemTime,
    ) -> Self {
        let error = error.to_lowercase();
        let header = |name: &str| headers.get(name)?.to_str().ok().map(str::trim);
        let may_pass = match (header("x-should-retry"), status.as_u16()) {
            (Some("false"), _) | (None, 501 | 505) => false,
            (_, 200..300) => !mentions(&error, REFUSED),
            (Some("true"), _) | (_, 408 | 429 | 500..600) => true,
            _ => false,
        };
        if !may_pass || mentions(&error, SPENT) {
            return Self::Lasting;
        }
        let in_millis = || Some(seconds(header("retry-after-ms")?)? / 1000);
        let in_seconds = || seconds(header("retry-after")?);
        let as_date = || {
            let date = httpdate::parse_http_date(header("retry-after")?).ok()?;
            date.duration_since(now).ok()
        };
        let asked_wait = in_millis().or_else(in_seconds).or_else(as_date);
        Self::Transient { asked_wait: asked_wait.or_else(|| retry_delay(&error)) }
    }

    /// Of a request that got no response, by the error's words.
    pub fn of_connection(error: &str) -> Self {
        if error.contains("certificate") { Self::Lasting } else { Self::TRANSIENT }
    }
}

pub(super) fn mentions(text: &str, phrases: &[impl AsRef<str>]) -> bool {
    phrases.iter().any(|phrase| text.contains(phrase.as_ref()))
}

fn seconds(text: &str) -> Option<Duration> {
    let seconds = text.parse().ok().filter(|seconds| *seconds >= 0.0)?;
    Some(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

/// Google asks in the body: `"retryDelay": "34s"`.
fn retry_delay(error: &str) -> Option<Duration> {
    let value = error.split_once(r#""retrydelay""#)?.1.split('"').nth(1)?;
    seconds(value.strip_suffix('s')?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn failure(status: u16, headers: &[(&'static str, &str)], error: &str) -> Failure {
        let headers = headers.iter().map(|(name, it)| (name.parse().unwrap(), it.parse().unwrap()));
        let status = StatusCode::from_u16(status).unwrap();
        Failure::of_response(status, &headers.collect(), error, SystemTime::UNIX_EPOCH)
    }

    #[test]
    fn only_what_may_pass_is_transient() {
        for status in [200, 408, 429, 500, 503, 529] {
            assert_eq!(failure(status, &[], "Overloaded"), Failure::TRANSIENT, "{status}");
        }
        for (status, error) in [
            (400, ""),
            (401, ""),
            (501, ""),
            (429, r#"{"code":"insufficient_quota"}"#),
            (429, r#"{"quotaId":"GenerateRequestsPerDayPerProject","retryDelay":"3s"}"#),
            (200, r#"{"type":"invalid_request_error"}"#),
        ] {
            assert_eq!(failure(status, &[], error), Failure::Lasting, "{status} {error}");
        }
        assert_eq!(Failure::of_connection("invalid peer certificate"), Failure::Lasting);
    }

    #[test]
    fn the_servers_word_beats_its_status() {
        assert_eq!(failure(500, &[("x-should-retry", "false")], ""), Failure::Lasting);
        assert_eq!(failure(409, &[("x-should-retry", "true")], ""), Failure::TRANSIENT);
    }

    #[test]
    fn a_wait_is_read_in_each_of_its_forms() {
        let asks = |millis| Failure::Transient { asked_wait: Some(Duration::from_millis(millis)) };
        let after = |value| failure(429, &[("retry-after", value)], "");
        assert_eq!(["1.5", "Thu, 01 Jan 1970 00:00:07 GMT"].map(after), [1500, 7000].map(asks));
        assert_eq!(["soon", "-1", "NaN"].map(after), [Failure::TRANSIENT; 3]);
        assert_eq!(after("1e99"), Failure::Transient { asked_wait: Some(Duration::MAX) });
        assert_eq!(failure(429, &[("retry-after", "1"), ("retry-after-ms", "20")], ""), asks(20));
        assert_eq!(failure(429, &[], r#"{"retryDelay": "34s"}"#), asks(34_000));
    }
}
