//! An open folder, and the calls on the names in it. None of them follows a symlink.

use std::fs::{File, Permissions};
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::{self, Access, AtFlags, Dir, Mode, OFlags, Stat};
use rustix::io::Errno;
use rustix::process::geteuid;

use super::disk::Disk;
use crate::Result;
use crate::error::Doing;
use crate::path::path_of;

pub(super) const FOLDER: OFlags = OFlags::DIRECTORY.union(OFlags::NOFOLLOW).union(OFlags::CLOEXEC);

pub(super) struct Folder<'a> {
    disk: &'a Disk,
    handle: File,
    /// For messages only.
    path: PathBuf,
}

impl<'a> Folder<'a> {
    pub(super) fn root(disk: &'a Disk, path: &Path) -> Result<Self> {
        let handle = fs::open(path, FOLDER, Mode::empty()).doing("open", path)?;
        Ok(Self { disk, handle: handle.into(), path: path.to_owned() })
    }

    pub(super) fn enter(&self, name: &[u8]) -> Result<Option<Self>> {
        let path = self.path_of(name);
        match fs::openat(&self.handle, name, FOLDER, Mode::empty()) {
            Ok(handle) => Ok(Some(Self { disk: self.disk, handle: handle.into(), path })),
            Err(Errno::NOENT | Errno::NOTDIR | Errno::LOOP) => Ok(None),
            Err(cause) => Err(cause).doing("open", path),
        }
    }

    pub(super) fn names(&self) -> Result<Vec<Vec<u8>>> {
        let listing = Dir::read_from(&self.handle).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let entries = listing.doing("list", &self.path)?;
        let names = entries.iter().map(|entry| entry.file_name().to_bytes());
        Ok(names.filter(|name| !matches!(*name, b"." | b"..")).map(Vec::from).collect())
    }

    /// The listed names of what `name` leads to, if anything. Where case or Unicode forms are
    /// folded, `name` need not be among them.
    pub(super) fn spellings_of(&self, name: &[u8]) -> Result<Option<Vec<Vec<u8>>>> {
        let Some(holder) = self.stat(name)? else { return Ok(None) };
        let mut spellings = Vec::new();
        for listed in self.names()? {
            if self.stat(&listed)?.is_some_and(|stat| stat.st_ino == holder.st_ino) {
                spellings.push(listed);
            }
        }
        Ok(Some(spellings))
    }

    pub(super) fn stat(&self, name: &[u8]) -> Result<Option<Stat>> {
        match fs::statat(&self.handle, name, AtFlags::SYMLINK_NOFOLLOW) {
            Err(Errno::NOENT) => Ok(None),
            stat => stat.map(Some).doing("look at", self.path_of(name)),
        }
    }

    pub(super) fn own_stat(&self) -> Result<Stat> {
        fs::fstat(&self.handle).doing("look at", &self.path)
    }

    pub(super) fn mode(&self) -> Result<u32> {
        Ok(self.handle.metadata().doing("look at", &self.path)?.mode() & 0o7777)
    }

    /// Whether this user may write in it, if need be after a change of its mode.
    pub(super) fn can_be_written(&self) -> Result<bool> {
        let access = fs::accessat(&self.handle, ".", Access::WRITE_OK, AtFlags::EACCESS);
        Ok(match access {
            Err(Errno::ACCESS) => self.own_stat()?.st_uid == geteuid().as_raw(),
            access => access != Err(Errno::ROFS),
        })
    }

    pub(super) fn set_mode(&self, mode: u32) -> Result<()> {
        let mode = Permissions::from_mode(mode);
        self.disk.write("set the mode of", &self.path, || self.handle.set_permissions(mode))
    }

    pub(super) fn sync(&self) -> Result<()> {
        self.disk.write("sync", &self.path, || match fs::fsync(&self.handle) {
            // Some network file systems cannot sync a folder.
            Err(Errno::INVAL | Errno::NOTSUP) => Ok(()),
            synced => synced,
        })
    }

    pub(super) fn remove(&self, name: &[u8], is_folder: bool) -> Result<()> {
        let flags = if is_folder { AtFlags::REMOVEDIR } else { AtFlags::empty() };
        self.disk.write("delete", &self.path_of(name), || fs::unlinkat(&self.handle, name, flags))
    }

    /// A write that concerns `name`, for which it gets the open folder.
    pub(super) fn write<T, E: Into<io::Error>>(
        &self,
        name: &[u8],
        write: impl FnOnce(&File) -> Result<T, E>,
    ) -> Result<T> {
        self.disk.write("write", &self.path_of(name), || write(&self.handle))
    }

    fn path_of(&self, name: &[u8]) -> PathBuf {
        self.path.join(path_of(name))
    }
}

impl AsFd for Folder<'_> {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.handle.as_fd()
    }
}
