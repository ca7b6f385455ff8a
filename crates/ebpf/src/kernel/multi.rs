//! The newer kind of link to uprobes, which aya lacks in every release that this Rust can build.
//!
//! It matters because removing a probe of the older kind holds a lock that every attachment on the
//! machine needs, for so long that a short-lived process is missed.

use std::collections::HashMap;
use std::ffi::CString;
use std::io;
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd};

use anyhow::{Context, Result};
use aya::maps::Map;
use aya::util::KernelVersion;
use aya::{Btf, Ebpf};
use aya_obj::generated::bpf_attach_type::BPF_TRACE_UPROBE_MULTI;
use aya_obj::generated::bpf_cmd::{self, BPF_BTF_LOAD, BPF_LINK_CREATE, BPF_PROG_LOAD};
use aya_obj::generated::bpf_prog_type::BPF_PROG_TYPE_KPROBE;
use aya_obj::{Function, Object};

/// By name.
pub(super) struct Programs(HashMap<&'static str, OwnedFd>);

/// Before this, such a link saw only the first thread of a process.
pub(super) fn is_supported() -> bool {
    KernelVersion::current().is_ok_and(|version| version >= KernelVersion::new(6, 10, 0))
}

impl Programs {
    /// Loads these programs of `object` to work with the maps of `probes`, which is the same object.
    pub(super) fn load(
        names: impl Iterator<Item = &'static str>,
        object: &[u8],
        probes: &Ebpf,
        kernel: &Btf,
    ) -> Result<Self> {
        let mut object = Object::parse(object)?;
        let features = aya::features().btf().context("the kernel takes no BTF")?;
        let types = object.fixup_and_sanitize_btf(features)?.context("no BTF")?.to_bytes();
        let btf = BtfLoad { btf: address(&types), size: types.len() as u32, ..BtfLoad::default() };
        let btf = bpf(BPF_BTF_LOAD, &btf)?;

        object.relocate_btf(kernel)?;
        let maps = std::mem::take(&mut object.maps);
        let loaded = |(name, map)| Some((String::as_str(name), fd_of(probes.map(name)?)?, map));
        let code = object.functions.keys().map(|(section, _)| *section).collect();
        object.relocate_maps(maps.iter().filter_map(loaded), &code)?;
        object.relocate_calls(&code)?;

        let load = |name| {
            let key = object.programs.get(name).map(|program| program.function_key());
            let function =
                key.and_then(|key| object.functions.get(&key)).context("no such probe")?;
            Ok((name, load(function, &object.license, &btf)?))
        };
        names.map(load).collect::<Result<_>>().map(Self)
    }

    pub(super) fn attach(
        &self,
        (name, is_return): (&str, bool),
        path: &str,
        offsets: &[u64],
        pid: u32,
    ) -> Result<OwnedFd> {
        let path = CString::new(path)?;
        let link = LinkCreate {
            program: self.0.get(name).context("no such probe")?.as_raw_fd(),
            attach_type: BPF_TRACE_UPROBE_MULTI as u32,
            path: address(path.as_bytes_with_nul()),
            offsets: address(offsets),
            count: offsets.len() as u32,
            is_return: is_return.into(),
            pid,
            ..LinkCreate::default()
        };
        Ok(bpf(BPF_LINK_CREATE, &link)?)
    }
}

fn load(function: &Function, license: &CString, btf: &OwnedFd) -> io::Result<OwnedFd> {
    let signatures = function.func_info.func_info_bytes();
    let program = ProgramLoad {
        program_type: BPF_PROG_TYPE_KPROBE as u32,
        instruction_count: function.instructions.len() as u32,
        instructions: address(&function.instructions),
        license: address(license.as_bytes_with_nul()),
        attach_type: BPF_TRACE_UPROBE_MULTI as u32,
        btf: btf.as_raw_fd(),
        signature_size: function.func_info_rec_size as u32,
        signatures: address(&signatures),
        signature_count: function.func_info.len() as u32,
        ..ProgramLoad::default()
    };
    bpf(BPF_PROG_LOAD, &program)
}

fn fd_of(map: &Map) -> Option<i32> {
    match map {
        Map::Array(data) | Map::HashMap(data) | Map::LruHashMap(data) | Map::RingBuf(data) => {
            Some(data.fd().as_fd().as_raw_fd())
        }
        _ => None,
    }
}

fn address<T>(items: &[T]) -> u64 {
    items.as_ptr().expose_provenance() as u64
}

/// For the commands that return a file.
#[expect(unsafe_code, reason = "no library has this call without a loader of its own")]
fn bpf<T>(command: bpf_cmd, attributes: &T) -> io::Result<OwnedFd> {
    // SAFETY: with no log, these commands only read, and the kernel checks each address. A result
    // that is not negative is a new file, which nothing else owns.
    unsafe {
        match libc::syscall(libc::SYS_bpf, command as u32, attributes, size_of::<T>()) {
            ..0 => Err(io::Error::last_os_error()),
            file => Ok(OwnedFd::from_raw_fd(file as i32)),
        }
    }
}

// The beginnings of three variants of the kernel's `union bpf_attr`, with no padding.

#[derive(Default)]
#[repr(C)]
struct BtfLoad {
    btf: u64,
    _log: u64,
    size: u32,
    _log_size: u32,
}

#[derive(Default)]
#[repr(C)]
struct ProgramLoad {
    program_type: u32,
    instruction_count: u32,
    instructions: u64,
    license: u64,
    _log_version_flags_name_and_device: [u32; 11],
    attach_type: u32,
    btf: i32,
    signature_size: u32,
    signatures: u64,
    signature_count: u32,
    _line_size: u32,
}

#[derive(Default)]
#[repr(C)]
struct LinkCreate {
    program: i32,
    _target: u32,
    attach_type: u32,
    _flags: u32,
    path: u64,
    offsets: u64,
    _counters_and_cookies: [u64; 2],
    count: u32,
    is_return: u32,
    pid: u32,
    _unused: u32,
}
