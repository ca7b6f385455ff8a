//! Checkpoints as commands print them. Their JSON is a public interface: only ever add to it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use wakeline_checkpoint::{Checkpoint, RelPath, Snapshot};
use wakeline_model::{SessionId, Step, StepKind, ThreadKind};

use super::{Checkpoints, History, Moment, Note};
use crate::read::{Progress, Reader};

#[derive(Debug, Serialize)]
pub struct CheckpointView {
    pub id: String,
    pub at: Timestamp,
    pub occasion: Occasion,
    pub message: Option<String>,
    pub session_id: Option<SessionId>,
    /// The number of the last model call or tool before it.
    pub step_number: Option<usize>,
    pub folder: String,
    pub branch: Option<String>,
    pub head: Option<String>,
    pub files: u64,
    /// Since the session's checkpoint before.
    pub changed_files: Option<usize>,
    pub skipped: Vec<Unheld>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Occasion {
    RunStart,
    TurnStart,
    BeforeTools,
    AfterTools,
    TurnEnd,
    RunEnd,
    Manual,
    BeforeRollback,
    AfterRollback,
}

#[derive(Debug, Serialize)]
pub struct Unheld {
    pub path: RelPath,
    pub why: String,
}

/// All that a checkpoint holds beside its files.
#[derive(Debug, Serialize)]
pub struct Contents {
    #[serde(flatten)]
    pub checkpoint: CheckpointView,
    pub environment: BTreeMap<String, String>,
    pub progress: Option<Progress>,
}

impl Checkpoints {
    /// The latest first.
    pub fn in_folder(
        &self,
        reader: &Reader,
        folder: &Path,
        limit: Option<usize>,
    ) -> Result<Vec<CheckpointView>> {
        let (mut views, mut listed) = (Vec::new(), HashSet::new());
        for (checkpoint, passed) in self.vault.in_folder(folder, None)?.iter().zip(0_usize..) {
            // Of two checkpoints in a row, at most one goes unlisted.
            if limit.is_some_and(|limit| passed / 2 >= limit && views.len() >= limit) {
                break;
            }
            if listed.contains(&checkpoint.id) {
                continue;
            }
            match self.history_around(reader, checkpoint)? {
                Some(history) => {
                    listed.extend(history.links.iter().map(|link| link.checkpoint.id.clone()));
                    views.extend(history.listing()?);
                }
                None => views.push(CheckpointView::alone(checkpoint, Note::of(checkpoint)?)),
            }
        }
        views.sort_by_key(|view| Reverse(view.at));
        Ok(views)
    }

    pub fn contents(&self, reader: &Reader, checkpoint: &Checkpoint) -> Result<Contents> {
        let note = Note::of(checkpoint)?;
        let Some(history) = self.history_around(reader, checkpoint)? else {
            let environment = note.environment.clone();
            let checkpoint = CheckpointView::alone(checkpoint, note);
            return Ok(Contents { checkpoint, environment, progress: None });
        };
        let place = history.links.iter().position(|link| link.checkpoint.id == checkpoint.id);
        let first = history.links.iter().find(|link| link.checkpoint.series == checkpoint.series);
        let trace = reader.trace(history.session.clone())?;
        Ok(Contents {
            checkpoint: history.view(place.unwrap_or_default())?,
            environment: first.map(|link| link.note.environment.clone()).unwrap_or_default(),
            progress: Some(reader.progress(&trace, Some(note.at))?),
        })
    }
}

impl History {
    /// The latest first. One from just before tools is listed only if it found anything.
    pub fn listing(&self) -> Result<Vec<CheckpointView>> {
        let views = (0..self.links.len()).rev().map(|place| self.view(place));
        let mut views = views.collect::<Result<Vec<_>>>()?;
        views.retain(|it| it.occasion != Occasion::BeforeTools || it.changed_files != Some(0));
        Ok(views)
    }

    fn view(&self, place: usize) -> Result<CheckpointView> {
        let link = &self.links[place];
        let is_move = |step: &Step| {
            matches!(step.kind(), StepKind::Model | StepKind::Tool)
                && step.thread.as_ref().is_none_or(|thread| thread.kind != ThreadKind::Side)
        };
        let (before, after) =
            self.steps.split_at(self.steps.partition_point(|it| it.started_at <= link.note.at));
        let last = before.iter().rposition(is_move);
        let is_tool = |step: Option<&Step>| step.is_some_and(|it| it.kind() == StepKind::Tool);
        let view = CheckpointView::alone(&link.checkpoint, link.note.clone());
        Ok(CheckpointView {
            occasion: match link.note.moment {
                Moment::Request if is_tool(last.map(|last| &before[last])) => Occasion::AfterTools,
                Moment::Reply if is_tool(after.iter().find(|it| is_move(it))) => {
                    Occasion::BeforeTools
                }
                _ => view.occasion,
            },
            session_id: Some(self.session.id.clone()),
            step_number: last.map(|index| index + 1),
            changed_files: Some(
                self.changes(place)?.iter().filter(|it| it.change.is_visible()).count(),
            ),
            ..view
        })
    }
}

impl CheckpointView {
    /// With nothing that only its session's steps can tell.
    pub(super) fn alone(checkpoint: &Checkpoint, note: Note) -> Self {
        let git = checkpoint.snapshot.git.clone().unwrap_or_default();
        Self {
            id: checkpoint.id.as_str().to_owned(),
            at: note.at,
            occasion: match note.moment {
                Moment::RunStart => Occasion::RunStart,
                Moment::Request => Occasion::TurnStart,
                Moment::Reply => Occasion::TurnEnd,
                Moment::RunEnd => Occasion::RunEnd,
                Moment::Manual => Occasion::Manual,
                Moment::BeforeRollback => Occasion::BeforeRollback,
                Moment::AfterRollback => Occasion::AfterRollback,
            },
            message: note.message,
            session_id: None,
            step_number: None,
            folder: checkpoint.folder.to_string_lossy().into(),
            branch: git.branch,
            head: git.head,
            files: checkpoint.snapshot.files,
            changed_files: None,
            skipped: Unheld::all(&checkpoint.snapshot),
        }
    }
}

impl Unheld {
    pub(super) fn all(snapshot: &Snapshot) -> Vec<Self> {
        let unheld = snapshot.unheld.iter().cloned();
        unheld.map(|(path, why)| Self { path, why: why.to_string() }).collect()
    }
}
