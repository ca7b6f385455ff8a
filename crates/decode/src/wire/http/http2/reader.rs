//! Turns the bytes of one direction into events. Content passes through without being held.

use std::mem::take;

use bytes::Buf;

use super::frame::{self, Frame, HEADER_LENGTH, Kind, stream_id};
use crate::wire::http::{MAX_HEAD, Unreadable, take_up_to};

pub(super) enum Event<'a> {
    Data {
        stream: u32,
        piece: &'a [u8],
        ends_stream: bool,
    },
    /// A whole header block, and the frame that began it.
    Block(Frame, Vec<u8>),
    Reset {
        stream: u32,
        code: u32,
    },
    GoAway {
        last_stream: u32,
        code: u32,
    },
    GapInData {
        stream: u32,
    },
    /// Any frames may have been missed.
    Gap,
}

#[derive(Default)]
pub(super) struct Reader {
    stage: Stage,
    /// Of a frame's header, and then of its payload.
    gathered: Vec<u8>,
    unfinished_block: Option<(Frame, Vec<u8>)>,
}

#[derive(Clone, Copy, Default)]
enum Stage {
    Searching,
    #[default]
    Header,
    PadLength(Frame),
    /// `left` includes the padding.
    Payload {
        frame: Frame,
        left: usize,
        padding: usize,
    },
}

type Step<'a> = Result<Option<Event<'a>>, Unreadable>;

impl Reader {
    pub(super) fn searching() -> Self {
        Self { stage: Stage::Searching, ..Self::default() }
    }

    pub(super) fn next<'a>(&mut self, input: &mut &'a [u8]) -> Option<Event<'a>> {
        while !input.is_empty() || matches!(self.stage, Stage::Payload { left: 0, .. }) {
            let step = match self.stage {
                Stage::Searching => Ok(self.search(input)),
                Stage::Header => self.read_header(input),
                Stage::PadLength(frame) => self.read_pad_length(frame, input),
                Stage::Payload { frame, left, padding } => {
                    self.read_payload(frame, left, padding, input)
                }
            };
            if let Some(event) = step.unwrap_or_else(|Unreadable| Some(self.lose_track())) {
                return Some(event);
            }
        }
        None
    }

    pub(super) fn skip(&mut self, length: usize) -> Option<Event<'static>> {
        let (frame, left) = match self.stage {
            Stage::PadLength(frame) => (frame, frame.length),
            Stage::Payload { frame, left, .. } => (frame, left),
            Stage::Searching | Stage::Header => return Some(self.lose_track()),
        };
        if length > left || frame.bytes_to_gather() > 0 {
            return Some(self.lose_track());
        }
        // What follows a gap is of no more use than padding.
        let left = left - length;
        self.stage = Stage::Payload { frame, left, padding: left };
        (frame.kind == Kind::Data).then_some(Event::GapInData { stream: frame.stream })
    }

    pub(super) fn held_bytes(&self) -> usize {
        self.gathered.len() + self.unfinished_block.as_ref().map_or(0, |(_, block)| block.len())
    }

    fn lose_track(&mut self) -> Event<'static> {
        *self = Self::searching();
        Event::Gap
    }

    fn search(&mut self, input: &mut &[u8]) -> Option<Event<'static>> {
        let start = frame::find(input);
        if start.is_some() {
            self.stage = Stage::Header;
        }
        let passed = take_up_to(input, start.unwrap_or(usize::MAX));
        (!passed.is_empty()).then_some(Event::Gap)
    }

    fn read_header(&mut self, input: &mut &[u8]) -> Step<'static> {
        self.gathered.extend_from_slice(take_up_to(input, HEADER_LENGTH - self.gathered.len()));
        if self.gathered.len() < HEADER_LENGTH {
            return Ok(None);
        }
        let frame = Frame::parse(&self.gathered).ok_or(Unreadable)?;
        self.gathered.clear();
        let continued = self.unfinished_block.as_ref().map(|(first, _)| first.stream);
        if continued != (frame.kind == Kind::Continuation).then_some(frame.stream) {
            return Err(Unreadable);
        }
        self.stage = match frame.is_padded() {
            true => Stage::PadLength(frame),
            false => Stage::Payload { frame, left: frame.length, padding: 0 },
        };
        Ok(None)
    }

    fn read_pad_length(&mut self, frame: Frame, input: &mut &[u8]) -> Step<'static> {
        let padding = usize::from(*input.split_off_first().ok_or(Unreadable)?);
        if padding >= frame.length {
            return Err(Unreadable);
        }
        self.stage = Stage::Payload { frame, left: frame.length - 1, padding };
        Ok(None)
    }

    fn read_payload<'a>(
        &mut self,
        frame: Frame,
        left: usize,
        padding: usize,
        input: &mut &'a [u8],
    ) -> Step<'a> {
        let mut taken = take_up_to(input, left);
        let (content_left, left) = (left.saturating_sub(padding), left - taken.len());
        let mut piece = take_up_to(&mut taken, content_left);
        self.stage =
            if left == 0 { Stage::Header } else { Stage::Payload { frame, left, padding } };
        if frame.kind == Kind::Data {
            let ends_stream = left == 0 && frame.ends_stream();
            return Ok(Some(Event::Data { stream: frame.stream, piece, ends_stream }));
        }
        let wanted = frame.bytes_to_gather() - self.gathered.len();
        self.gathered.extend_from_slice(take_up_to(&mut piece, wanted));
        if left == 0 { self.end_frame(frame) } else { Ok(None) }
    }

    fn end_frame(&mut self, frame: Frame) -> Step<'static> {
        let gathered = take(&mut self.gathered);
        let mut content = gathered.as_slice();
        let mut word = || content.try_get_u32().map_err(|_| Unreadable);
        match frame.kind {
            Kind::Reset => Ok(Some(Event::Reset { stream: frame.stream, code: word()? })),
            Kind::GoAway => {
                Ok(Some(Event::GoAway { last_stream: stream_id(word()?), code: word()? }))
            }
            Kind::Headers | Kind::PushPromise | Kind::Continuation => {
                self.extend_block(frame, frame.fragment(&gathered)?)
            }
            _ => Ok(None),
        }
    }

    fn extend_block(&mut self, frame: Frame, fragment: &[u8]) -> Step<'static> {
        let (first, mut block) = self.unfinished_block.take().unwrap_or((frame, Vec::new()));
        if block.len() + fragment.len() > MAX_HEAD {
            return Err(Unreadable);
        }
        block.extend_from_slice(fragment);
        if frame.ends_headers() {
            return Ok(Some(Event::Block(first, block)));
        }
        self.unfinished_block = Some((first, block));
        Ok(None)
    }
}
