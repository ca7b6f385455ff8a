//! On ClickHouse the worker alerts on what any process has stored. It notes how far it has got only
//! once the alerts are raised, so after a crash it sees the same again, and the store knows a repeat.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use wakeline_model::Observation;
use wakeline_store::{Cursor, Entry, Store};

/// What happened while no worker ran is news for this long.
const LONGEST_ABSENCE: SignedDuration = SignedDuration::from_hours(24);
const NOTED_EVERY: SignedDuration = SignedDuration::from_mins(1);
const STRIDE: i64 = 16 * 1024;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Progress {
    cursor: Cursor,
    /// All that had been sent to the store by then is up to the cursor.
    pub(super) at: Timestamp,
}

/// The next observations to look at.
pub(super) struct Stretch {
    pub(super) from: Progress,
    to: Progress,
    pub(super) observations: Vec<Observation>,
}

/// Before anything more is folded.
pub(crate) fn take_over(store: &mut dyn Store) -> Result<()> {
    let (last, earliest) =
        (store.entry::<Progress>(Progress::NAME)?, Timestamp::now() - LONGEST_ABSENCE);
    if last.is_none_or(|last| last.at < earliest) {
        let fresh = Progress::now(store)?;
        store.enter(&Progress { at: fresh.at.max(earliest), ..fresh })?;
    }
    Ok(())
}

impl Progress {
    const NAME: &str = "progress";

    fn now(store: &dyn Store) -> Result<Self> {
        let now = Timestamp::now();
        let at = store.queue()?.and_then(|queue| queue.oldest_at).map_or(now, |at| at.min(now));
        Ok(Self { cursor: store.head()?, at })
    }
}

impl Entry for Progress {
    const REGISTER: &str = "alerting";

    fn name(&self) -> String {
        Self::NAME.to_owned()
    }
}

impl Stretch {
    pub(super) fn next(store: &dyn Store) -> Result<Self> {
        let goal = Progress::now(store)?;
        let from = store.entry(Progress::NAME)?.unwrap_or(goal);
        // A rebuild sets the head back for a while.
        let cursor = goal.cursor.clamp(from.cursor, Cursor(from.cursor.0 + STRIDE));
        let to = if cursor == goal.cursor { goal } else { Progress { cursor, ..from } };
        let filed = (cursor > from.cursor).then(|| store.filed_between(from.cursor.0, cursor.0));
        let observations = filed.transpose()?.into_iter().flatten().map(|it| it.observation);
        Ok(Self { from, to, observations: observations.collect() })
    }

    pub(super) fn finish(self, store: &mut dyn Store) -> Result<()> {
        let Self { from, to, .. } = self;
        if to.cursor > from.cursor || to.at.duration_since(from.at) > NOTED_EVERY {
            store.enter(&to)?;
        }
        Ok(())
    }
}
