//! The structures of `probes/events.h`.

use bytemuck::AnyBitPattern;

const LONGEST_PATH: usize = 1024;
const LONGEST_NAME: usize = 256;

#[derive(Clone, Copy, strum::FromRepr)]
#[repr(u32)]
pub(super) enum Kind {
    Fork,
    Exec,
    Exit,
    Write,
    Library,
    Connect,
    Hello,
    Bytes,
    Close,
    Heard,
}

#[derive(Clone, Copy, AnyBitPattern)]
#[repr(C)]
pub(super) struct Header {
    pub(super) at: u64,
    pub(super) kind: u32,
    pub(super) pid: u32,
    pub(super) agent: u32,
    pub(super) value: u32,
}

#[derive(Clone, Copy, AnyBitPattern)]
#[repr(C)]
pub(super) struct Names {
    pub(super) length: u32,
    pub(super) is_whole: u32,
    pub(super) text: [u8; LONGEST_PATH + LONGEST_NAME],
}

/// The command follows.
#[derive(Clone, Copy, AnyBitPattern)]
#[repr(C)]
pub(super) struct Exec {
    pub(super) program: Names,
    pub(super) folder: Names,
    pub(super) command_length: u64,
}

#[derive(Clone, Copy, AnyBitPattern)]
#[repr(C)]
pub(super) struct Exit {
    pub(super) cpu_ns: u64,
    pub(super) peak_pages: u64,
    pub(super) is_out_of_memory: u64,
}

#[derive(Clone, Copy, AnyBitPattern)]
#[repr(C)]
pub(super) struct Peer {
    pub(super) address: [u8; 16],
    pub(super) port: u16,
    pub(super) is_v6: u16,
    _unused: u32,
}

/// The bytes follow.
#[derive(Clone, Copy, AnyBitPattern)]
#[repr(C)]
pub(super) struct Hello {
    pub(super) peer: Peer,
    pub(super) length: u64,
}

/// The bytes follow.
#[derive(Clone, Copy, AnyBitPattern)]
#[repr(C)]
pub(super) struct Bytes {
    pub(super) stream: u64,
    pub(super) position: u64,
    pub(super) length: u32,
    pub(super) is_tls: u32,
}

#[derive(Clone, Copy, AnyBitPattern)]
#[repr(C)]
pub(super) struct Close {
    pub(super) stream: u64,
    pub(super) totals: [u64; 2],
}

/// A structure, and what follows it.
pub(super) fn split<T: AnyBitPattern>(record: &[u8]) -> Option<(&T, &[u8])> {
    let (head, rest) = record.split_at_checked(size_of::<T>())?;
    Some((bytemuck::try_from_bytes(head).ok()?, rest))
}
