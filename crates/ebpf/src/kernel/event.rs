//! What the probes tell, in Rust's terms.

use std::ffi::{CStr, OsStr};
use std::net::{IpAddr, SocketAddr};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use rustix::process::Signal;
use wakeline_decode::http::{Closer, Direction};
use wakeline_model::Exit;

use super::clock::Clock;
use super::layout::{self, Header, Kind, Names, Peer, split};
use crate::census::Usage;
use crate::sighting::{AgentId, Image, ProcessId};

pub(crate) struct Event<'a> {
    pub(crate) at: Timestamp,
    pub(crate) pid: u32,
    /// `None` for a process that was not followed at the time.
    pub(crate) agent: Option<AgentId>,
    pub(crate) what: What<'a>,
}

pub(crate) enum What<'a> {
    Forked(ProcessId),
    Ran {
        image: Image,
        is_large: bool,
    },
    Exited {
        exit: Exit,
        /// At its peak.
        usage: Usage,
    },
    Wrote(PathBuf),
    /// It opened a library that may hold TLS.
    Loads(PathBuf),
    Connected {
        socket: u32,
        peer: SocketAddr,
    },
    /// The first message of a TLS handshake.
    Greeted {
        socket: u32,
        peer: SocketAddr,
        hello: &'a [u8],
    },
    Passed(Piece<'a>),
    Closed {
        stream: StreamId,
        by: Closer,
        totals: [u64; 2],
    },
    /// HTTP that is no model call went through its TLS functions.
    Heard,
}

pub(crate) type StreamId = u64;

pub(crate) struct Piece<'a> {
    pub(crate) stream: StreamId,
    pub(crate) is_tls: bool,
    pub(crate) direction: Direction,
    pub(crate) position: u64,
    pub(crate) bytes: &'a [u8],
}

impl Piece<'_> {
    pub(crate) fn end(&self) -> u64 {
        self.position.saturating_add(self.bytes.len() as u64)
    }
}

impl<'a> Event<'a> {
    pub(super) fn read(record: &'a [u8], clock: Clock) -> Option<Self> {
        let (header, body) = split::<Header>(record)?;
        Some(Self {
            at: clock.time_of(header.at),
            pid: header.pid,
            agent: AgentId::new(header.agent),
            what: What::read(Kind::from_repr(header.kind)?, header.value, body)?,
        })
    }
}

impl<'a> What<'a> {
    fn read(kind: Kind, value: u32, body: &'a [u8]) -> Option<Self> {
        Some(match kind {
            Kind::Fork => {
                let start_ticks = Clock::ticks_of(*split(body)?.0);
                Self::Forked(ProcessId { pid: value, start_ticks })
            }
            Kind::Exec => Self::Ran { image: image(body)?, is_large: value != 0 },
            Kind::Exit => {
                let (ending, _) = split::<layout::Exit>(body)?;
                let exit = exit(value.cast_signed(), ending.is_out_of_memory != 0);
                let cpu = Duration::from_nanos(ending.cpu_ns);
                let resident_bytes = ending.peak_pages.saturating_mul(procfs::page_size());
                Self::Exited { exit, usage: Usage { cpu, resident_bytes } }
            }
            Kind::Write => Self::Wrote(file(body)?),
            Kind::Library => Self::Loads(file(body)?),
            Kind::Connect => Self::Connected { socket: value, peer: address(split(body)?.0) },
            Kind::Hello => {
                let (hello, bytes) = split::<layout::Hello>(body)?;
                let (peer, hello) = (address(&hello.peer), first(bytes, hello.length));
                Self::Greeted { socket: value, peer, hello }
            }
            Kind::Bytes => {
                let (&layout::Bytes { stream, position, length, is_tls }, bytes) = split(body)?;
                let direction = if value == 0 { Direction::Sent } else { Direction::Received };
                let bytes = first(bytes, length.into());
                Self::Passed(Piece { stream, is_tls: is_tls != 0, direction, position, bytes })
            }
            Kind::Close => {
                let (&layout::Close { stream, totals }, _) = split(body)?;
                let by = if value == 0 { Closer::Client } else { Closer::Server };
                Self::Closed { stream, by, totals }
            }
            Kind::Heard => Self::Heard,
        })
    }
}

