//! Cuts the wished changes down to those that lose nothing and can be made.

use std::collections::{BTreeMap, HashSet};

use super::disk::Disk;
use super::folder::Folder;
use super::{Blocked, Left, Plan, Protected, edit};
use crate::{Change, Entry, RelPath, Result, Snapshot, TreeId, Vault, Workspace};

/// For a folder that is needed, and of which nothing is known.
const PLAIN_FOLDER: Entry = Entry::Folder { mode: 0o755 };

pub(super) struct Planner<'a> {
    vault: &'a Vault,
    now: TreeId,
    /// Asked what no tree tells: where a `.git` lies, who may write, which names count as one.
    disk: Disk,
    protected: &'a Protected,
    edits: BTreeMap<RelPath, Change>,
    left: BTreeMap<RelPath, Left>,
    blocked: BTreeMap<RelPath, Blocked>,
}

impl<'a> Planner<'a> {
    pub(super) fn new(workspace: &'a Workspace, now: &Snapshot, protected: &'a Protected) -> Self {
        Self {
            vault: workspace.vault(),
            now: now.tree,
            disk: Disk::new(workspace.root()),
            protected,
            edits: BTreeMap::new(),
            left: BTreeMap::new(),
            blocked: BTreeMap::new(),
        }
    }

    /// `changes` are in the order of their paths.
    pub(super) fn plan(mut self, changes: Vec<Change>) -> Result<Plan> {
        for change in changes {
            self.admit(change)?;
        }
        self.add_folders()?;
        self.spare_occupied_folders()?;
        self.block_what_has_no_place()?;
        Ok(Plan {
            edits: self.edits.into_values().collect(),
            left: self.left.into_iter().collect(),
            blocked: self.blocked.into_iter().collect(),
            whole: Vec::new(),
        })
    }

    pub(super) fn change_to(&self, path: RelPath, after: Option<Entry>) -> Result<Change> {
        Ok(Change { before: self.vault.entry(self.now, &path)?, path, after })
    }

    pub(super) fn is_protected(&self, change: &Change) -> bool {
        // Of something skipped, a tree does not say whether it is a folder.
        let may_be_folder = |entry: &Entry| entry.is_folder() || entry.skipped().is_some();
        self.protected.covers(&change.path, edit::sides(change).any(may_be_folder))
    }

    pub(super) fn block(&mut self, path: RelPath, why: Blocked) {
        self.edits.remove(&path);
        self.blocked.insert(path, why);
    }

    fn leave(&mut self, path: RelPath, why: Left) {
        self.edits.remove(&path);
        self.left.insert(path, why);
    }

    fn admit(&mut self, change: Change) -> Result<()> {
        let mut folders = change.path.ancestors();
        if change.before == change.after || folders.any(|folder| self.left.contains_key(&folder)) {
            return Ok(());
        }
        let skipped = edit::sides(&change).find_map(Entry::skipped);
        if self.is_protected(&change) {
            self.leave(change.path, Left::Protected);
        } else if let Some(why) = skipped {
            self.leave(change.path, why.into());
        } else if !self.may_write(&change.path)? {
            self.leave(change.path, Left::NotWritable);
        } else {
            self.edits.insert(change.path.clone(), change);
        }
        Ok(())
    }

    fn may_write(&self, path: &RelPath) -> Result<bool> {
        self.present_folder_of(path)?.map_or(Ok(true), |folder| folder.can_be_written())
    }

    fn add_folders(&mut self) -> Result<()> {
        let written = self.edits.values().filter(|edit| edit.after.is_some());
        let needed: HashSet<_> = written.flat_map(|edit| edit.path.ancestors()).collect();
        for path in needed {
            if self.outcome(&path)?.is_some() {
                continue;
            }
            let folder = self.change_to(path, Some(PLAIN_FOLDER))?;
            if edit::is_folder(&folder.before) {
                self.leave(folder.path, Left::NotEmpty);
            } else {
                self.edits.insert(folder.path.clone(), folder);
            }
        }
        Ok(())
    }

    fn spare_occupied_folders(&mut self) -> Result<()> {
        let removed =
            self.edits.values().filter(|it| edit::removes(it) && edit::is_folder(&it.before));
        for Change { path, after, .. } in removed.rev().cloned().collect::<Vec<_>>() {
            if self.names_in(Some(&path))?.iter().all(|name| self.is_removed(Some(&path), name)) {
                continue;
            }
            match after {
                None => self.leave(path, Left::NotEmpty),
                Some(_) => self.block(path, Blocked::FolderInTheWay),
            }
        }
        Ok(())
    }

    fn block_what_has_no_place(&mut self) -> Result<()> {
        let deleted = self.edits.values().filter(|edit| edit.after.is_none());
        let vacated: HashSet<_> = deleted.map(|edit| lowercase(&edit.path)).collect();
        let created = self.edits.values().filter(|edit| edit.before.is_none());
        for path in created.map(|edit| edit.path.clone()).collect::<Vec<_>>() {
            // Not looked up then: FUSE would remember this spelling after the other is deleted.
            let is_vacated = vacated.contains(&lowercase(&path));
            if !self.has_folder(&path)? {
                self.block(path, Blocked::NoFolder);
            } else if !is_vacated && self.is_name_taken(&path)? {
                self.block(path, Blocked::NameTaken);
            }
        }
        Ok(())
    }

    fn has_folder(&self, path: &RelPath) -> Result<bool> {
        path.parent().map_or(Ok(true), |parent| Ok(edit::is_folder(&self.outcome(&parent)?)))
    }

    fn is_name_taken(&self, path: &RelPath) -> Result<bool> {
        let Some(folder) = self.present_folder_of(path)? else { return Ok(false) };
        let Some(spellings) = folder.spellings_of(path.name())? else { return Ok(false) };
        Ok(!spellings.iter().any(|name| self.is_removed(path.parent().as_ref(), name)))
    }

    /// `None` if it is yet to be made.
    fn present_folder_of(&self, path: &RelPath) -> Result<Option<Folder<'_>>> {
        let parent = path.parent();
        match parent.as_ref().and_then(|parent| self.edits.get(parent)) {
            Some(edit) if !edit::is_folder(&edit.before) => Ok(None),
            _ => self.disk.open(parent.as_ref()),
        }
    }

    /// What will be at `path` after the edits.
    fn outcome(&self, path: &RelPath) -> Result<Option<Entry>> {
        match self.edits.get(path) {
            Some(edit) => Ok(edit.after.clone()),
            None => self.vault.entry(self.now, path),
        }
    }

    fn is_removed(&self, folder: Option<&RelPath>, name: &[u8]) -> bool {
        let edit = RelPath::within(folder, name).ok().and_then(|path| self.edits.get(&path));
        edit.is_some_and(|edit| edit.after.is_none())
    }

    fn names_in(&self, folder: Option<&RelPath>) -> Result<Vec<Vec<u8>>> {
        self.disk.open(folder)?.map_or(Ok(Vec::new()), |folder| folder.names())
    }
}

fn lowercase(path: &RelPath) -> String {
    path.to_string().to_lowercase()
}
