use std::fs::{File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;

use rustix::fs::{self, AtFlags, Gid, Mode, OFlags, RenameFlags, Stat, Uid};
use rustix::io::Errno;

use super::folder::{FOLDER, Folder};
use crate::Result;

/// Something made whole under a temporary name, and then renamed. Nothing is changed in place, so
/// no reader sees half a file, and another hard link to the old one keeps its bytes and mode.
pub(super) struct Draft<'a> {
    pub(super) folder: &'a Folder<'a>,
    pub(super) temporary: &'a str,
    pub(super) name: &'a [u8],
    /// Something whose owner and group it should have.
    pub(super) owner: Option<Stat>,
}

impl Draft<'_> {
    pub(super) fn make_file(&self, bytes: &[u8], mode: u32) -> Result<()> {
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
        let file = self.write(|folder| fs::openat(folder, self.temporary, flags, Mode::RUSR))?;
        let mut file = File::from(file);
        self.write(|_| file.write_all(bytes))?;
        self.hand_over()?;
        self.write(|_| file.set_permissions(Permissions::from_mode(mode)))?;
        // Before it gets its name, or a power cut could leave an empty file there.
        self.write(|_| fs::fsync(&file))
    }

    pub(super) fn make_symlink(&self, target: &[u8]) -> Result<()> {
        self.write(|folder| fs::symlinkat(target, folder, self.temporary))?;
        self.hand_over()
    }

    pub(super) fn make_folder(&self, mode: u32) -> Result<()> {
        self.write(|folder| fs::mkdirat(folder, self.temporary, Mode::RWXU))?;
        self.hand_over()?;
        self.write(|folder| {
            let made = fs::openat(folder, self.temporary, FOLDER, Mode::empty())?;
            File::from(made).set_permissions(Permissions::from_mode(mode))
        })
    }

    pub(super) fn replace(&self) -> Result<()> {
        self.write(|folder| fs::renameat(folder, self.temporary, folder, self.name))
    }

    /// Fails if something has taken the name meanwhile.
    pub(super) fn add(&self) -> Result<()> {
        let (from, to) = (self.temporary, self.name);
        self.write(|folder| {
            match fs::renameat_with(folder, from, folder, to, RenameFlags::NOREPLACE) {
                // NFS and many FUSE file systems, where the caller's last look has to do.
                Err(Errno::INVAL | Errno::NOTSUP | Errno::NOSYS) => {
                    fs::renameat(folder, from, folder, to)
                }
                renamed => renamed,
            }
        })
    }

    /// As far as this user may: the owner and the group, the group alone, or neither.
    fn hand_over(&self) -> Result<()> {
        let Some(owner) = &self.owner else { return Ok(()) };
        let (user, group) = (Uid::from_raw(owner.st_uid), Some(Gid::from_raw(owner.st_gid)));
        self.write(|folder| {
            let give =
                |user| fs::chownat(folder, self.temporary, user, group, AtFlags::SYMLINK_NOFOLLOW);
            let _ = give(Some(user)).or_else(|_| give(None));
            io::Result::Ok(())
        })
    }

    fn write<T, E: Into<io::Error>>(&self, write: impl FnOnce(&File) -> Result<T, E>) -> Result<T> {
        self.folder.write(self.name, write)
    }
}
