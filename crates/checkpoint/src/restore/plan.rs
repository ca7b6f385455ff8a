use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use super::planner::Planner;
use super::{Protected, Restore, edit};
use crate::{Change, Entry, RelPath, Result, Skipped, Snapshot, TreeId, Workspace};

/// What a restore would do. Each list is in the order of its paths.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Plan {
    /// `before` is what is there now. They can be made whatever is left or blocked.
    pub edits: Vec<Change>,
    /// What differs and stays as it is, with all that is under it.
    pub left: Vec<(RelPath, Left)>,
    /// What cannot be had without destroying something that was not wished away.
    pub blocked: Vec<(RelPath, Blocked)>,
    /// The whole way, where an unfinished restore has stopped in the middle of it.
    pub(super) whole: Vec<Change>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Left {
    Protected,
    Ignored,
    Oversized,
    Unreadable,
    Special,
    NotEmpty,
    NotWritable,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Blocked {
    FolderInTheWay,
    NoFolder,
    NameTaken,
    ChangedSince,
}

impl Plan {
    /// Makes each path as wanted, with the folders that it needs. `None` deletes.
    pub fn for_paths(
        workspace: &Workspace,
        now: &Snapshot,
        wanted: BTreeMap<RelPath, Option<Entry>>,
        protected: &Protected,
    ) -> Result<Self> {
        let planner = Planner::new(workspace, now, protected);
        let changes = wanted.into_iter().map(|(path, after)| planner.change_to(path, after));
        let changes = changes.collect::<Result<_>>()?;
        planner.plan(changes)
    }

    pub fn for_tree(
        workspace: &Workspace,
        now: &Snapshot,
        wanted: TreeId,
        protected: &Protected,
    ) -> Result<Self> {
        Planner::new(workspace, now, protected).plan(workspace.vault().changes(now.tree, wanted)?)
    }

    /// Takes a restore back, finished or not. `now` must include its [paths](Restore::paths).
    ///
    /// Undoing this plan in turn gives the whole restore, and never the half that was done.
    pub fn to_undo(
        workspace: &Workspace,
        restore: &Restore,
        now: &Snapshot,
        protected: &Protected,
    ) -> Result<Self> {
        let back = restore.edits.iter().cloned().map(reversed).collect();
        Self::along(back, restore.is_finished, Planner::new(workspace, now, protected))
    }

    /// Does the rest of an unfinished restore. `now` must include its [paths](Restore::paths).
    pub fn to_finish(
        workspace: &Workspace,
        restore: &Restore,
        now: &Snapshot,
        protected: &Protected,
    ) -> Result<Self> {
        let onward = restore.edits.clone();
        Self::along(onward, restore.is_finished, Planner::new(workspace, now, protected))
    }

    /// Takes to the end of its edit every path that a restore can have left as it is.
    fn along(way: Vec<Change>, is_finished: bool, mut planner: Planner) -> Result<Self> {
        let mut changes = Vec::new();
        for step in &way {
            let change = planner.change_to(step.path.clone(), step.after.clone())?;
            let is_half_way = !is_finished && change.before.is_none() && edit::removes(step);
            let is_ours = is_half_way || [&step.before, &step.after].contains(&&change.before);
            if is_ours || planner.is_protected(&change) {
                changes.push(change);
            } else {
                planner.block(change.path, Blocked::ChangedSince);
            }
        }
        let whole = if is_finished { Vec::new() } else { way };
        Ok(Self { whole, ..planner.plan(changes)? })
    }

    /// The edits as the journal keeps them: from one whole state to another.
    pub(super) fn whole_edits(&self) -> Vec<Change> {
        let edits = self.edits.iter().chain(&self.whole);
        let by_path: BTreeMap<_, _> = edits.map(|edit| (&edit.path, edit)).collect();
        by_path.into_values().cloned().collect()
    }
}

fn reversed(Change { path, before, after }: Change) -> Change {
    Change { path, before: after, after: before }
}

impl From<Skipped> for Left {
    fn from(why: Skipped) -> Self {
        match why {
            Skipped::Ignored => Self::Ignored,
            Skipped::Oversized { .. } => Self::Oversized,
            Skipped::Unreadable => Self::Unreadable,
            Skipped::Special => Self::Special,
        }
    }
}

impl fmt::Display for Left {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Protected => "it is protected",
            Self::Ignored => "it is or was ignored",
            Self::Oversized => "it is or was too large for a checkpoint",
            Self::Unreadable => "it is or was unreadable",
            Self::Special => "it is or was a FIFO, a socket or a device",
            Self::NotEmpty => "the folder holds something that stays",
            Self::NotWritable => "you may not write in its folder",
        })
    }
}

impl fmt::Display for Blocked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::FolderInTheWay => "a folder is in its place, and holds something that stays",
            Self::NoFolder => "something that stays is in the place of its folder",
            Self::NameTaken => "something else has its name, or one that counts as the same",
            Self::ChangedSince => "it has changed since the rollback",
        })
    }
}
