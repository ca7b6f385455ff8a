//! What an endpoint's answer means.

use std::time::Duration;

use bytes::Bytes;
use http::header::{CONTENT_TYPE, RETRY_AFTER};
use http::{Response, StatusCode};
use jiff::Timestamp;
use wakeline_decode::otlp::encode::{Encoding, PartialSuccess};

use super::SentKeys;

/// The flag for compression, and the length.
pub(super) const GRPC_PREFIX_LEN: usize = 5;
const LONGEST_REASON: usize = 200;
/// Against a clock or a gateway that is wrong.
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(60 * 60);
/// gRPC has one code for a message that is too large and for a receiver that is full.
const SURELY_SMALL: usize = 2 << 20;

/// Why a request was not taken.
#[derive(Debug, thiserror::Error)]
#[error("{reason}")]
pub(super) struct Failure {
    pub(super) kind: FailureKind,
    pub(super) reason: String,
    pub(super) retry_after: Option<Duration>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum FailureKind {
    /// It has no room for now.
    Busy,
    /// Something in this request may be to blame.
    Refused,
    /// It is down, or is not set up as the settings say.
    Unusable,
}

impl Failure {
    pub(super) fn new(kind: FailureKind, reason: &str) -> Self {
        let words = Vec::from_iter(reason.split_whitespace()).join(" ");
        let reason = words.trim_end_matches(':').chars().take(LONGEST_REASON).collect();
        Self { kind, reason, retry_after: None }
    }

    pub(super) fn not_before(&self) -> Option<Timestamp> {
        self.retry_after.map(|wait| Timestamp::now() + wait)
    }
}

pub(super) fn of_http(
    answer: &Response<Bytes>,
    encoding: Encoding,
    keys: &SentKeys,
) -> Result<PartialSuccess, Failure> {
    if !answer.status().is_success() {
        return Err(of_refusal(answer, encoding, keys));
    }
    // Many web apps answer any path with their first page.
    if is_page(answer) {
        let reason = "it answers with a web page; check the path";
        return Err(Failure::new(FailureKind::Unusable, reason));
    }
    Ok(encoding.partial_success(answer.body()))
}

/// For an answer whose status is no success.
pub(super) fn of_refusal(answer: &Response<Bytes>, encoding: Encoding, keys: &SentKeys) -> Failure {
    let status = answer.status();
    let kind = match status {
        StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => FailureKind::Busy,
        StatusCode::BAD_REQUEST
        | StatusCode::PAYLOAD_TOO_LARGE
        | StatusCode::UNPROCESSABLE_ENTITY => FailureKind::Refused,
        _ => FailureKind::Unusable,
    };
    let said = if is_page(answer) { String::new() } else { encoding.refusal(answer.body()) };
    let said = keys.hide_in(&said);
    let retry_after =
        header(answer, RETRY_AFTER.as_str()).and_then(|it| wait(it, Timestamp::now()));
    Failure { retry_after, ..Failure::new(kind, &format!("HTTP {status}: {said}")) }
}

fn is_page(answer: &Response<Bytes>) -> bool {
    header(answer, CONTENT_TYPE.as_str()).is_some_and(|it| it.starts_with("text/html"))
}

pub(super) fn of_grpc(
    answer: &Response<Bytes>,
    request_len: usize,
    keys: &SentKeys,
) -> Result<PartialSuccess, Failure> {
    let Some(code) = header(answer, "grpc-status") else {
        let reason = format!("it answers HTTP {}, and not in gRPC", answer.status());
        return Err(Failure::new(FailureKind::Unusable, &reason));
    };
    let (kind, name) = match code {
        "0" => {
            let message = answer.body().get(GRPC_PREFIX_LEN..).unwrap_or_default();
            return Ok(Encoding::Protobuf.partial_success(message));
        }
        "3" => (FailureKind::Refused, "invalid argument"),
        "8" | "11" if request_len > SURELY_SMALL => (FailureKind::Refused, "too large"),
        "8" => (FailureKind::Busy, "resource exhausted"),
        "14" => (FailureKind::Busy, "unavailable"),
        "7" | "16" => (FailureKind::Unusable, "not authorized"),
        _ => (FailureKind::Unusable, "failed"),
    };
    let said = header(answer, "grpc-message").unwrap_or_default();
    let said = keys.hide_in(&percent_encoding::percent_decode_str(said).decode_utf8_lossy());
    Err(Failure::new(kind, &format!("gRPC status {code}, {name}: {said}")))
}

fn header<'a>(answer: &'a Response<Bytes>, name: &str) -> Option<&'a str> {
    answer.headers().get(name)?.to_str().ok()
}

/// `Retry-After` is seconds, or a date.
pub(crate) fn wait(retry_after: &str, now: Timestamp) -> Option<Duration> {
    let until = || {
        let date = jiff::fmt::rfc2822::parse(retry_after).ok()?.timestamp();
        date.duration_since(now).try_into().ok()
    };
    let wait = retry_after.trim().parse().map(Duration::from_secs).ok().or_else(until)?;
    Some(wait.min(LONGEST_RETRY_AFTER))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date_and_has_a_bound() {
        let now = "2026-03-01T12:00:00Z".parse().unwrap();
        let seconds = |text| wait(text, now).map(|wait| wait.as_secs());
        assert_eq!(
            ["7", "Sun, 01 Mar 2026 12:01:30 GMT", "99999999"].map(seconds),
            [7, 90, 3600].map(Some)
        );
        assert_eq!(["soon", "Sun, 01 Mar 2026 11:00:00 GMT"].map(seconds), [None; 2]);
    }
}
