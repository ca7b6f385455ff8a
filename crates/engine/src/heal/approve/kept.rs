//! A reply that is read whole before the agent gets any of it.

use std::time::Duration;

use bytes::Bytes;
use http::response::Parts;
use http_body_util::{BodyExt, Full};
use serde_json::{Value, json};
use wakeline_decode::{ResponseDecoder, read_reply};
use wakeline_heal::approve::Doubt;
use wakeline_model::{Api, Reply};
use wakeline_proxy::{BoxError, Response, boxed};

use crate::heal::Answer;
use crate::replay::is_replayed;

const LARGEST_MIB: usize = 64;
/// Of a reply that cannot be read, in bytes.
const LONGEST_SHOWN: usize = 16 << 10;

pub(crate) struct Kept {
    api: Api,
    head: Parts,
    bytes: Bytes,
    decoded: wakeline_decode::Response,
}

impl Kept {
    /// Fails for a reply that breaks off or is too large, of which the agent then gets nothing.
    pub(crate) async fn whole(api: Api, response: Response) -> Result<Self, BoxError> {
        let (head, mut body) = response.into_parts();
        let mut decoder = ResponseDecoder::new(api, head.status, &head.headers);
        let mut bytes = Vec::new();
        while let Some(frame) = body.frame().await {
            let piece = frame?.into_data().unwrap_or_default();
            if bytes.len() + piece.len() > LARGEST_MIB << 20 {
                return Err(format!("a reply of over {LARGEST_MIB} MiB cannot be held").into());
            }
            decoder.push(&piece, Duration::ZERO);
            bytes.extend_from_slice(&piece);
        }
        Ok(Self { api, head, bytes: bytes.into(), decoded: decoder.finish() })
    }

    /// Byte for byte as it came.
    pub(crate) fn response(&self) -> Response {
        Response::from_parts(self.head.clone(), boxed(Full::new(self.bytes.clone())))
    }

    pub(crate) fn answer(&self) -> Answer {
        let (status, is_whole) = (self.head.status, self.decoded.complete);
        let is_replayed = is_replayed(&self.head.headers);
        Answer { status, reply: self.read(&self.decoded.body), is_whole, is_replayed }
    }

    /// Those that `find` has of any of its choices, or else that it cannot be read.
    pub(super) fn doubts(&self, find: impl Fn(&Reply) -> Vec<Doubt>) -> Vec<Doubt> {
        let replies = self.choices();
        let mut doubts = Vec::from_iter(replies.iter().flat_map(find));
        if let Some(why) = self.obscurity(&replies) {
            let shown = String::from_utf8_lossy(&self.bytes[..self.bytes.len().min(LONGEST_SHOWN)]);
            doubts.push(Doubt::of_unreadable(&why, &shown));
        }
        doubts
    }

    fn choices(&self) -> Vec<Reply> {
        let body = &self.decoded.body;
        let several = |field| Some((field, body[field].as_array().filter(|it| it.len() > 1)?));
        match ["choices", "candidates"].into_iter().find_map(several) {
            Some((field, all)) => all.iter().map(|it| self.read(&json!({ field: [it] }))).collect(),
            None => vec![self.read(body)],
        }
    }

    fn obscurity(&self, replies: &[Reply]) -> Option<String> {
        let is_known = |reply: &Reply| {
            !reply.parts.is_empty() || reply.finish_reason.is_some() || !reply.passes.is_empty()
        };
        let body = &self.decoded.body;
        let says_nothing = self.bytes.trim_ascii().is_empty() || !body["error"].is_null();
        let is_foreign = !says_nothing && !replies.iter().any(is_known);
        let problem = self.decoded.problem.as_ref().map(ToString::to_string);
        problem.or_else(|| is_foreign.then(|| "it is not in its API's form".to_owned()))
    }

    fn read(&self, body: &Value) -> Reply {
        read_reply(self.api, self.head.status, body)
    }
}
