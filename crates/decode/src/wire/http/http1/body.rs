//! Finds a body's content and its end.

use http::HeaderMap;
use http::header::{CONTENT_LENGTH, TRANSFER_ENCODING};

use crate::wire::http::{Unreadable, take_up_to};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Body {
    Sized { left: usize },
    Chunked(Chunk),
    UntilClose,
}

/// Which part of a chunk comes next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Chunk {
    Size(Option<usize>),
    Extensions { size: usize },
    Content { left: usize },
    LineEnd,
    TrailerStart,
    Trailer,
    Nothing,
}

impl Body {
    pub(super) const EMPTY: Self = Self::Sized { left: 0 };

    pub(super) fn announced_by(headers: &HeaderMap) -> Result<Option<Self>, Unreadable> {
        let last_of = |name| {
            let list = headers.get_all(name).into_iter().next_back()?;
            list.as_bytes().rsplit(|&byte| byte == b',').next().map(<[u8]>::trim_ascii)
        };
        Ok(match (last_of(TRANSFER_ENCODING), last_of(CONTENT_LENGTH)) {
            (Some(coding), _) if coding.eq_ignore_ascii_case(b"chunked") => {
                Some(Self::Chunked(Chunk::Size(None)))
            }
            (Some(_), _) => Some(Self::UntilClose),
            (None, Some(digits)) => {
                let length = str::from_utf8(digits).ok().and_then(|digits| digits.parse().ok());
                Some(Self::Sized { left: length.ok_or(Unreadable)? })
            }
            (None, None) => None,
        })
    }

    /// Takes the next run of content, which is empty where it took framing instead.
    pub(super) fn read<'a>(&mut self, input: &mut &'a [u8]) -> Result<&'a [u8], Unreadable> {
        let content = take_up_to(input, self.content_ahead());
        self.pass(content.len());
        if let Self::Chunked(chunk) = self
            && content.is_empty()
            && let Some(&byte) = input.split_off_first()
        {
            *chunk = chunk.after(byte).ok_or(Unreadable)?;
        }
        Ok(content)
    }

    /// Fails unless all that was missed is content.
    pub(super) fn skip(&mut self, length: usize) -> Result<(), Unreadable> {
        if length > self.content_ahead() {
            return Err(Unreadable);
        }
        self.pass(length);
        Ok(())
    }

    pub(super) fn has_ended(self) -> bool {
        matches!(self, Self::EMPTY | Self::Chunked(Chunk::Nothing))
    }

    fn content_ahead(self) -> usize {
        match self {
            Self::Sized { left } | Self::Chunked(Chunk::Content { left }) => left,
            Self::Chunked(_) => 0,
            Self::UntilClose => usize::MAX,
        }
    }

    fn pass(&mut self, length: usize) {
        match self {
            Self::Chunked(Chunk::Content { left }) if *left == length => {
                *self = Self::Chunked(Chunk::LineEnd);
            }
            Self::Sized { left } | Self::Chunked(Chunk::Content { left }) => *left -= length,
            Self::Chunked(_) | Self::UntilClose => {}
        }
    }
}

impl Chunk {
    fn after(self, byte: u8) -> Option<Self> {
        Some(match (self, byte) {
            (Self::Size(Some(0)) | Self::Extensions { size: 0 }, b'\n') => Self::TrailerStart,
            (Self::Size(Some(left)) | Self::Extensions { size: left }, b'\n') => {
                Self::Content { left }
            }
            (Self::Size(Some(size)), b';' | b' ' | b'\t' | b'\r') => Self::Extensions { size },
            (Self::Size(size), _) => {
                let digit = char::from(byte).to_digit(16)? as usize;
                Self::Size(Some(size.unwrap_or(0).checked_mul(16)? + digit))
            }
            (Self::LineEnd, b'\n') => Self::Size(None),
            (Self::TrailerStart, b'\n') => Self::Nothing,
            (Self::Trailer, b'\n') => Self::TrailerStart,
            (Self::LineEnd | Self::TrailerStart, b'\r') | (Self::Extensions { .. }, _) => self,
            (Self::TrailerStart | Self::Trailer, _) => Self::Trailer,
            (Self::LineEnd | Self::Content { .. } | Self::Nothing, _) => return None,
        })
    }
}
