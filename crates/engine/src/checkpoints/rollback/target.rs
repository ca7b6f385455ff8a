//! What a rollback is asked to do, and where.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use wakeline_checkpoint::{Checkpoint, Restore};
use wakeline_model::{Session, SessionId, StepId};

use crate::checkpoints::{Checkpoints, History, Lull};
use crate::read::Reader;

pub enum Aim {
    /// Undo what it changed: after a step, or from its start.
    Session { session: Session, step: Option<String> },
    /// The same, by the run itself, back to a time.
    Live { session: Session, lull: Lull },
    /// Restore all of one.
    Checkpoint(Checkpoint),
    /// Take back the last rollback in this folder, or in the nearest one around it.
    Undo(PathBuf),
}

pub(super) enum Target {
    Session { history: Box<History>, step: Option<StepId>, base: usize },
    Checkpoint(Box<Checkpoint>),
    Undo(PathBuf),
}

/// What the journal notes of a rollback. This JSON is stored: only ever add to it.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Purpose {
    pub(super) order: Order,
    /// The run whose session it is a step of.
    pub(super) series: Option<String>,
}

/// Given again, it finishes a rollback that was cut short.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Order {
    Session { id: SessionId, step: Option<StepId> },
    Checkpoint(String),
    Undo,
}

impl Target {
    pub(super) fn of(aim: Aim, checkpoints: &Checkpoints, reader: &Reader) -> Result<Self> {
        Ok(match aim {
            Aim::Session { session, step } => {
                let history = Box::new(checkpoints.history(reader, session)?);
                let step = step.map(|step| history.step(&step)).transpose()?;
                let base = step.map_or(0, |step| history.link_after(step));
                Self::Session { step: step.map(|step| step.id.clone()), history, base }
            }
            Aim::Live { session, lull } => {
                let mut history = Box::new(checkpoints.history(reader, session)?);
                lull.settle(&mut history, reader)?;
                let base = history.link_at(lull.back_to);
                Self::Session { step: history.step_leaving(base), history, base }
            }
            Aim::Checkpoint(checkpoint) => Self::Checkpoint(checkpoint.into()),
            Aim::Undo(folder) => {
                let latest = checkpoints.latest_around(&folder)?;
                Self::Undo(latest.with_context(|| nothing_to_undo(&folder))?.folder)
            }
        })
    }

    pub(super) fn folder(&self) -> &Path {
        match self {
            Self::Session { history, .. } => history.folder(),
            Self::Checkpoint(checkpoint) => &checkpoint.folder,
            Self::Undo(folder) => folder,
        }
    }

    /// The one that it goes back to.
    pub(super) fn checkpoint(&self) -> Option<&Checkpoint> {
        match self {
            Self::Session { history, base, .. } => Some(&history.links[*base].checkpoint),
            Self::Checkpoint(checkpoint) => Some(checkpoint),
            Self::Undo(_) => None,
        }
    }

    pub(super) fn order(&self) -> Order {
        match self {
            Self::Session { history, step, .. } => {
                Order::Session { id: history.session.id.clone(), step: step.clone() }
            }
            Self::Checkpoint(checkpoint) => Order::Checkpoint(checkpoint.id.as_str().to_owned()),
            Self::Undo(_) => Order::Undo,
        }
    }
}

impl Purpose {
    pub(super) fn of(restore: &Restore) -> Result<Self> {
        Ok(Self::deserialize(&restore.note)?)
    }
}

impl fmt::Display for Order {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Session { id, step: None } => write!(f, "wakeline rollback {id}"),
            Self::Session { id, step: Some(it) } => write!(f, "wakeline rollback {id} --step {it}"),
            Self::Checkpoint(id) => write!(f, "wakeline rollback --to {id}"),
            Self::Undo => write!(f, "wakeline rollback --undo"),
        }
    }
}

pub(super) fn nothing_to_undo(folder: &Path) -> String {
    format!(
        "nothing has been rolled back in {}; use --undo in the folder that was, or \
         `wakeline rollback last` to undo what a session changed",
        folder.display()
    )
}
