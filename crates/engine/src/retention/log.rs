//! Keeps SQLite's log of recent writes to a small share of the size limit.

use std::time::Duration;

use anyhow::Result;
use tracing::debug;

use super::limits::Limits;
use super::size;
use crate::Home;
use crate::chore::Chore;

/// In per cent of the limit. To empty it takes as much again for a moment.
const LONGEST: u64 = 2;

pub(super) fn trim(home: &Home, limits: Limits) -> Result<()> {
    if limits.bytes.is_some_and(|limit| size::of_log(home) > limit * LONGEST / 100) {
        home.open_store()?.flush_log()?;
    }
    Ok(())
}

/// On a thread of its own, as recorders go on writing while a round keeps the janitor's busy.
pub(super) fn keep_trimmed(home: Home, limits: Limits, pause: Duration) -> Chore {
    Chore::start(move |leash| {
        while leash.rests(pause) {
            if let Err(error) = trim(&home, limits) {
                debug!(%error, "the janitor's next look will tell of it");
            }
        }
    })
}
