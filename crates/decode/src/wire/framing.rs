//! Writes events as a stream: the inverse of [`Framer`](super::Framer).

use aws_smithy_eventstream::frame::write_message_to;
use aws_smithy_types::event_stream::{Header, HeaderValue, Message};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::Event;
use crate::json::{Grow, Read};

#[derive(Clone, Copy)]
pub(crate) enum Framing {
    Sse,
    Lines,
    Array,
    AwsEvents,
    /// As `InvokeModel` passes on a model's own events.
    AwsChunks,
}

impl Framing {
    pub(crate) fn content_type(self) -> &'static str {
        match self {
            Self::Sse => "text/event-stream",
            Self::Lines => "application/x-ndjson",
            Self::Array => "application/json",
            Self::AwsEvents | Self::AwsChunks => "application/vnd.amazon.eventstream",
        }
    }

    pub(crate) fn write(self, events: Vec<Event>) -> Vec<u8> {
        let events = events.into_iter();
        let frames: Vec<_> = match self {
            Self::Sse => events.map(sse_frame).collect(),
            Self::Lines => events.map(|event| line(&event.data)).collect(),
            Self::Array => vec![line(&events.map(|event| event.data).collect())],
            Self::AwsEvents => events.filter_map(aws_frame).collect(),
            Self::AwsChunks => events.filter_map(aws_chunk).filter_map(aws_frame).collect(),
        };
        frames.concat()
    }
}

fn line(data: &Value) -> Vec<u8> {
    (data.to_text() + "\n").into()
}

fn sse_frame(Event { name, data }: Event) -> Vec<u8> {
    let head = if name.is_empty() { name } else { format!("event: {name}\n") };
    [&head, "data: ", &data.to_text(), "\n\n"].concat().into()
}

/// `None` for an event of more than 4 GiB.
fn aws_frame(Event { name, data }: Event) -> Option<Vec<u8>> {
    let header = |name, value: String| Header::new(name, HeaderValue::String(value.into()));
    let message = Message::new(data.to_text())
        .add_header(header(":event-type", name))
        .add_header(header(":content-type", "application/json".to_owned()))
        .add_header(header(":message-type", "event".to_owned()));
    let mut frame = Vec::new();
    write_message_to(&message, &mut frame).ok().map(|()| frame)
}

/// A chunk has no name of its own, so data that does not say what it is goes under its name.
fn aws_chunk(event: Event) -> Option<Event> {
    let data = match event {
        _ if event.is_done() => return None,
        Event { name, data } if name.is_empty() || data["type"] == name => data,
        Event { name, data } => Value::Null.with(&name, data),
    };
    Some(Event::named("chunk", json!({"bytes": BASE64_STANDARD.encode(data.to_text())})))
}
