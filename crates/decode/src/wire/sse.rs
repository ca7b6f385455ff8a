//! Server-sent events whose data is JSON.
//!
//! Only whole lines are decoded, so a character split between two chunks survives. An event goes
//! out as soon as its data is whole, because not every server sends the blank line after it.

use std::mem::take;

use serde_json::Value;

use super::{Event, Frame};
use crate::{DecodeError, mend_utf8, parse_json};

const FIELDS: [&str; 4] = ["data", "event", "id", "retry"];

#[derive(Default)]
pub(crate) struct Sse {
    takes_arrays: bool,
    partial_line: Vec<u8>,
    after_carriage_return: bool,
    name: String,
    /// The data lines of the current event that are not whole JSON yet.
    data: String,
    /// Lines that are not fields. Google breaks a stream off with an error in bare JSON.
    stray: String,
}

impl Sse {
    pub(super) fn taking_arrays() -> Self {
        Self { takes_arrays: true, ..Self::default() }
    }

    pub(super) fn push(&mut self, mut bytes: &[u8], frames: &mut Vec<Frame>) {
        while let Some(end) = memchr::memchr2(b'\n', b'\r', bytes) {
            self.partial_line.extend_from_slice(&bytes[..end]);
            let completes_crlf =
                self.after_carriage_return && bytes[end] == b'\n' && self.partial_line.is_empty();
            self.after_carriage_return = bytes[end] == b'\r';
            if !completes_crlf {
                self.end_line(frames);
            }
            bytes = &bytes[end + 1..];
        }
        self.partial_line.extend_from_slice(bytes);
    }

    pub(super) fn finish(&mut self, frames: &mut Vec<Frame>) {
        let cut_in_field_name =
            FIELDS.iter().any(|name| name.as_bytes().starts_with(&self.partial_line));
        if !cut_in_field_name {
            self.end_line(frames);
        }
        // Data that does not parse here is where the stream was cut, not a corrupt frame.
        if let Some(data) = self.parse_data(&self.data) {
            self.dispatch(data, frames);
        }
        if let Ok(document @ Value::Object(_)) = parse_json(&self.stray) {
            frames.push(Frame::Document(document));
        }
    }

    pub(super) fn is_well_formed(&self) -> bool {
        self.stray.is_empty()
    }

    fn end_line(&mut self, frames: &mut Vec<Frame>) {
        let mut line = take(&mut self.partial_line);
        self.read_line(&mend_utf8(&line), frames);
        line.clear();
        self.partial_line = line;
    }

    fn read_line(&mut self, line: &str, frames: &mut Vec<Frame>) {
        let (field, value) = line.split_once(':').unwrap_or((line, ""));
        match field {
            _ if line.is_empty() => self.end_event(frames),
            "data" => self.read_data(value.trim(), frames),
            "event" => value.trim().clone_into(&mut self.name),
            "" | "id" | "retry" => {}
            _ => self.stray.extend([line, "\n"]),
        }
    }

    fn read_data(&mut self, line: &str, frames: &mut Vec<Frame>) {
        match self.data.is_empty().then(|| self.parse_data(line)).flatten() {
            Some(data) => self.dispatch(data, frames),
            None if line.is_empty() => {}
            None => self.data.extend([line, "\n"]),
        }
    }

    fn end_event(&mut self, frames: &mut Vec<Frame>) {
        let text = take(&mut self.data);
        match self.parse_data(&text) {
            Some(data) => self.dispatch(data, frames),
            None if text.is_empty() || self.name == "ping" => {}
            None if self.name == Event::ERROR => self.dispatch(text.trim().into(), frames),
            None => frames.push(Frame::Corrupt(fault(&text))),
        }
        self.name.clear();
    }

    fn dispatch(&mut self, data: Value, frames: &mut Vec<Frame>) {
        frames.push(Frame::Event(Event { name: take(&mut self.name), data }));
    }

    fn parse_data(&self, text: &str) -> Option<Value> {
        match text.trim_end() {
            Event::DONE => Some(Event::DONE.into()),
            object if object.starts_with('{') => parse_json(object).ok(),
            array if array.starts_with('[') && self.takes_arrays => parse_json(array).ok(),
            _ => None,
        }
    }
}

fn fault(data: &str) -> String {
    match parse_json(data) {
        Err(fault @ (DecodeError::TooDeep | DecodeError::TooManyValues)) => {
            format!("an event's data is {fault}")
        }
        _ => "an event's data is not a JSON object".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn frames(body: &str) -> Vec<Frame> {
        let (mut sse, mut frames) = (Sse::default(), Vec::new());
        body.as_bytes().chunks(1).for_each(|byte| sse.push(byte, &mut frames));
        sse.finish(&mut frames);
        frames
    }

    fn event(name: &str, data: Value) -> Frame {
        Frame::Event(Event { name: name.to_owned(), data })
    }

    #[test]
    fn data_spans_lines_with_any_line_ending() {
        for ending in ["\n", "\r\n", "\r"] {
            let body = ["event: a", "id: 7", "data: {\"n\":", ": wait", "data:1}", "", ""];
            assert_eq!(frames(&body.join(ending)), [event("a", json!({"n": 1}))], "{ending:?}");
        }
    }

    #[test]
    fn events_need_no_blank_line_between_them() {
        let expected = [event("a", json!({})), event("", json!({})), event("", json!("[DONE]"))];
        assert_eq!(frames("event: a\ndata: {}\ndata: {}\ndata: [DONE]"), expected);
    }

    #[test]
    fn bad_data_is_corrupt_unless_the_stream_ends_in_it() {
        assert!(matches!(frames("data: {\"n\n\n")[..], [Frame::Corrupt(_)]));
        assert_eq!(frames("data: {\"n"), []);
    }
}
