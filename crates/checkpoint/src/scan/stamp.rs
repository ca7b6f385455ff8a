use std::os::fd::BorrowedFd;

use jiff::SignedDuration;
use rustix::fs::{AtFlags, FileType, Stat, statat};

/// The coarsest file clocks tick every two seconds. Within a tick, an edit may change no stamp.
pub(crate) const CLOCK_GRAIN: SignedDuration = SignedDuration::from_secs(3);

/// What `stat` says of a path. Times are nanoseconds since 1970.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Stamp {
    pub(crate) identity: Identity,
    pub(crate) size: u64,
    pub(crate) mode: u32,
    pub(crate) mtime: i64,
    pub(crate) ctime: i64,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Identity {
    device: u64,
    pub(crate) inode: u64,
}

impl Stamp {
    pub(crate) fn at(folder: BorrowedFd<'_>, name: &[u8]) -> rustix::io::Result<Self> {
        statat(folder, name, AtFlags::SYMLINK_NOFOLLOW).map(Self::from)
    }

    pub(crate) fn kind(&self) -> FileType {
        FileType::from_raw_mode(self.mode as _)
    }

    pub(crate) fn permissions(&self) -> u32 {
        self.mode & 0o7777
    }
}

impl From<Stat> for Stamp {
    // The fields' types differ from one system to another.
    fn from(stat: Stat) -> Self {
        let time = |seconds: i64, rest| seconds.saturating_mul(1_000_000_000).saturating_add(rest);
        Self {
            identity: Identity { device: stat.st_dev as _, inode: stat.st_ino as _ },
            size: stat.st_size as _,
            mode: stat.st_mode as _,
            mtime: time(stat.st_mtime as _, stat.st_mtime_nsec as _),
            ctime: time(stat.st_ctime as _, stat.st_ctime_nsec as _),
        }
    }
}
