//! Checkpoints, as they bear on sessions.
//!
//! During a run the `keeper` takes them, as a series named after the run. Later, a session's
//! `history` lays its series beside its steps, `authorship` tells whose each change was, and
//! `rollback` takes the session's own back.

mod authorship;
mod browsing;
mod comparison;
mod history;
mod keeper;
mod latest;
mod listing;
mod note;
mod recap;
mod results;
mod rollback;
mod step;
mod step_files;

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
pub use wakeline_checkpoint::{Checkpoint, RelPath};
use wakeline_checkpoint::{Error, Fence, Snapshot, Vault, Workspace};
use wakeline_model::SessionId;
use wakeline_store::SessionFilter;

use self::authorship::Author;
pub use self::authorship::Doubt;
pub use self::browsing::Place;
pub use self::comparison::{By, Comparison, FileChange, FileDiff, Happening};
pub use self::history::History;
pub use self::keeper::Kept;
pub(crate) use self::keeper::{Bell, Keeper, Ticket};
pub use self::listing::{CheckpointView, Contents, Occasion, Unheld};
pub(crate) use self::note::Moment;
pub use self::note::Note;
pub use self::recap::Recap;
pub use self::results::FileResult;
pub(crate) use self::results::compare_results;
pub use self::rollback::{Aim, Choices, Lull, Outdated, Preview, Rollback};
pub use self::step_files::StepFiles;
use crate::config::Settings;
use crate::run::Environment;
use crate::{Home, projects, redact};

const FOLDER: &str = "checkpoints";

#[derive(Clone)]
pub struct Checkpoints {
    vault: Vault,
    home: Home,
    settings: Settings,
}

/// A workspace as it is before its agent starts.
pub struct Baseline {
    checkpoints: Checkpoints,
    workspace: Workspace,
    snapshot: Snapshot,
}

impl Checkpoints {
    pub fn open(home: &Home, settings: &Settings) -> Result<Self> {
        let folder = home.folder(FOLDER);
        let folder =
            folder.with_context(|| format!("cannot use {}", home.path().join(FOLDER).display()))?;
        let ledger = home.clone();
        let vault = Vault::open(&folder, settings.checkpoint_limits())?
            .sparing(move || pinned_series(&ledger).map_err(io::Error::other));
        Ok(Self { vault, home: home.clone(), settings: settings.clone() })
    }

    /// `None` where none has ever been taken.
    pub(crate) fn open_if_any(home: &Home, settings: &Settings) -> Result<Option<Self>> {
        home.path().join(FOLDER).exists().then(|| Self::open(home, settings)).transpose()
    }

    pub fn baseline(self, folder: &Path) -> Result<Baseline> {
        let workspace = self.workspace(folder)?;
        let snapshot = workspace.snapshot().map_err(with_advice)?;
        Ok(Baseline { checkpoints: self, workspace, snapshot })
    }

    pub fn create(&self, folder: &Path, message: Option<String>) -> Result<CheckpointView> {
        let workspace = self.workspace(folder)?;
        let snapshot = workspace.snapshot().map_err(with_advice)?;
        let environment = self.noted(&Environment::inherited())?;
        let protect = self.settings.protected();
        let message = message.map(|it| redact(&self.home, &self.settings, &it)).transpose()?;
        let note =
            Note { message, environment, protect, ..Note::at(Moment::Manual, snapshot.started_at) };
        Ok(CheckpointView::alone(&workspace.keep(&snapshot, None, &note)?, note))
    }

    /// By its id, or a unique prefix of that.
    pub fn resolve(&self, reference: &str) -> Result<Checkpoint> {
        let mut found = self.vault.find(reference)?;
        if found.len() > 1 {
            bail!("several checkpoints start with `{reference}`; give more of its id");
        }
        found.pop().ok_or_else(|| {
            anyhow!(
                "no checkpoint starts with `{reference}`; `wakeline checkpoint list` lists them"
            )
        })
    }

    /// The latest of this folder, or else of the nearest one around it that has any.
    pub fn latest_around(&self, folder: &Path) -> Result<Option<Checkpoint>> {
        let latest = |folder| self.vault.in_folder(folder, Some(1)).map(|mut it| it.pop());
        Ok(folder.ancestors().find_map(|folder| latest(folder).transpose()).transpose()?)
    }

    /// The one that a run started from.
    pub(crate) fn first_of(&self, run: &SessionId) -> Result<Option<Checkpoint>> {
        Ok(self.vault.series(run.as_str())?.into_iter().next())
    }

    pub(crate) fn vault(&self) -> &Vault {
        &self.vault
    }

    fn workspace(&self, folder: &Path) -> Result<Workspace> {
        let fence = Fence { home: std::env::home_dir(), own: PathBuf::from(self.home.path()) };
        self.vault.workspace(folder, &fence).map_err(with_advice)
    }
}

/// The ledger is asked each time, as a pinned session can gain runs by a resume or a merge.
fn pinned_series(home: &Home) -> Result<Vec<String>> {
    let mut store = home.open_store()?;
    store.catch_up()?;
    let mut names = Vec::new();
    for project in projects::all(store.as_ref())? {
        let pinned = SessionFilter { project, pinned: Some(true), ..SessionFilter::default() };
        for session in store.sessions(&pinned)? {
            let own = store.names(&pinned.project, &session.id)?;
            names.extend(own.iter().map(ToString::to_string));
        }
    }
    Ok(names)
}

fn with_advice(error: Error) -> anyhow::Error {
    let setting = match error {
        Error::Fenced { .. } => return anyhow!("{error}; work in a project's own folder"),
        Error::OverQuota { .. } => {
            return anyhow!("{error}; raise checkpoints.quota_mb, or unpin a session");
        }
        Error::TooManyFiles { .. } => "max_files",
        Error::TooManyBytes { .. } => "max_tree_mb",
        _ => return error.into(),
    };
    anyhow!("{error}; list some in .wakelineignore, or raise checkpoints.{setting}")
}
