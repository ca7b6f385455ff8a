//! What a destination is owed. The steps stay in the ledger: this only says where to look.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use wakeline_model::{Project, SessionId};
use wakeline_store::{Batch, Cursor, Store};

use super::readiness::SETTLING;
use super::{Destination, Reach};

/// Of the bookmarks that hold queues.
pub(crate) const PREFIX: &str = "forward";
/// For a session that is quiet, and whose last steps wait for time to pass.
const SECOND_LOOK: SignedDuration = SignedDuration::from_secs(30);

/// Its JSON is stored.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Queue {
    /// Every session that has changed up to here is sent, or waiting.
    cursor: Cursor,
    pub(super) waiting: BTreeMap<SessionId, Waiting>,
    /// What the endpoint asked for binds every process.
    pub(super) not_before: Option<Timestamp>,
    /// For a process that does not know the destination, and asks what it is owed.
    #[serde(default)]
    last_use: Option<(Reach, Timestamp)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Waiting {
    pub(super) changed_at: Timestamp,
    pub(super) due_at: Timestamp,
}

impl Queue {
    /// A new destination starts from now: naming one must not send it months of history.
    pub(super) fn load(store: &mut dyn Store, destination: &Destination) -> Result<Self> {
        if let Some(saved) = store.bookmark(&name(destination))? {
            return read(&saved);
        }
        let last_use = Some((destination.reach.clone(), Timestamp::now()));
        let queue = Self { cursor: store.head()?, last_use, ..Self::default() };
        queue.save(store, destination).map(|()| queue)
    }

    pub(super) fn save(&self, store: &mut dyn Store, destination: &Destination) -> Result<()> {
        let bookmarks = vec![(name(destination), serde_json::to_string(self)?)];
        store.append(&Batch { bookmarks, ..Batch::default() })?;
        Ok(())
    }

    pub(super) fn catch_up(
        &mut self,
        store: &dyn Store,
        project: &Project,
        reach: &Reach,
        now: Timestamp,
    ) -> Result<()> {
        let head = store.head()?;
        // A rebuild sets the head back for a while.
        if head <= self.cursor {
            return Ok(());
        }
        for session in store.changed_after(project, self.cursor)? {
            if !session.labels.scripted && reach.covers(session.labels.folder.as_deref()) {
                let new = Waiting { changed_at: now, due_at: now + SETTLING };
                let waiting = self.waiting.entry(session.id).or_insert(new);
                *waiting = Waiting { due_at: waiting.due_at.min(new.due_at), ..new };
            }
        }
        (self.cursor, self.last_use) = (head, Some((reach.clone(), now)));
        Ok(())
    }

    pub(super) fn put_off(&mut self, session: &SessionId, now: Timestamp) {
        if let Some(waiting) = self.waiting.get_mut(session) {
            let settled_at = waiting.changed_at + SETTLING;
            waiting.due_at = if now < settled_at { now + SETTLING } else { now + SECOND_LOOK };
        }
    }
}

/// The sessions that wait in any queue that is still in use.
pub(super) fn owed(
    store: &dyn Store,
    project: &Project,
    used_since: Timestamp,
) -> Result<HashSet<SessionId>> {
    let mut owed = HashSet::new();
    for (_, saved) in store.bookmarks(&prefix(project))? {
        let mut queue = read(&saved)?;
        if let Some((reach, _)) = queue.last_use.take().filter(|(_, at)| *at >= used_since) {
            queue.catch_up(store, project, &reach, Timestamp::now())?;
            owed.extend(queue.waiting.into_keys());
        }
    }
    Ok(owed)
}

fn read(saved: &str) -> Result<Queue> {
    serde_json::from_str(saved).context("the queue for forwarding is damaged")
}

fn name(destination: &Destination) -> String {
    let Destination { project, reach, .. } = destination;
    format!("{}{:016x}:{}", prefix(project), destination.mark().0, reach.name())
}

fn prefix(project: &Project) -> String {
    if project.is_default() { format!("{PREFIX}:") } else { format!("{PREFIX}@{project}:") }
}
