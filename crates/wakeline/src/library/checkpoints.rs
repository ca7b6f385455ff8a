//! Snapshots of a folder, and the way back. They are those that `wakeline checkpoint` lists, kept
//! in `$WAKELINE_HOME` under the same settings. Every call blocks.
//!
//! ```no_run
//! use wakeline::checkpoints::Workspace;
//!
//! let workspace = Workspace::open(".")?;
//! let before = workspace.checkpoint("Before the agent")?;
//! std::fs::write("notes.txt", "a mistake")?;
//! assert_eq!(workspace.changes_since(&before)?.len(), 1);
//! workspace.restore(&before)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use wakeline_engine::Home;
use wakeline_engine::checkpoints::{
    Aim, Checkpoint, Checkpoints, Choices, FileChange, Happening, Preview, RelPath,
};
use wakeline_engine::config::Settings;
use wakeline_engine::read::Reader;

/// A folder that an agent works in.
pub struct Workspace {
    folder: PathBuf,
    home: Home,
    settings: Settings,
    checkpoints: Checkpoints,
}

/// How one file differs from a checkpoint.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Change {
    /// Within the folder.
    pub path: PathBuf,
    /// What has become of it.
    pub kind: ChangeKind,
    /// Unified hunks, cut short if they are very long. `None` for a binary or oversized file.
    pub diff: Option<String>,
}

/// What has become of a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ChangeKind {
    /// The checkpoint does not have it.
    Added,
    /// Its content or its mode is another.
    Modified,
    /// Only the checkpoint has it.
    Deleted,
}

/// What a restore did. Paths are within the folder.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Restored {
    /// What is back as it was.
    pub written: Vec<PathBuf>,
    /// What the checkpoint does not have.
    pub deleted: Vec<PathBuf>,
    /// What differs and may not be touched, such as a protected or an oversized file.
    pub left: Vec<PathBuf>,
    /// The id of a checkpoint of the files just before. `None` if there was nothing to do.
    pub undo: Option<String>,
}

/// Why a call failed. Its message includes every cause, so it has no `source`.
#[derive(Debug)]
pub struct Error(anyhow::Error);

impl Workspace {
    /// Reads the settings that apply to `folder`.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let folder = folder.as_ref();
        attempt(|| {
            let found = folder.canonicalize();
            let folder = found.with_context(|| format!("cannot open {}", folder.display()))?;
            let home = Home::locate()?;
            let settings = Settings::load(&home, &folder)?;
            Ok(Self { checkpoints: Checkpoints::open(&home, &settings)?, folder, home, settings })
        })
    }

    /// Takes a checkpoint of all that is not ignored, and returns its id.
    pub fn checkpoint(&self, message: &str) -> Result<String, Error> {
        attempt(|| Ok(self.checkpoints.create(&self.folder, Some(message.to_owned()))?.id))
    }

    /// How the files differ now from the checkpoint with this id.
    pub fn changes_since(&self, id: &str) -> Result<Vec<Change>, Error> {
        attempt(|| {
            let comparison = self.checkpoints.compare(&self.find(id)?, None)?;
            comparison.files_with_diffs().map(|file| file.map(Change::of)).collect()
        })
    }

    /// Puts the files back as they were, whoever changed them, after taking a checkpoint of them as
    /// they are. It spares `.git` and what is ignored or protected. If the git branch was switched,
    /// or something stands in a file's way, it fails and touches nothing.
    pub fn restore(&self, id: &str) -> Result<Restored, Error> {
        attempt(|| {
            let reader = Reader::open(&self.home, &self.settings)?;
            let aim = Aim::Checkpoint(self.find(id)?);
            let rollback = self.checkpoints.rollback(&reader, aim, Choices::default())?;
            let preview = rollback.preview()?;
            ensure!(preview.switched_branch.is_none(), "the git branch has been switched since");
            if let Some(conflict) = preview.conflicts.first() {
                bail!("cannot restore {}: {}", conflict.path, conflict.why);
            }
            let done = preview.can_apply.then(|| rollback.apply(&preview.fingerprint));
            Ok(Restored::of(done.transpose()?.unwrap_or(preview)))
        })
    }

    fn find(&self, id: &str) -> anyhow::Result<Checkpoint> {
        let checkpoint = self.checkpoints.resolve(id)?;
        let folder = &checkpoint.folder;
        ensure!(*folder == self.folder, "checkpoint {id} is of {}", folder.display());
        Ok(checkpoint)
    }
}

fn attempt<T>(work: impl FnOnce() -> anyhow::Result<T>) -> Result<T, Error> {
    work().map_err(Error)
}

impl Change {
    fn of(file: FileChange) -> Self {
        let kind = match file.change {
            Happening::Added => ChangeKind::Added,
            Happening::Modified => ChangeKind::Modified,
            Happening::Deleted => ChangeKind::Deleted,
        };
        let diff = file.diff.filter(|diff| !diff.is_binary).map(|diff| diff.text);
        Self { path: file.path.as_path().to_owned(), kind, diff }
    }
}

impl Restored {
    fn of(preview: Preview) -> Self {
        Self {
            written: preview.write.iter().map(String::as_str).map(unquoted).collect(),
            deleted: preview.delete.iter().map(String::as_str).map(unquoted).collect(),
            left: preview.left.iter().map(|left| left.path.as_path().to_owned()).collect(),
            undo: preview.done.map(|done| done.safety_id),
        }
    }
}

/// A preview quotes a path that is not plain text, and ends a folder's with `/`.
fn unquoted(shown: &str) -> PathBuf {
    let path = shown.trim_end_matches('/').parse::<RelPath>();
    path.map_or_else(|_| PathBuf::from(shown), |path| path.as_path().to_owned())
}

impl fmt::Debug for Workspace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Workspace").field("folder", &self.folder).finish_non_exhaustive()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#}", self.0)
    }
}

impl std::error::Error for Error {}