fn image(body: &[u8]) -> Option<Image> {
    let (exec, room) = split::<layout::Exec>(body)?;
    Some(Image {
        command: texts(first(room, exec.command_length)).map(text).collect(),
        is_command_cut: exec.command_length > room.len() as u64,
        program: Some(path(&exec.program).to_string_lossy().into_owned()),
        folder: Some(path(&exec.folder).to_string_lossy().into_owned()),
    })
}

/// `status` is as `wait` gives it.
fn exit(status: i32, has_lacked_memory: bool) -> Exit {
    match status & 0x7f {
        0 => Exit::Code(status >> 8 & 0xff),
        signal if has_lacked_memory && signal == Signal::KILL.as_raw() => Exit::OutOfMemory,
        signal => Exit::Signal(signal),
    }
}

fn file(body: &[u8]) -> Option<PathBuf> {
    let (base, rest) = split::<Names>(body)?;
    let rest = OsStr::from_bytes(CStr::from_bytes_until_nul(rest).ok()?.to_bytes());
    Some(path(base).join(rest).components().collect())
}

fn path(names: &Names) -> PathBuf {
    let start = if names.is_whole == 0 { "…" } else { "/" };
    let names = texts(first(&names.text, names.length.into())).rev().map(OsStr::from_bytes);
    [OsStr::new(start)].into_iter().chain(names).collect()
}

fn address(peer: &Peer) -> SocketAddr {
    let [a, b, c, d, ..] = peer.address;
    let ip = if peer.is_v6 == 0 { IpAddr::from([a, b, c, d]) } else { IpAddr::from(peer.address) };
    SocketAddr::new(ip.to_canonical(), peer.port)
}

/// Each ends in a zero, unless it was cut off.
fn texts(bytes: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    bytes.split_inclusive(|&byte| byte == 0).map(|text| text.strip_suffix(&[0]).unwrap_or(text))
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

fn first(bytes: &[u8], length: u64) -> &[u8] {
    bytes.get(..length as usize).unwrap_or(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(text: &[u8], is_whole: u32) -> Names {
        let mut names = Names { length: text.len() as u32, is_whole, text: [b'x'; _] };
        names.text[..text.len()].copy_from_slice(text);
        names
    }

    #[test]
    fn a_path_is_put_in_order_and_shows_where_it_was_too_long() {
        assert_eq!(path(&names(b"main.rs\0src\0app\0", 1)).to_str(), Some("/app/src/main.rs"));
        assert_eq!(path(&names(b"", 1)).to_str(), Some("/"));
        assert_eq!(path(&names(b"b\0a\0", 0)).to_str(), Some("…/a/b"));
    }

    #[test]
    fn empty_arguments_are_kept_and_the_last_may_be_cut() {
        assert_eq!(Vec::from_iter(texts(b"sh\0\0-c\0ech").map(text)), ["sh", "", "-c", "ech"]);
    }

    #[test]
    fn only_a_kill_is_put_down_to_memory() {
        assert_eq!(exit(3 << 8, true), Exit::Code(3));
        assert_eq!(exit(0x80 | 11, false), Exit::Signal(11));
        assert_eq!(exit(9, false), Exit::Signal(9));
        assert_eq!(exit(9, true), Exit::OutOfMemory);
    }

    #[test]
    fn no_number_in_an_event_overflows() {
        let body: &[u8] = bytemuck::cast_slice(&[u64::MAX; 4]);
        assert!(What::read(Kind::Exit, 0, body).is_some());
        let Some(What::Passed(piece)) = What::read(Kind::Bytes, 0, body) else { panic!() };
        assert_eq!(piece.end(), u64::MAX);
    }
}
