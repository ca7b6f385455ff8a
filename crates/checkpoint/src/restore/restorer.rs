use std::io;

use serde::Serialize;

use super::disk::Disk;
use super::edit::{self, Editor};
use super::journal::Journal;
use super::scaffolding::Scaffolding;
use super::{Plan, Restore};
use crate::{Change, Checkpoint, Result, Workspace};

/// The right to restore a workspace, which one process has at a time.
pub struct Restorer {
    workspace: Workspace,
    disk: Disk,
    journal: Journal,
}

impl Workspace {
    /// Does not wait. Take it before the snapshot that a plan starts from, as it also clears away
    /// a killed restore's temporary file and gives read-only folders their modes back.
    pub fn lock_for_restore(&self) -> Result<Restorer> {
        Restorer::lock(self, Disk::new(self.root()))
    }
}

impl Restorer {
    pub(super) fn lock(workspace: &Workspace, disk: Disk) -> Result<Self> {
        let journal = Journal::lock(workspace)?;
        let restorer = Self { workspace: workspace.clone(), disk, journal };
        restorer.tidy()?;
        Ok(restorer)
    }

    pub fn last(&self) -> Result<Option<Restore>> {
        self.journal.restore()
    }

    /// Makes the plan's edits, which become the [last](Self::last) restore. If it fails after its
    /// first write, that restore is there and unfinished.
    pub fn apply(&self, plan: &Plan, safety: &Checkpoint, note: &impl Serialize) -> Result<()> {
        for Change { path, before, .. } in &plan.edits {
            if self.workspace.vault().entry(safety.snapshot.tree, path)? != *before {
                return Err(edit::changed(path));
            }
        }
        let note = serde_json::to_value(note)?;
        let edits = plan.whole_edits();
        self.carry_out(plan, Restore { safety: safety.id.clone(), edits, is_finished: false, note })
    }

    /// Takes a [`Plan::to_finish`]. The restore keeps its safety checkpoint and its note.
    pub fn finish(&self, restore: &Restore, plan: &Plan) -> Result<()> {
        let plan = Plan { whole: restore.edits.clone(), ..plan.clone() };
        let edits = plan.whole_edits();
        self.carry_out(&plan, Restore { edits, is_finished: false, ..restore.clone() })
    }

    fn carry_out(&self, plan: &Plan, restore: Restore) -> Result<()> {
        // Nothing is destroyed that the vault could not give back.
        for content in restore.contents() {
            self.workspace.vault().copy(content, &mut io::sink())?;
        }
        self.tidy()?;
        self.journal.set_restore(&self.disk, &restore)?;

        // Deletions go first, since `README` may be the name that `Readme` needs.
        let removed = plan.edits.iter().rev().filter(|edit| edit::removes(edit));
        let deletions: Vec<_> =
            removed.map(|edit| Change { after: None, ..edit.clone() }).collect();
        self.make(&deletions, |editor, edit| editor.remove(edit))?;
        let writes: Vec<_> = plan.edits.iter().filter(|it| it.after.is_some()).cloned().collect();
        self.make(&writes, |editor, edit| editor.write(edit))?;

        self.journal.set_restore(&self.disk, &Restore { is_finished: true, ..restore })
    }

    fn make(&self, edits: &[Change], make: impl Fn(&Editor, &Change) -> Result<()>) -> Result<()> {
        if edits.is_empty() {
            return Ok(());
        }
        let Self { workspace, disk, journal } = self;
        let scaffolding = Scaffolding::around(disk, edits)?;
        journal.set_scaffolding(disk, Some(&scaffolding))?;
        let editor = Editor { disk, workspace, temporary: &scaffolding.temporary };
        let made = scaffolding.put_up(disk);
        let made = made.and_then(|()| edits.iter().try_for_each(|edit| make(&editor, edit)));
        made.and(self.tidy())
    }

    fn tidy(&self) -> Result<()> {
        let Some(scaffolding) = self.journal.scaffolding()? else { return Ok(()) };
        scaffolding.take_down(&self.disk)?;
        self.journal.set_scaffolding(&self.disk, None)
    }
}
