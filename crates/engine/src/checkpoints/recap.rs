//! What a session's checkpoints tell the agent that carries it on.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use wakeline_checkpoint::{Change, Checkpoint};

use super::{Happening, History, Preview};

#[derive(Default)]
pub struct Recap {
    /// The moment that the files are about to go back to.
    pub(crate) as_of: Option<Timestamp>,
    /// Since the session began.
    pub(crate) changed: BTreeMap<String, Happening>,
    /// What rollbacks have done to the files that the last run left, or are about to.
    pub(crate) undone: BTreeMap<String, Happening>,
}

impl History {
    pub fn recap(&self) -> Result<Recap> {
        let since_run = &self.links[self.last_of_run(Timestamp::MAX)..];
        let is_restored = |change: &Change| {
            since_run.iter().any(|link| link.note.restored.binary_search(&change.path).is_ok())
        };
        Ok(Recap {
            as_of: None,
            changed: self.between(self.first(), self.last(), |_| true)?,
            undone: self.between(self.outcome(), self.last(), is_restored)?,
        })
    }

    /// As it will be once `rollback` has taken the files back to after `step`.
    pub fn recap_after(&self, step: &str, rollback: &Preview) -> Result<Recap> {
        let step = self.step(step)?;
        let link = &self.links[self.link_after(step)];
        let mut undone = self.recap()?.undone;
        undone.extend(rollback.write.iter().map(|path| (path.clone(), Happening::Modified)));
        undone.extend(rollback.delete.iter().map(|path| (path.clone(), Happening::Deleted)));
        let changed = self.between(self.first(), &link.checkpoint, |_| true)?;
        Ok(Recap { as_of: Some(link.note.at.max(step.started_at)), changed, undone })
    }

    fn between(
        &self,
        from: &Checkpoint,
        to: &Checkpoint,
        counts: impl Fn(&Change) -> bool,
    ) -> Result<BTreeMap<String, Happening>> {
        let changes = self.vault.changes(from.snapshot.tree, to.snapshot.tree)?;
        let counted = changes.iter().filter(|change| change.is_visible() && counts(change));
        Ok(counted.map(|change| (change.path.to_string(), Happening::of(change))).collect())
    }
}
