//! What the fuzz targets share. `cargo xtask fuzz` runs them.
//!
//! Each target tries one family of parsers, and opens with the layout of its input, of which
//! `seeds` has examples. Beside what it asserts, any panic, overflow, hang or runaway memory is a
//! finding.

mod mutator;

use std::sync::LazyLock;

use http::{HeaderMap, HeaderName, HeaderValue};
use jiff::Timestamp;
use wakeline_model::{DigestKey, Project};

pub use self::mutator::mutate;

pub const NOW: Timestamp = Timestamp::constant(1_767_225_600, 0);

pub static KEY: LazyLock<DigestKey> = LazyLock::new(|| DigestKey::new(b"", &Project::default()));

/// An input in the manner of HTTP: a first line, headers, an empty line and a body.
pub struct Message<'a> {
    pub start: &'a str,
    pub headers: HeaderMap,
    pub body: &'a [u8],
}

impl<'a> Message<'a> {
    pub fn read(input: &'a [u8]) -> Option<Self> {
        let (start, mut rest) = first_line(input)?;
        let mut headers = HeaderMap::new();
        loop {
            let (line, body) = first_line(rest)?;
            let Some((name, value)) = line.split_once(": ") else {
                return Some(Self { start, headers, body });
            };
            headers.append(HeaderName::try_from(name).ok()?, HeaderValue::try_from(value).ok()?);
            rest = body;
        }
    }
}

/// The first line, and all that follows it.
pub fn first_line(input: &[u8]) -> Option<(&str, &[u8])> {
    let end = input.iter().position(|&byte| byte == b'\n')?;
    Some((str::from_utf8(&input[..end]).ok()?, &input[end + 1..]))
}

/// Each with its ending.
pub fn lines(input: &[u8]) -> impl Iterator<Item = &[u8]> {
    input.split_inclusive(|&byte| byte == b'\n')
}

/// Small pieces, as a network may deliver them. The cuts move whenever the length changes.
pub fn pieces(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.chunks(1 + bytes.len() % 23)
}
