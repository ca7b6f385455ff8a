//! JSON values one after another: a whole body, NDJSON, or the elements of a streamed array.

use super::Frame;
use crate::brackets::Brackets;
use crate::{mend_utf8, parse_json};

#[derive(Default)]
pub(crate) struct Documents {
    /// Whether a first `[` opens a stream and not a document.
    split_array: bool,
    partial: Vec<u8>,
    brackets: Brackets,
}

impl Documents {
    pub(super) fn new(split_array: bool) -> Self {
        Self { split_array, ..Self::default() }
    }

    pub(super) fn push(&mut self, mut bytes: &[u8], frames: &mut Vec<Frame>) {
        if std::mem::take(&mut self.split_array)
            && let Some(elements) = bytes.strip_prefix(b"[")
        {
            frames.push(Frame::Opened);
            bytes = elements;
        }
        for &byte in bytes {
            // Between values stand only white space, commas and the array's last bracket.
            if self.brackets.are_closed() && !matches!(byte, b'{' | b'[') {
                continue;
            }
            self.partial.push(byte);
            self.brackets.track(byte);
            if self.brackets.are_closed() {
                frames.push(self.take_document());
            }
        }
    }

    fn take_document(&mut self) -> Frame {
        let parsed = parse_json(&mend_utf8(&self.partial));
        self.partial.clear();
        parsed.map_or_else(|error| Frame::Corrupt(error.to_string()), Frame::Document)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn brackets_and_quotes_in_strings_end_nothing() {
        let mut frames = Vec::new();
        Documents::new(true).push(br#"[{"a": "}]\"\\"}, {"b": [{}]}]"#, &mut frames);
        let documents = [json!({"a": "}]\"\\"}), json!({"b": [{}]})].map(Frame::Document);
        assert_eq!(frames[0], Frame::Opened);
        assert_eq!(frames[1..], documents);
    }
}
