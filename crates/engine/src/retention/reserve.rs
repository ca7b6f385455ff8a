//! Room that is held back for a full disk, as even to delete from the store is to write to it.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;

use rustix::fs::{FallocateFlags, fallocate};

use super::shift::FOLDER;
use super::size::{MEBIBYTE, free_mb, of_file};
use crate::Home;

const RESERVE_MB: u64 = 8;
const BYTES: u64 = RESERVE_MB * MEBIBYTE;
/// Or it would be taken back as soon as it is released.
const LEAST_FREE_MB: u64 = 4 * RESERVE_MB;
/// Where a full disk is far off, a small store does without.
const PLENTY_FREE_MB: u64 = 1024;
const LARGE_STORE_MB: u64 = 256;

/// If the disk is nearly full.
pub fn release_reserve(home: &Home) {
    if free_mb(home.path()).is_some_and(|free| free < RESERVE_MB) {
        // There may be none.
        let _ = fs::remove_file(path(home));
    }
}

/// Once the store is large enough for pruning to free more than that.
pub(super) fn keep(home: &Home) -> io::Result<()> {
    let large_enough = match free_mb(home.path()) {
        Some(PLENTY_FREE_MB..) => LARGE_STORE_MB * MEBIBYTE,
        Some(LEAST_FREE_MB..) => BYTES,
        _ => return Ok(()),
    };
    let is_due = of_file(&path(home)) < BYTES && of_file(&home.store_path()) >= large_enough;
    if is_due {
        home.folder(FOLDER)?;
        fallocate(File::create(path(home))?, FallocateFlags::empty(), 0, BYTES)?;
    }
    Ok(())
}

fn path(home: &Home) -> PathBuf {
    home.path().join(FOLDER).join("reserve")
}
