//! One try of a model call. The agent gets none of it until it shows content, or is given up.

use std::time::{Duration, SystemTime};

use http::StatusCode;
use serde_json::Value;
use wakeline_decode::{ResponseDecoder, read_reply};
use wakeline_heal::retry::Failure;
use wakeline_model::{Api, ErrorKind, Part};
use wakeline_proxy::{BoxError, Peeked, Response, Sending, peek};

pub(super) struct Attempt {
    /// As it came.
    pub(super) result: Result<Response, BoxError>,
    pub(super) trouble: Option<Trouble>,
}

pub(super) struct Trouble {
    pub(super) failure: Failure,
    pub(super) cause: String,
}

impl Attempt {
    pub(super) async fn of(api: Api, sending: Sending<'_>) -> Self {
        let response = match sending.await {
            Ok(response) => response,
            Err(error) => {
                let cause = error.to_string();
                let trouble = Trouble { failure: Failure::of_connection(&cause), cause };
                return Self { result: Err(error), trouble: Some(trouble) };
            }
        };
        let mut decoder = ResponseDecoder::new(api, response.status(), response.headers());
        let (response, peeked) = peek(response, |piece| {
            decoder.push(piece, Duration::ZERO);
            decoder.has_output() || decoder.has_failed() || decoder.is_complete()
        })
        .await;
        let is_under_way = decoder.has_output() || peeked == Peeked::Bounded;
        let trouble = match response.status().as_u16() {
            200..300 if !is_under_way => Trouble::in_opening(api, &response, decoder, peeked),
            400.. => Trouble::declared(api, &response, &decoder.finish().body),
            _ => None,
        };
        Self { result: Ok(response), trouble }
    }

    pub(super) fn cause(&self) -> Option<&str> {
        self.trouble.as_ref().map(|trouble| trouble.cause.as_str())
    }
}

impl Trouble {
    fn in_opening(
        api: Api,
        response: &Response,
        decoder: ResponseDecoder,
        peeked: Peeked,
    ) -> Option<Self> {
        let decoded = decoder.finish();
        let cause = match peeked {
            Peeked::BrokeOff(cause) => cause,
            _ if decoded.complete => return Self::declared(api, response, &decoded.body),
            // What Wakeline cannot read may be whole.
            _ if decoded.problem.is_some() => return None,
            _ => "the reply ended before any content".to_owned(),
        };
        Some(Self { failure: Failure::TRANSIENT, cause })
    }

    fn declared(api: Api, response: &Response, body: &Value) -> Option<Self> {
        let status = response.status();
        let reply = read_reply(api, status, body);
        let error =
            reply.error.filter(|_| !status.is_success() || reply.parts.iter().all(is_blank))?;
        // The rest of a stream's body may repeat the prompt.
        let said = body.get("error").filter(|_| status.is_success()).unwrap_or(body);
        let is_page = status.is_success() && body.is_string();
        let failure = if error.kind == ErrorKind::ContextOverflow || is_page {
            Failure::Lasting
        } else {
            let (meant, now) = (meant_status(status, said), SystemTime::now());
            Failure::of_response(meant, response.headers(), &said.to_string(), now)
        };
        Some(Self { failure, cause: format!("{} (HTTP {})", error.message, status.as_u16()) })
    }
}

/// Of a block that has only been opened.
fn is_blank(part: &Part) -> bool {
    matches!(part, Part::Text { text } | Part::Reasoning { text } if text.is_empty())
}

/// An error inside a 200 may carry the status that it would have had.
fn meant_status(status: StatusCode, error: &Value) -> StatusCode {
    let code = error["code"].as_u64().filter(|code| status.is_success() && *code >= 400);
    code.and_then(|code| StatusCode::from_u16(code.try_into().ok()?).ok()).unwrap_or(status)
}
