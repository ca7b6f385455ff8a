//! Decodes what a model answered, and says how the call ended.

use std::time::Duration;

use serde_json::Value;
use wakeline_decode::{DecodeError, ResponseDecoder, read_reply};
use wakeline_model::{Api, CallError, Ending, ErrorKind, Exchange, Outcome, Reply};

/// Not redacted.
#[derive(Default)]
pub(super) struct DecodedResponse {
    pub(super) body: Value,
    pub(super) reply: Reply,
    pub(super) streamed: bool,
    pub(super) first_token_after: Option<Duration>,
    pub(super) problem: Option<DecodeError>,
    complete: bool,
}

impl DecodedResponse {
    pub(super) fn of(api: Api, exchange: &Exchange) -> Self {
        let Some(captured) = &exchange.response else { return Self::default() };
        let mut decoder = ResponseDecoder::new(api, captured.status, &captured.headers);
        captured.pieces().for_each(|(bytes, after)| decoder.push(bytes, after));
        let response = decoder.finish();
        Self {
            reply: read_reply(api, captured.status, &response.body),
            body: response.body,
            streamed: response.streamed,
            first_token_after: response.first_token_after,
            problem: response.problem,
            complete: response.complete,
        }
    }

    /// A reply that is whole is whole, though the client hung up right after its last event.
    pub(super) fn outcome(&self, ending: &Ending) -> Outcome {
        let failed = |kind, message: &str| {
            Outcome::Failed(CallError { kind, code: None, message: message.to_owned() })
        };
        match (&self.reply.error, ending) {
            (_, Ending::Gap) if self.problem.is_some() => Outcome::Incomplete,
            (None, _) if self.complete => Outcome::Complete,
            (Some(error), _) if self.complete => Outcome::Failed(error.clone()),
            (_, Ending::Gap) => Outcome::Incomplete,
            (_, Ending::ClientClosed) => Outcome::Cancelled,
            (_, Ending::UpstreamFailed(cause)) if self.streamed => {
                failed(ErrorKind::Truncated, cause)
            }
            (_, Ending::UpstreamFailed(cause)) => failed(ErrorKind::Network, cause),
            (Some(error), Ending::Complete) => Outcome::Failed(error.clone()),
            // What Wakeline could not read may have been whole.
            (None, Ending::Complete) if self.problem.is_some() => Outcome::Complete,
            (None, Ending::Complete) if self.streamed => {
                failed(ErrorKind::Truncated, "it ended without its last event")
            }
            (None, Ending::Complete) => failed(ErrorKind::Provider, "the body is not whole"),
        }
    }
}
