//! HTTP/2: many streams at once, with headers that depend on all the earlier ones.

mod frame;
mod hpack;
mod reader;
mod table;

use std::mem::take;

use http::StatusCode;
use wakeline_model::Ending;

use self::frame::{Frame, Kind};
use self::hpack::Fields;
use self::reader::{Event, Reader};
use self::table::Table;
use super::calls::{Calls, MAX_OPEN, is_model_call};
use super::{Both, Direction, url};

pub(super) const PREFACE: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";

/// A connection that has carried this much, and no model call, is given up. It cannot be taken up
/// again, since the header tables are lost.
const DULL_AFTER_BYTES: usize = 4 << 20;

/// RFC 9113, section 7.
const ERROR_CODES: [&str; 14] = [
    "NO_ERROR",
    "PROTOCOL_ERROR",
    "INTERNAL_ERROR",
    "FLOW_CONTROL_ERROR",
    "SETTINGS_TIMEOUT",
    "STREAM_CLOSED",
    "FRAME_SIZE_ERROR",
    "REFUSED_STREAM",
    "CANCEL",
    "COMPRESSION_ERROR",
    "CONNECT_ERROR",
    "ENHANCE_YOUR_CALM",
    "INADEQUATE_SECURITY",
    "HTTP_1_1_REQUIRED",
];

#[derive(Default)]
pub(super) struct Http2 {
    is_tls: bool,
    readers: Both<Reader>,
    tables: Both<Table>,
    newest_stream: Option<u32>,
    /// Streams after the newest may have been opened in a gap.
    may_have_missed: bool,
    /// What is received has had a gap, so where its frames begin is only a good guess.
    may_be_adrift: bool,
    has_seen_call: bool,
    bytes_passed: usize,
}

impl Http2 {
    pub(super) fn after_preface(is_tls: bool) -> Self {
        Self { is_tls, ..Self::default() }
    }

    /// The next bytes sent start a frame. Nothing else is known.
    pub(super) fn under_way(is_tls: bool) -> Self {
        Self {
            is_tls,
            readers: Both { sent: Reader::default(), received: Reader::searching() },
            tables: Both { sent: Table::unknown(), received: Table::unknown() },
            may_be_adrift: true,
            ..Self::default()
        }
    }

    pub(super) fn read(&mut self, direction: Direction, mut bytes: &[u8], calls: &mut Calls) {
        if self.is_dull() {
            return;
        }
        self.bytes_passed = self.bytes_passed.saturating_add(bytes.len());
        while let Some(event) = self.readers[direction].next(&mut bytes) {
            self.handle(direction, event, calls);
        }
    }

    pub(super) fn skip(&mut self, direction: Direction, length: usize, calls: &mut Calls) {
        if let Some(event) = self.readers[direction].skip(length) {
            self.handle(direction, event, calls);
        }
        // The gap may have ended a frame.
        self.read(direction, &[], calls);
    }

    /// A false frame may have swallowed the replies to the calls that are still open.
    pub(super) fn note_close(&self, calls: &mut Calls) {
        if self.may_be_adrift {
            calls.note_gap_in_all(Direction::Received);
        }
    }

    pub(super) fn is_dull(&self) -> bool {
        !self.has_seen_call && self.bytes_passed > DULL_AFTER_BYTES
    }

    pub(super) fn held_bytes(&self) -> usize {
        let held = |side| self.readers[side].held_bytes() + self.tables[side].held_bytes();
        held(Direction::Sent) + held(Direction::Received)
    }

