//! What counts towards the size limit. Other files in the home do not, as they may be the user's.

use std::fs;
use std::path::Path;

use crate::{Home, holder};

pub(crate) const MEBIBYTE: u64 = 1 << 20;

/// The store with its search index and its log, and what runs hold beside it.
pub(super) fn size(home: &Home) -> u64 {
    if home.is_on_clickhouse() {
        let footprint = home.open_store().ok().and_then(|store| store.footprint().ok());
        return footprint.unwrap_or_default().total;
    }
    ["", "-wal", "-shm"].map(|ending| of_store(home, ending)).iter().sum::<u64>() + of_runs(home)
}

pub(super) fn of_log(home: &Home) -> u64 {
    of_store(home, "-wal")
}

pub(super) fn of_runs(home: &Home) -> u64 {
    let files = holder::folders(home).filter_map(|(_, folder)| fs::read_dir(folder).ok());
    files.flatten().flatten().map(|file| of_file(&file.path())).sum()
}

/// `None` on a file system that tells no size.
pub(crate) fn free_mb(path: &Path) -> Option<u64> {
    let disk = rustix::fs::statvfs(path).ok().filter(|disk| disk.f_blocks > 0)?;
    Some(disk.f_bavail.saturating_mul(disk.f_frsize) / MEBIBYTE)
}

fn of_store(home: &Home, ending: &str) -> u64 {
    let mut path = home.store_path().into_os_string();
    path.push(ending);
    of_file(path.as_ref())
}

pub(super) fn of_file(path: &Path) -> u64 {
    path.metadata().map_or(0, |file| file.len())
}
