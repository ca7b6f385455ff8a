//! The messages in an HTTP body: JSON, or server-sent events.

use http::HeaderMap;
use http::header::CONTENT_TYPE;
use wakeline_model::redact::whole_words;

use super::message::Message;
use crate::wire::{ContentDecoder, Frame, Framer};
use crate::{DecodeError, mend_utf8};

const LONGEST_OPENING: usize = 500;

pub(super) struct Body {
    decoder: Result<ContentDecoder, DecodeError>,
    framer: Framer,
    /// One byte more than is shown, which tells that there was more.
    opening: Vec<u8>,
}

impl Body {
    pub(super) fn new(headers: &HeaderMap) -> Self {
        let media_type = headers.get(CONTENT_TYPE).map(|it| it.as_bytes().to_ascii_lowercase());
        let is_stream = media_type.is_some_and(|it| it.starts_with(b"text/event-stream"));
        let framer = if is_stream { Framer::sse_of_any_json() } else { Framer::new(false) };
        Self { decoder: ContentDecoder::new(headers), framer, opening: Vec::new() }
    }

    /// The messages that these bytes complete.
    pub(super) fn push(&mut self, bytes: &[u8]) -> Vec<Message> {
        let Ok(decoder) = &mut self.decoder else { return Vec::new() };
        let plain = decoder.push(bytes);
        self.opening.extend(plain.iter().take(LONGEST_OPENING + 1 - self.opening.len()));
        let frames = self.framer.push(&plain);
        // A stream may last for days, so the cap is on each message.
        if !frames.is_empty() {
            decoder.restart_count();
        }
        messages(frames)
    }

    pub(super) fn finish(&mut self) -> Vec<Message> {
        messages(self.framer.finish())
    }

    /// Its first words, which explain an error.
    pub(super) fn opening(&self) -> String {
        whole_words(&mend_utf8(&self.opening), LONGEST_OPENING).trim().to_owned()
    }

    pub(super) fn into_problem(self) -> Option<DecodeError> {
        self.decoder.map_or_else(Some, ContentDecoder::into_problem)
    }
}

fn messages(frames: Vec<Frame>) -> Vec<Message> {
    let in_frame = |frame| match frame {
        Frame::Event(event) => Message::all_in(event.data),
        Frame::Document(document) => Message::all_in(document),
        Frame::Opened | Frame::Corrupt(_) => Vec::new(),
    };
    frames.into_iter().flat_map(in_frame).collect()
}