    fn handle(&mut self, direction: Direction, event: Event<'_>, calls: &mut Calls) {
        use Direction::{Received, Sent};
        match (direction, event) {
            (Received, Event::Data { stream, .. }) if calls.is_unanswered(stream) => {
                calls.end(stream, Ending::Gap);
            }
            (_, Event::Data { stream, piece, ends_stream }) => {
                calls.note_piece(stream, direction, piece);
                if ends_stream {
                    end_stream(stream, direction, calls);
                }
            }
            (_, Event::Block(frame, block)) => self.read_block(direction, frame, &block, calls),
            (Sent, Event::Reset { stream, .. }) => calls.end(stream, Ending::ClientClosed),
            (Received, Event::Reset { stream, code }) => {
                calls.end(stream, failure("reset the stream", code));
            }
            (Sent, Event::GoAway { .. }) => {}
            (Received, Event::GoAway { last_stream, code }) => {
                calls.end_after(last_stream, &failure("went away before it took the call", code));
            }
            (_, Event::GapInData { stream }) => calls.note_gap(stream, direction),
            (_, Event::Gap) => {
                self.tables[direction] = Table::unknown();
                self.may_have_missed |= direction == Sent;
                self.may_be_adrift |= direction == Received;
                calls.note_gap_in_all(direction);
            }
        }
    }

    fn read_block(&mut self, direction: Direction, frame: Frame, block: &[u8], calls: &mut Calls) {
        let table = &mut self.tables[direction];
        let fields = Fields::decode(block, table).unwrap_or_else(|_| {
            *table = Table::unknown();
            Fields::unknown()
        });
        // What a server pushes matters only for what it does to the table.
        if frame.kind == Kind::PushPromise || frame.stream.is_multiple_of(2) {
            return;
        }
        let is_new = self.newest_stream < Some(frame.stream);
        match direction {
            Direction::Sent if is_new => self.read_request(frame.stream, fields, calls),
            Direction::Received if is_new => {
                self.miss_streams_before(frame.stream + 2, calls);
                self.newest_stream = Some(frame.stream);
            }
            Direction::Received if calls.is_unanswered(frame.stream) => {
                self.may_be_adrift = false;
                read_response(frame.stream, fields, calls);
            }
            Direction::Sent | Direction::Received => {}
        }
        if frame.ends_stream() {
            end_stream(frame.stream, direction, calls);
        }
    }

    fn read_request(&mut self, stream: u32, fields: Fields, calls: &mut Calls) {
        if take(&mut self.may_have_missed) {
            self.miss_streams_before(stream, calls);
        }
        self.newest_stream = Some(stream);
        let host = fields.get(":authority").or_else(|| fields.get("host"));
        let url = fields.get(":path").and_then(|path| url::absolute(path, host, self.is_tls));
        match (fields.get(":method"), url) {
            (_, Some(url)) if !is_model_call(&url) => {}
            (Some(b"POST"), Some(url)) => {
                self.has_seen_call = true;
                calls.begin(stream, url, fields.into_headers(), calls.now());
            }
            (Some(b"POST"), None) => calls.miss(1),
            (None, _) if fields.has_unknown() => calls.miss(1),
            _ => {}
        }
    }

    /// A client numbers its streams 1, 3, 5 and so on.
    fn miss_streams_before(&self, stream: u32, calls: &mut Calls) {
        let first_unseen = self.newest_stream.map_or(1, |newest| newest + 2);
        calls.miss(u64::from((stream - first_unseen) / 2).min(MAX_OPEN as u64));
    }
}

fn read_response(stream: u32, fields: Fields, calls: &mut Calls) {
    match fields.get(":status").and_then(|code| StatusCode::from_bytes(code).ok()) {
        Some(status) if status.is_informational() => {}
        Some(status) => calls.note_response(stream, status, fields.into_headers()),
        None => calls.end(stream, Ending::Gap),
    }
}

fn end_stream(stream: u32, direction: Direction, calls: &mut Calls) {
    match direction {
        Direction::Sent => calls.note_request_end(stream),
        Direction::Received if calls.is_unanswered(stream) => calls.end(stream, Ending::Gap),
        Direction::Received => calls.end(stream, Ending::Complete),
    }
}

fn failure(deed: &str, code: u32) -> Ending {
    Ending::UpstreamFailed(match ERROR_CODES.get(code as usize) {
        Some(name) => format!("the server {deed} ({name})"),
        None => format!("the server {deed} (error {code})"),
    })
}
