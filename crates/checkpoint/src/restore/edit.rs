//! One edit of a plan, made only if its path is still as the plan found it.

use std::os::fd::AsFd;

use rustix::fs::Stat;
use rustix::process::geteuid;

use super::disk::Disk;
use super::draft::Draft;
use super::folder::Folder;
use super::scaffolding::writable;
use crate::{Change, Entry, Error, RelPath, Result, Workspace};

pub(super) struct Editor<'a> {
    pub(super) disk: &'a Disk,
    pub(super) workspace: &'a Workspace,
    pub(super) temporary: &'a str,
}

impl Editor<'_> {
    pub(super) fn remove(&self, Change { path, before, .. }: &Change) -> Result<()> {
        let folder = self.disk.folder_of(path)?;
        self.check(&folder, path, before.as_ref())?;
        folder.remove(path.name(), is_folder(before))
    }

    /// What the edit [`removes`] must be gone by now.
    pub(super) fn write(&self, edit: &Change) -> Result<()> {
        let Change { path, before, after } = edit;
        let before = before.as_ref().filter(|_| !removes(edit));
        let folder = self.disk.folder_of(path)?;
        let name = path.name();
        let draft = Draft {
            folder: &folder,
            temporary: self.temporary,
            name,
            owner: owner(&folder, name)?,
        };
        match after {
            Some(Entry::Folder { mode }) if before.is_some() => {
                self.check(&folder, path, before)?;
                return folder.enter(name)?.ok_or_else(|| changed(path))?.set_mode(writable(*mode));
            }
            Some(Entry::Folder { mode }) => draft.make_folder(writable(*mode))?,
            Some(Entry::File { content, mode, .. }) => {
                draft.make_file(&self.workspace.vault().read(*content)?, *mode)?
            }
            Some(Entry::Symlink { target }) => draft.make_symlink(target)?,
            Some(Entry::Skipped(_)) | None => return Ok(()),
        }
        self.check(&folder, path, before)?;
        if before.is_some() { draft.replace() } else { draft.add() }
    }

    fn check(&self, folder: &Folder, path: &RelPath, expected: Option<&Entry>) -> Result<()> {
        let is_expected = match (self.workspace.inspect(folder.as_fd(), path)?, expected) {
            (Some(Entry::Folder { mode: found }), Some(&Entry::Folder { mode })) => {
                found == mode || found == writable(mode)
            }
            (Some(Entry::Skipped(_)), _) => false,
            (found, expected) => found.as_ref() == expected,
        };
        if is_expected { Ok(()) } else { Err(changed(path)) }
    }
}

/// Whether what is there has to go first: no rename puts a file in a folder's place, or the reverse.
pub(super) fn removes(Change { before, after, .. }: &Change) -> bool {
    before.is_some() && (after.is_none() || is_folder(before) != is_folder(after))
}

pub(super) fn is_folder(side: &Option<Entry>) -> bool {
    side.as_ref().is_some_and(Entry::is_folder)
}

pub(super) fn sides(edit: &Change) -> impl Iterator<Item = &Entry> {
    edit.before.iter().chain(&edit.after)
}

pub(super) fn changed(path: &RelPath) -> Error {
    Error::Changed(path.clone())
}

/// Checkpoints hold no owners. A replacement keeps its own, and root gives away what is new.
fn owner(folder: &Folder, name: &[u8]) -> Result<Option<Stat>> {
    match folder.stat(name)? {
        None if geteuid().is_root() => folder.own_stat().map(Some),
        replaced => Ok(replaced),
    }
}
