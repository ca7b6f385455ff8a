//! What one step changed.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;
use wakeline_checkpoint::{Change, RelPath};
use wakeline_model::{Session, Step, StepKind};

use super::{Author, Checkpoints, Comparison, FileChange, History};
use crate::read::Reader;
use crate::record::redactor;

const MOST_FILES: usize = 500;

#[derive(Debug, Default, Serialize, ToSchema)]
pub struct StepFiles {
    /// The workspace after the step. Null if the session has no checkpoints.
    pub checkpoint: Option<Position>,
    /// The numbers of the tools that ran together with it, whose changes cannot be told apart.
    pub round: Vec<usize>,
    pub total: usize,
    /// The first 500.
    pub files: Vec<FileChange>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Position {
    pub id: String,
    pub at: Timestamp,
    pub folder: String,
    pub branch: Option<String>,
    pub head: Option<String>,
}

impl Checkpoints {
    /// `None` if the step changed no file. Diffs are redacted, as the rest of a step is.
    pub fn files_with_diffs(
        &self,
        reader: &Reader,
        session: Session,
        step: &str,
    ) -> Result<Option<StepFiles>> {
        let Some(history) = self.history_if_any(reader, session)? else { return Ok(None) };
        let changed = self.changed_by(reader, &history, step)?;
        if changed.changes.is_empty() {
            return Ok(None);
        }
        let mut files =
            StepFiles::new(&history, step, changed.files().len(), changed.files_with_diffs())?;
        let redactor = redactor(&self.home, &self.settings)?;
        for diff in files.files.iter_mut().filter_map(|file| file.diff.as_mut()) {
            redactor.with(&[]).in_place(&mut diff.text);
        }
        Ok(Some(files))
    }

    /// For a tool, what its round changed; for a model call, what its tools did.
    pub(crate) fn changed_by(
        &self,
        reader: &Reader,
        history: &History,
        step: &str,
    ) -> Result<Comparison> {
        let (step, authorship) = (history.step(step)?, self.authorship(reader, history)?);
        let mut merged = BTreeMap::<RelPath, (Change, Option<Author>)>::new();
        for place in links_during(history, step).into_iter().flatten() {
            for dated in history.changes(place)? {
                let author = authorship.of(history, place, &dated);
                if step.is_change_of_files()
                    || matches!(author, Author::Session | Author::Unsure(_))
                {
                    let Change { path, before, after } = dated.change;
                    let before = merged.remove(&path).map_or(before, |(first, _)| first.before);
                    merged.insert(path.clone(), (Change { path, before, after }, Some(author)));
                }
            }
        }
        merged.retain(|_, (change, _)| change.before != change.after && change.is_visible());
        Ok(Comparison { vault: self.vault.clone(), changes: merged.into_values().collect() })
    }
}

impl StepFiles {
    /// `files` are all of the step's.
    pub(crate) fn new(
        history: &History,
        step: &str,
        total: usize,
        files: impl Iterator<Item = Result<FileChange>>,
    ) -> Result<Self> {
        let step = history.step(step)?;
        let link = &history.links[history.link_after(step)];
        let git = link.checkpoint.snapshot.git.clone().unwrap_or_default();
        let checkpoint = Some(Position {
            id: link.checkpoint.id.as_str().to_owned(),
            at: link.note.at,
            folder: history.folder().to_string_lossy().into(),
            branch: git.branch,
            head: git.head,
        });
        let files = files.take(MOST_FILES).collect::<Result<_>>()?;
        Ok(Self { checkpoint, round: history.ran_together(step), total, files })
    }
}

fn links_during(history: &History, step: &Step) -> Option<RangeInclusive<usize>> {
    let asked_for =
        |tool: &&Step| tool.tool_use().is_some_and(|it| it.caller == Some(step.id.clone()));
    match step.kind() {
        _ if step.is_change_of_files() => history.own_link(step).map(|own| own..=own),
        // No checkpoint falls between the processes of one tool.
        _ if step.process().is_some() => None,
        StepKind::Model => links_during(history, history.steps.iter().find(asked_for)?),
        StepKind::Tool | StepKind::Process | StepKind::Agent => {
            let start = history.round_of(step).map_or(step.started_at, |round| round.asked_at);
            Some(history.link_at(start) + 1..=history.link_after(step))
        }
        _ => None,
    }
}
