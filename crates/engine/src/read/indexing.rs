//! Brings the search index up to date, for whoever is about to search.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::{Reader, WORKER_PATIENCE};
use crate::index::Indexer;

const OBSERVATIONS_AT_ONCE: i64 = 1_024;
const LOOK_AGAIN_AFTER: Duration = Duration::from_millis(50);

impl Reader {
    /// Indexes all that is pending. `report` is told how many observations are left.
    pub fn catch_up_index(&mut self, mut report: impl FnMut(u64)) -> Result<()> {
        if self.home.is_on_clickhouse() {
            return self.await_index();
        }
        let (mut indexer, mut progress) = (Indexer::new(), self.store.index_progress()?);
        let goal = progress.folded;
        while progress.indexed < goal.min(progress.folded) {
            report(goal.abs_diff(progress.indexed));
            progress = (indexer.advance(self.store.as_mut(), OBSERVATIONS_AT_ONCE))
                .context("cannot bring the search index up to date")?;
        }
        Ok(())
    }

    /// Only the worker indexes.
    fn await_index(&self) -> Result<()> {
        let (goal, start) = (self.store.index_progress()?.folded, Instant::now());
        while self.store.index_progress()?.indexed < goal && start.elapsed() < WORKER_PATIENCE {
            thread::sleep(LOOK_AGAIN_AFTER);
        }
        Ok(())
    }

    /// How many of the latest observations cannot be searched yet.
    pub fn unindexed(&self) -> Result<u64> {
        let progress = self.store.index_progress()?;
        Ok(progress.folded.abs_diff(progress.indexed))
    }
}
