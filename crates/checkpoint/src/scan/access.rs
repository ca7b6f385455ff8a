//! Getting at paths that may change, vanish or be locked away at any moment.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::Path;

use bstr::ByteSlice;
use rustix::fs::{CWD, FileType, Mode, OFlags, fstat, openat, readlinkat};
use rustix::io::Errno;

use super::{Identity, Stamp};
use crate::error::Doing;
use crate::path::bytes_of;
use crate::{Entry, Error, Result, Skipped};

/// Within every system's limit on the length of a path.
const LONGEST_STRIDE: usize = 1000;

/// Why a path could not be read.
pub(crate) enum Miss {
    Gone,
    Unreadable,
    /// The process is short of memory or descriptors, which says nothing of the path.
    Exhausted(Errno),
    Vault(Error),
}

impl Miss {
    /// What a snapshot says of the path, if it can go on.
    pub(crate) fn settle(self, path: &Path) -> Result<Option<Entry>> {
        match self {
            Self::Gone => Ok(None),
            Self::Unreadable => Ok(Some(Entry::Skipped(Skipped::Unreadable))),
            Self::Exhausted(errno) => Err(errno).doing("read", path),
            Self::Vault(error) => Err(error),
        }
    }
}

impl From<Errno> for Miss {
    fn from(errno: Errno) -> Self {
        match errno {
            Errno::NOENT => Self::Gone,
            Errno::MFILE | Errno::NFILE | Errno::NOMEM => Self::Exhausted(errno),
            _ => Self::Unreadable,
        }
    }
}

impl From<io::Error> for Miss {
    fn from(error: io::Error) -> Self {
        Errno::from_io_error(&error).map_or(Self::Unreadable, Self::from)
    }
}

impl From<Error> for Miss {
    fn from(error: Error) -> Self {
        Self::Vault(error)
    }
}

/// Opens a folder however long its path is. If a link or another folder has taken its place, or
/// that of one above it, this fails.
pub(crate) fn open_folder(path: &Path, expected: Identity) -> Result<OwnedFd, Errno> {
    let open = |from: &Option<OwnedFd>, stride: &[u8]| {
        let flags = OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        openat(from.as_ref().map_or(CWD, AsFd::as_fd), stride, flags, Mode::empty())
    };
    let (mut reached, mut rest) = (None, bytes_of(path));
    while let Some(slash) = rest.get(..LONGEST_STRIDE).and_then(|it| it.rfind_byte(b'/')) {
        reached = Some(open(&reached, &rest[..slash])?);
        rest = &rest[slash + 1..];
    }
    let folder = open(&reached, rest)?;
    if Stamp::from(fstat(&folder)?).identity == expected { Ok(folder) } else { Err(Errno::STALE) }
}

/// The entry of what is not a regular file. Opens nothing.
pub(crate) fn describe(folder: BorrowedFd<'_>, name: &[u8], stamp: &Stamp) -> Result<Entry, Miss> {
    Ok(match stamp.kind() {
        FileType::Directory => Entry::Folder { mode: stamp.permissions() },
        FileType::Symlink => Entry::Symlink { target: readlinkat(folder, name, [])?.into_bytes() },
        _ => Entry::Skipped(Skipped::Special),
    })
}
