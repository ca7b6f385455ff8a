//! From the bytes of a response to the provider's whole JSON.

use std::time::Duration;

use http::header::CONTENT_TYPE;
use http::{HeaderMap, StatusCode};
use serde_json::Value;
use wakeline_model::Api;

use crate::json::{Grow, Read};
use crate::providers::{self, Assembler};
use crate::text::opens_like_json;
use crate::wire::{ContentDecoder, Event, Frame, Framer};
use crate::{DecodeError, failure, mend_utf8, parse_json};

/// In bytes. A few that are compressed can hold millions of tiny frames.
const FRAMED_AT_ONCE: usize = 64 << 10;

/// Decodes a response as it arrives. How the bytes are split changes nothing but the timing.
pub struct ResponseDecoder {
    status: StatusCode,
    promises_stream: bool,
    content: ContentDecoder,
    framer: Framer,
    assembler: Box<dyn Assembler>,
    seen: Seen,
    stream_error: Option<Value>,
    last_push_after: Duration,
    first_token_after: Option<Duration>,
    has_tool_call: bool,
    may_have_whole_tool_call: bool,
    problem: Option<DecodeError>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Response {
    /// What the provider would have sent without streaming, or as much of it as came. An error in
    /// a stream is kept under `error`. A body that is not JSON is a string, and no body is null.
    pub body: Value,
    pub streamed: bool,
    /// Whether the stream reached its last event or an error, or the body was whole.
    pub complete: bool,
    /// When the first text, reasoning or tool call came. Only for streams.
    pub first_token_after: Option<Duration>,
    /// The first thing that could not be decoded. `body` holds the rest.
    pub problem: Option<DecodeError>,
}

/// What the body has turned out to be so far.
enum Seen {
    /// No frame yet. The bytes are kept in case none comes.
    Bytes(Vec<u8>),
    /// One JSON document and its time: the whole body, unless more follow.
    Document(Value, Duration),
    Stream,
}

impl ResponseDecoder {
    pub fn new(api: Api, status: StatusCode, headers: &HeaderMap) -> Self {
        let assembler = (providers::of(api).assembler)();
        // Under a label that we do not know, the bytes may well be plain.
        let (content, problem) = match ContentDecoder::new(headers) {
            Ok(content) => (content, None),
            Err(problem) => (ContentDecoder::default(), Some(problem)),
        };
        Self {
            status,
            promises_stream: status.is_success() && names_stream(headers),
            content,
            framer: Framer::new(assembler.streams_arrays()),
            assembler,
            seen: Seen::Bytes(Vec::new()),
            stream_error: None,
            last_push_after: Duration::ZERO,
            first_token_after: None,
            has_tool_call: false,
            may_have_whole_tool_call: false,
            problem,
        }
    }

    /// Takes the next bytes off the wire, which came `after` the start of the call.
    pub fn push(&mut self, bytes: &[u8], after: Duration) {
        self.last_push_after = after;
        let bytes = self.content.push(bytes);
        if let Seen::Bytes(kept) = &mut self.seen {
            kept.extend_from_slice(&bytes);
        }
        for piece in bytes.chunks(FRAMED_AT_ONCE) {
            self.framer.push(piece).into_iter().for_each(|frame| self.accept(frame));
        }
    }

    /// Whether a client could act on the bytes so far: a tool call or the reply may be whole.
    pub fn is_actionable(&self) -> bool {
        self.may_have_whole_tool_call || self.is_complete()
    }

    /// Whether a stream has brought text, reasoning or part of a tool call.
    pub fn has_output(&self) -> bool {
        self.first_token_after.is_some() || self.has_tool_call
    }

    /// Whether a stream has brought an error.
    pub fn has_failed(&self) -> bool {
        self.stream_error.is_some()
    }

    /// Whether its content is all there. Its usage may still follow.
    pub fn is_complete(&self) -> bool {
        self.assembler.is_complete() || matches!(self.seen, Seen::Document(..))
    }

    pub fn finish(mut self) -> Response {
        for frame in self.framer.finish() {
            self.accept(frame);
        }

        let (body, streamed, complete) = match self.seen {
            Seen::Document(body, _) => (body, false, true),
            Seen::Stream => {
                let complete = self.assembler.is_complete() || self.stream_error.is_some();
                (with_error(self.assembler.finish(), self.stream_error), true, complete)
            }
            Seen::Bytes(_) if self.framer.is_sse() => (Value::Null, true, false),
            Seen::Bytes(bytes) if bytes.trim_ascii().is_empty() => {
                (Value::Null, self.promises_stream, !self.status.is_success())
            }
            Seen::Bytes(bytes) => {
                let (body, whole) = unframed(&mend_utf8(&bytes));
                (body, false, whole)
            }
        };
        let problem = self.content.into_problem().or(self.problem);
        Response { body, streamed, complete, first_token_after: self.first_token_after, problem }
    }

    fn accept(&mut self, frame: Frame) {
        let after = self.last_push_after;
        match frame {
            Frame::Document(data) if self.may_be_whole(&data) => {
                self.seen = Seen::Document(data, after);
            }
            Frame::Document(data) => self.assemble(Event::unnamed(data), after),
            Frame::Event(event) => self.assemble(event, after),
            Frame::Opened => self.begin_stream(),
            Frame::Corrupt(cause) => {
                self.problem.get_or_insert(DecodeError::CorruptFrame(cause));
            }
        }
    }

    fn may_be_whole(&self, document: &Value) -> bool {
        matches!(self.seen, Seen::Bytes(_)) && !self.assembler.is_fragment(document)
    }

    fn begin_stream(&mut self) {
        if let Seen::Document(first, after) = std::mem::replace(&mut self.seen, Seen::Stream) {
            self.assemble(Event::unnamed(first), after);
        }
    }

    fn assemble(&mut self, event: Event, after: Duration) {
        self.begin_stream();
        if self.stream_error.is_none() {
            self.stream_error = failure::in_event(&event).cloned();
        }
        if self.first_token_after.is_none() && self.assembler.carries_output(&event) {
            self.first_token_after = Some(after);
        }
        self.has_tool_call = self.has_tool_call || self.assembler.carries_tool_call(&event);
        self.may_have_whole_tool_call |=
            self.has_tool_call && self.assembler.may_end_tool_call(&event);
        self.assembler.push(event);
    }
}

fn names_stream(headers: &HeaderMap) -> bool {
    let content_type = headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    content_type.is_some_and(|name| {
        ["event-stream", "eventstream", "ndjson"].iter().any(|framing| name.contains(framing))
    })
}

fn with_error(mut body: Value, error: Option<Value>) -> Value {
    if let Some(error) = error
        && body["error"].is_blank()
    {
        *body.field("error") = if error.is_blank() { "unknown error".into() } else { error };
    }
    body
}

/// A body in which no frame was found, and whether it looks whole.
fn unframed(text: &str) -> (Value, bool) {
    match parse_json(text) {
        Ok(body) => (body, true),
        Err(DecodeError::TooManyValues) => (Value::Null, false),
        Err(_) => (text.into(), !opens_like_json(text)),
    }
}
