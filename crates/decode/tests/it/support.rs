//! Building wire bytes, and decoding them in one call.

use std::io::Write;
use std::time::Duration;

use aws_smithy_eventstream::frame::write_message_to;
use aws_smithy_types::event_stream::{Header, HeaderValue, Message};
use http::{HeaderMap, StatusCode, Uri};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use serde_json::Value;
use wakeline_decode::{
    Request, Response, ResponseDecoder, assemble_request, parse_json, read_reply, render,
};
use wakeline_model::{Api, Part, Reply, ToolCall, ToolResult, Usage};

/// A response on the wire.
#[derive(Clone)]
pub(crate) struct Wire {
    pub api: Api,
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Wire {
    pub(crate) fn ok(api: Api, body: impl Into<Vec<u8>>) -> Self {
        Self { api, status: StatusCode::OK, headers: HeaderMap::new(), body: body.into() }
    }

    pub(crate) fn rendered(api: Api, url: &Uri, is_streamed: bool, reply: &Value) -> Self {
        let (head, body) = render(api, url, is_streamed, reply).into_parts();
        Self { api, status: head.status, headers: head.headers, body }
    }

    pub(crate) fn status(self, status: u16) -> Self {
        Self { status: StatusCode::from_u16(status).unwrap(), ..self }
    }

    pub(crate) fn header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.append(name, value.parse().unwrap());
        self
    }

    pub(crate) fn gzipped(&self) -> Self {
        Self { body: gzip(&self.body), ..self.clone() }.header("content-encoding", "gzip")
    }

    pub(crate) fn decode(&self) -> Response {
        self.decode_split(&[])
    }

    /// Decodes the body cut at these ascending offsets, with all pieces at the same time.
    pub(crate) fn decode_split(&self, cuts: &[usize]) -> Response {
        let mut decoder = ResponseDecoder::new(self.api, self.status, &self.headers);
        let mut start = 0;
        for &end in cuts.iter().chain([&self.body.len()]) {
            decoder.push(&self.body[start..end], Duration::ZERO);
            start = end;
        }
        decoder.finish()
    }

    pub(crate) fn reply(&self) -> Reply {
        read_reply(self.api, self.status, &self.decode().body)
    }
}

pub(crate) fn reply(api: Api, body: &Value) -> Reply {
    read_reply(api, StatusCode::OK, body)
}

/// Server-sent events, named where their data has a `type`.
pub(crate) fn sse(events: &[Value]) -> String {
    let frame = |data: &Value| match data["type"].as_str() {
        Some(name) => format!("event: {name}\ndata: {data}\n\n"),
        None => format!("data: {data}\n\n"),
    };
    events.iter().map(frame).collect()
}

pub(crate) fn aws_frame(header: &'static str, name: &'static str, payload: &Value) -> Vec<u8> {
    let message = Message::new(payload.to_string())
        .add_header(Header::new(header, HeaderValue::String(name.into())));
    let mut frame = Vec::new();
    write_message_to(&message, &mut frame).unwrap();
    frame
}

pub(crate) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub(crate) fn parsed(pieces: &[&str]) -> Vec<Value> {
    pieces.iter().map(|piece| parse_json(piece).unwrap()).collect()
}

pub(crate) fn reassembled(api: Api, request: &Request<'_>) -> Value {
    let Request { settings, system, tools, messages, .. } = request;
    assemble_request(api, settings.clone(), parsed(system), parsed(tools), parsed(messages))
}

/// Runs the same cases every time.
pub(crate) fn seeded_runner(cases: u32) -> TestRunner {
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha))
}

pub(crate) fn tokens(input: u64, output: u64) -> Usage {
    Usage { input_tokens: Some(input), output_tokens: Some(output), ..Usage::default() }
}

pub(crate) fn reasoning(text: &str) -> Part {
    Part::Reasoning { text: text.to_owned() }
}

pub(crate) fn media(media_type: Option<&str>, source: &str) -> Part {
    Part::Media { media_type: media_type.map(str::to_owned), source: source.to_owned() }
}

pub(crate) fn call(id: Option<&str>, name: &str, arguments: Value) -> Part {
    Part::ToolCall(ToolCall { id: id.map(str::to_owned), name: name.to_owned(), arguments })
}

pub(crate) fn result(
    call_id: Option<&str>,
    name: Option<&str>,
    text: &str,
    is_error: bool,
) -> Part {
    Part::ToolResult(ToolResult {
        call_id: call_id.map(str::to_owned),
        name: name.map(str::to_owned),
        content: vec![Part::text(text)],
        is_error,
    })
}
