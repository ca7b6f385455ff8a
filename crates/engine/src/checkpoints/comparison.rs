//! How files differ, in the shapes that commands and the API show.

use std::io::Write;

use anyhow::{Result, ensure};
use serde::Serialize;
use utoipa::ToSchema;
use wakeline_checkpoint::{Change, Checkpoint, Diff, Entry, RelPath, Skipped, Vault};

use super::{Author, Checkpoints, with_advice};

pub struct Comparison {
    pub(super) vault: Vault,
    /// By path, each with who made it where that was asked.
    pub(super) changes: Vec<(Change, Option<Author>)>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct FileChange {
    #[schema(value_type = String)]
    pub path: RelPath,
    pub change: Happening,
    pub kind: FileKind,
    /// Of what is there now, or else of what was deleted.
    pub size: Option<u64>,
    /// Only if it changed.
    pub mode: Option<ModeChange>,
    /// False for an oversized or unreadable file, which has no diff and cannot be restored.
    pub is_held: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub by: Option<By>,
    /// Commands give it with the rest, and the API apart.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(ignore)]
    pub diff: Option<FileDiff>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Happening {
    Added,
    Modified,
    Deleted,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum FileKind {
    File,
    Symlink,
    Folder,
}

/// In octal.
#[derive(Debug, Serialize, ToSchema)]
pub struct ModeChange {
    pub before: String,
    pub after: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum By {
    Session,
    Rollback,
    Unsure,
    Others,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct FileDiff {
    /// Unified hunks, with no header.
    pub text: String,
    pub is_binary: bool,
    pub is_cut: bool,
    pub added: u64,
    pub removed: u64,
}

impl Checkpoints {
    /// With no `to`, up to the files as they are now.
    pub fn compare(&self, from: &Checkpoint, to: Option<&Checkpoint>) -> Result<Comparison> {
        let tree = match to {
            Some(to) => to.snapshot.tree,
            None => {
                ensure!(from.folder.is_dir(), "{} is gone", from.folder.display());
                self.workspace(&from.folder)?.snapshot().map_err(with_advice)?.tree
            }
        };
        let changes = self.vault.changes(from.snapshot.tree, tree)?.into_iter();
        let changes = changes.filter(Change::is_visible).map(|change| (change, None)).collect();
        Ok(Comparison { vault: self.vault.clone(), changes })
    }
}

impl Comparison {
    pub fn files(&self) -> impl ExactSizeIterator<Item = FileChange> {
        self.changes.iter().map(|(change, author)| FileChange::new(change, *author))
    }

    pub fn files_with_diffs(&self) -> impl Iterator<Item = Result<FileChange>> {
        self.files().zip(&self.changes).map(|(file, (change, _))| {
            let diff = file.is_held.then(|| self.vault.diff(change)).transpose()?;
            Ok(FileChange { diff: diff.map(FileDiff::from), ..file })
        })
    }

    pub(crate) fn diff(&self, path: &RelPath) -> Result<Option<FileDiff>> {
        let found = self.changes.iter().find(|(change, _)| change.path == *path);
        Ok(found.map(|(change, _)| self.vault.diff(change)).transpose()?.map(FileDiff::from))
    }

    /// For `git apply`. Returns what a patch cannot hold.
    pub fn write_patch(self, out: &mut impl Write) -> Result<Vec<RelPath>> {
        let changes = Vec::from_iter(self.changes.into_iter().map(|(change, _)| change));
        Ok(self.vault.patch(&changes, out)?)
    }
}

impl FileChange {
    fn new(change: &Change, author: Option<Author>) -> Self {
        let (before, after) = (change.before.as_ref(), change.after.as_ref());
        let modes = before.and_then(mode).zip(after.and_then(mode)).filter(|(a, b)| a != b);
        let octal = |(a, b)| ModeChange { before: format!("{a:o}"), after: format!("{b:o}") };
        Self {
            path: change.path.clone(),
            change: Happening::of(change),
            kind: after.or(before).map_or(FileKind::File, FileKind::of),
            size: after.or(before).and_then(size),
            mode: modes.map(octal),
            is_held: [before, after].into_iter().flatten().all(|it| it.skipped().is_none()),
            by: author.map(By::from),
            diff: None,
        }
    }
}

impl Happening {
    pub(super) fn of(change: &Change) -> Self {
        match (&change.before, &change.after) {
            (None, _) => Self::Added,
            (_, None) => Self::Deleted,
            _ => Self::Modified,
        }
    }

    pub(super) fn letter(self) -> char {
        match self {
            Self::Added => 'A',
            Self::Modified => 'M',
            Self::Deleted => 'D',
        }
    }
}

impl FileKind {
    pub(super) fn of(entry: &Entry) -> Self {
        match entry {
            Entry::File { .. } | Entry::Skipped(_) => Self::File,
            Entry::Symlink { .. } => Self::Symlink,
            Entry::Folder { .. } => Self::Folder,
        }
    }
}

impl From<Author> for By {
    fn from(author: Author) -> Self {
        match author {
            Author::Session => Self::Session,
            Author::Rollback => Self::Rollback,
            Author::Unsure(_) => Self::Unsure,
            Author::Others => Self::Others,
        }
    }
}

impl From<Diff> for FileDiff {
    fn from(Diff { text, is_binary, added, removed }: Diff) -> Self {
        Self { text, is_binary, is_cut: false, added: added as u64, removed: removed as u64 }
    }
}

pub(super) fn size(entry: &Entry) -> Option<u64> {
    match entry {
        Entry::File { size, .. } | Entry::Skipped(Skipped::Oversized { size, .. }) => Some(*size),
        _ => None,
    }
}

fn mode(entry: &Entry) -> Option<u32> {
    match entry {
        Entry::File { mode, .. } | Entry::Folder { mode } => Some(*mode),
        _ => None,
    }
}
