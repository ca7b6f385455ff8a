//! The header of a frame, and how to find one among bytes that begin anywhere.

use strum::FromRepr;

use crate::wire::http::{MAX_HEAD, Unreadable};

pub(super) const HEADER_LENGTH: usize = 9;

const END_STREAM: u8 = 0x01;
const ACK: u8 = 0x01;
const END_HEADERS: u8 = 0x04;
const PADDED: u8 = 0x08;
const PRIORITY: u8 = 0x20;

#[derive(Clone, Copy, PartialEq, Eq, FromRepr)]
#[repr(u8)]
pub(super) enum Kind {
    Data,
    Headers,
    Priority,
    Reset,
    Settings,
    PushPromise,
    Ping,
    GoAway,
    WindowUpdate,
    Continuation,
    Extension,
}

#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub length: usize,
    pub kind: Kind,
    pub stream: u32,
    flags: u8,
}

impl Frame {
    /// `None` if the bytes are too few, or break the rules for their kind of frame.
    pub(super) fn parse(bytes: &[u8]) -> Option<Self> {
        let &[high, middle, low, kind, flags, stream @ ..] =
            bytes.first_chunk::<HEADER_LENGTH>()?;
        let frame = Self {
            length: u32::from_be_bytes([0, high, middle, low]) as usize,
            kind: Kind::from_repr(kind).unwrap_or(Kind::Extension),
            stream: stream_id(u32::from_be_bytes(stream)),
            flags,
        };
        frame.is_valid().then_some(frame)
    }

    pub(super) fn ends_stream(self) -> bool {
        self.flags & END_STREAM != 0
    }

    pub(super) fn ends_headers(self) -> bool {
        self.flags & END_HEADERS != 0
    }

    pub(super) fn is_padded(self) -> bool {
        matches!(self.kind, Kind::Data | Kind::Headers | Kind::PushPromise)
            && self.flags & PADDED != 0
    }

    /// How many bytes of the payload are needed in one piece.
    pub(super) fn bytes_to_gather(self) -> usize {
        match self.kind {
            Kind::Headers | Kind::PushPromise | Kind::Continuation => self.length,
            Kind::Reset => 4,
            Kind::GoAway => 8,
            _ => 0,
        }
    }

    /// The part of a header block in `content`, which is the payload without its padding.
    pub(super) fn fragment(self, content: &[u8]) -> Result<&[u8], Unreadable> {
        let start = match self.kind {
            Kind::Headers if self.flags & PRIORITY != 0 => 5,
            Kind::PushPromise => 4,
            _ => 0,
        };
        content.get(start..).ok_or(Unreadable)
    }

    fn is_valid(self) -> bool {
        let Self { length, stream, .. } = self;
        match self.kind {
            Kind::Data => stream != 0,
            Kind::Headers | Kind::PushPromise | Kind::Continuation => {
                stream != 0 && length <= MAX_HEAD
            }
            Kind::Priority => stream != 0 && length == 5,
            Kind::Reset => stream != 0 && length == 4,
            Kind::Settings => stream == 0 && length.is_multiple_of(6),
            Kind::Ping => stream == 0 && length == 8,
            Kind::GoAway => stream == 0 && length >= 8,
            Kind::WindowUpdate => length == 4,
            Kind::Extension => length <= MAX_HEAD,
        }
    }

    /// Stricter than valid: like the frames that are really sent, and unlike other bytes.
    fn is_usual(self) -> bool {
        let defined_flags = match self.kind {
            Kind::Data => END_STREAM | PADDED,
            Kind::Headers => END_STREAM | END_HEADERS | PADDED | PRIORITY,
            Kind::PushPromise => END_HEADERS | PADDED,
            Kind::Continuation => END_HEADERS,
            Kind::Settings | Kind::Ping => ACK,
            Kind::Priority | Kind::Reset | Kind::GoAway | Kind::WindowUpdate => 0,
            Kind::Extension => return false,
        };
        let is_of_client = self.stream == 0 || (self.stream % 2 == 1 && self.stream < 1 << 24);
        self.flags & !defined_flags == 0 && is_of_client && self.length < 1 << 16
    }
}

/// Without the reserved bit.
pub(super) fn stream_id(word: u32) -> u32 {
    word & (u32::MAX >> 1)
}

/// Where the first frame starts. Reads and writes tend to start and end with a frame, so a usual
/// header counts if it has a second sign: another one after it, or an edge of the piece.
pub(super) fn find(piece: &[u8]) -> Option<usize> {
    let usual_at = |start| Frame::parse(piece.get(start..)?).filter(|frame| frame.is_usual());
    memchr::memchr_iter(0, piece).find(|&start| {
        usual_at(start).is_some_and(|frame| {
            let end = start + HEADER_LENGTH + frame.length;
            start == 0 || end == piece.len() || usual_at(end).is_some()
        })
    })
}
