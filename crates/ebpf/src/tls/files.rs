//! Which files a process runs or will run, and how to open them safely.

use std::env;
use std::ffi::OsStr;
use std::fs::{self, File, Metadata};
use std::io::{BufRead, BufReader, Read};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags};

/// As much of a script's first line as the kernel reads.
const SHEBANG_BYTES: u64 = 256;

/// A file and its contents, whatever its name. Deleting or linking a file leaves this as it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct FileId {
    device: u64,
    inode: u64,
    size: u64,
    modified: (i64, i64),
}

impl FileId {
    /// `None` for all but a regular file.
    pub(super) fn of(metadata: &Metadata) -> Option<Self> {
        metadata.is_file().then(|| Self {
            device: metadata.dev(),
            inode: metadata.ino(),
            size: metadata.size(),
            modified: (metadata.mtime(), metadata.mtime_nsec()),
        })
    }
}

pub(super) struct Opened {
    pub(super) file: File,
    pub(super) path: PathBuf,
    pub(super) id: FileId,
}

/// Opens a regular file. Opening a FIFO blocks and opening a device acts on it, so the path is
/// pinned before it is checked: its owner could swap it in between.
pub(super) fn open(path: &Path) -> Option<Opened> {
    let pinned = rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty());
    let pinned = File::from(pinned.ok()?);
    let id = FileId::of(&pinned.metadata().ok()?)?;
    let link = format!("/proc/self/fd/{}", pinned.as_raw_fd());
    // A lease on the file would hold up a blocking open.
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let file = rustix::fs::open(&link, flags, Mode::empty()).ok()?.into();
    Some(Opened { file, path: fs::read_link(&link).ok()?, id })
}

/// `libssl` for `/usr/lib/libssl.so.3`, and `None` for a program.
pub fn library_name(path: &Path) -> Option<&str> {
    let name = path.file_name()?.to_str()?.trim_end_matches(" (deleted)");
    let unversioned = name.trim_end_matches(|c: char| c == '.' || c.is_ascii_digit());
    unversioned.strip_suffix(".so").or_else(|| name.strip_suffix(".node"))
}

/// Paths to the files that a process has mapped as code, which lead there from any namespace.
pub(super) fn mapped_by(pid: u32) -> impl Iterator<Item = PathBuf> {
    let process = PathBuf::from(format!("/proc/{pid}"));
    let program = process.join("exe");
    let maps = File::open(process.join("maps")).into_iter();
    let lines = maps.flat_map(|maps| BufReader::new(maps).split(b'\n').map_while(Result::ok));
    let libraries = lines.filter_map(move |line| {
        let (range, path) = code_mapping(&line)?;
        // Only this leads to a deleted file, but to follow it takes a capability.
        let exact = process.join("map_files").join(range);
        Some(if exact.exists() { exact } else { process.join("root").join(path) })
    });
    [program].into_iter().chain(libraries)
}

/// The name in `map_files` and the path below the root, if this line of `maps` is a file's code.
pub fn code_mapping(line: &[u8]) -> Option<(String, &OsStr)> {
    let (fields, path) = line.split_at(memchr::memchr(b'/', line)?);
    let (range, permissions) = str::from_utf8(fields).ok()?.split_once(' ')?;
    let (start, end) = range.split_once('-')?;
    let unpadded = || [start, end].map(|address| address.trim_start_matches('0')).join("-");
    (permissions.get(2..3)? == "x").then(|| (unpadded(), OsStr::from_bytes(&path[1..])))
}

/// The file that a shell would run for `program`.
pub(super) fn resolve(program: &Path, search_path: &OsStr) -> Option<PathBuf> {
    if program.as_os_str().as_bytes().contains(&b'/') {
        return Some(program.to_owned());
    }
    let is_program = |file: Metadata| file.is_file() && file.mode() & 0o111 != 0;
    let mut paths = env::split_paths(search_path).map(|folder| folder.join(program));
    paths.find(|path| path.metadata().is_ok_and(is_program))
}

/// The program that a script names, seeing through `env`.
pub fn interpreter(script: &Path) -> Option<PathBuf> {
    let Opened { file, id, .. } = open(script)?;
    let mut start = Vec::new();
    file.take(SHEBANG_BYTES.min(id.size)).read_to_end(&mut start).ok()?;
    let line = start.strip_prefix(b"#!")?.split(|&byte| byte == b'\n').next()?;
    let mut words = str::from_utf8(line).ok()?.split_whitespace();
    let first = Path::new(words.next()?);
    if first.ends_with("env") {
        return words.find(|word| !word.starts_with('-') && !word.contains('=')).map(PathBuf::from);
    }
    Some(first.to_owned())
}

/// Where distributions keep libssl, and where an installation such as conda's does for `program`.
pub(super) fn libssl_paths(program: Option<&Path>) -> Vec<PathBuf> {
    let real = program.and_then(|program| program.canonicalize().ok());
    let own = real.and_then(|program| Some(program.parent()?.parent()?.join("lib")));
    let multiarch = format!("{}-linux-gnu", env::consts::ARCH);
    let system = ["/usr/lib", "/lib"].map(Path::new).into_iter();
    let system =
        system.flat_map(|lib| [lib.join(&multiarch), lib.with_file_name("lib64"), lib.into()]);
    let names = ["libssl.so.4", "libssl.so.3", "libssl.so.1.1"];
    own.into_iter().chain(system).flat_map(|folder| names.map(|name| folder.join(name))).collect()
}
