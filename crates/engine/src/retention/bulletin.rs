//! A file that tells the recorders of every process that a sweep begins, or that the store is full.
//!
//! A recorder leaves out of its batches the content that it has stored before. Once the bulletin
//! is replaced it forgets all that, and so puts whatever it refers to in a batch again, which the
//! sweep then spares. What it had recorded by then, the sweep waits for.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use tempfile::NamedTempFile;
use wakeline_model::{Keep, PayloadPolicy};

use crate::home::FileIdentity;
use crate::{Home, holder};

const FILE: &str = "retention.state";
const FULL: &str = "full\n";
const NOT_FULL: &str = "has room\n";
/// A process may be suspended.
const PATIENCE: Duration = Duration::from_secs(30);
const PAUSE: Duration = Duration::from_millis(10);

/// Tells one recorder when it has to start afresh.
#[derive(Default)]
pub(crate) struct Lookout(Option<Sight>);

#[derive(PartialEq)]
struct Sight {
    store: FileIdentity,
    /// An inode and a time, as neither alone is sure to change.
    bulletin: Option<(u64, SystemTime)>,
}

/// Has a sweep wait until it is dropped.
pub(crate) struct Hold {
    _lock: File,
}

impl Lookout {
    /// If the store may not hold the content of earlier batches, the most that can now be kept.
    pub(crate) fn news(&mut self, home: &Home) -> Option<PayloadPolicy> {
        let bulletin = path(home).metadata().ok().filter(|file| file.len() > 0);
        let bulletin = bulletin.and_then(|file| Some((file.ino(), file.modified().ok()?)));
        let sight = home.store_identity().map(|store| Sight { store, bulletin });
        if sight.is_some() && sight == self.0 {
            return None;
        }
        let keep = if sight.is_some() && is_full(home) { Keep::Metadata } else { Keep::Full };
        self.0 = sight;
        Some(PayloadPolicy { messages: keep, tools: keep })
    }
}

impl Hold {
    /// Take it before asking for [`Lookout::news`]. Recording goes on without one if need be.
    pub(crate) fn take(home: &Home) -> Option<Self> {
        let file = open(home).ok()?;
        file.try_lock_shared().ok().map(|()| Self { _lock: file })
    }
}

pub(crate) fn is_full(home: &Home) -> bool {
    fs::read_to_string(path(home)).is_ok_and(|said| said == FULL)
}

/// Returns once all that was recorded before is stored.
pub(crate) fn announce_sweep(home: &Home) -> io::Result<()> {
    // Later holds are on the new file, so they cannot keep this waiting.
    let (old, start) = (open(home)?, Instant::now());
    post(home, is_full(home))?;
    holder::flush_all_projects(home);
    while old.try_lock().is_err() && start.elapsed() < PATIENCE {
        thread::sleep(PAUSE);
    }
    Ok(())
}

pub(super) fn post(home: &Home, is_full: bool) -> io::Result<()> {
    let mut file = NamedTempFile::new_in(home.path())?;
    file.write_all(if is_full { FULL } else { NOT_FULL }.as_bytes())?;
    file.persist(path(home))?;
    Ok(())
}

fn open(home: &Home) -> io::Result<File> {
    OpenOptions::new().append(true).create(true).mode(0o600).open(path(home))
}

fn path(home: &Home) -> PathBuf {
    home.path().join(FILE)
}
