//! Takes files back: first as a preview, and then exactly as previewed.

mod draft;
mod live;
mod moves;
mod preview;
mod session;
mod sorting;
mod target;

use std::path::Path;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use serde::Deserialize;
use utoipa::ToSchema;
use wakeline_checkpoint::{Checkpoint, DatedChange, Plan, Protected, RelPath, Restore, Workspace};
use wakeline_model::{Labels, NameOrigin, Observation, Report, Source, Step};

use self::draft::Draft;
pub use self::live::Lull;
use self::preview::Done;
pub use self::preview::Preview;
pub use self::target::Aim;
use self::target::{Order, Purpose, Target};
use super::{Checkpoints, Moment, Note, step};
use crate::Intake;
use crate::config::Settings;
use crate::deeds::{Deed, DeedKind};
use crate::read::Reader;

pub struct Rollback<'a> {
    /// With the settings of the folder, which need not be the current one.
    checkpoints: Checkpoints,
    reader: &'a Reader,
    workspace: Workspace,
    target: Target,
    choices: Choices,
    protected: Protected,
}

#[derive(Debug, Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(default)]
pub struct Choices {
    /// Also undo changes that may not be the session's.
    pub include_unsure: bool,
    /// Leave the files in conflict as they are, and undo the rest.
    pub skip_conflicts: bool,
    /// Go ahead though the branch was switched.
    pub any_branch: bool,
}

#[derive(Debug, thiserror::Error)]
#[error("files have changed since the preview, so nothing was touched; look at it again")]
pub struct Outdated;

impl Checkpoints {
    /// Changes nothing yet.
    pub fn rollback<'a>(
        &self,
        reader: &'a Reader,
        aim: Aim,
        choices: Choices,
    ) -> Result<Rollback<'a>> {
        let target = Target::of(aim, self, reader)?;
        let folder = target.folder();
        ensure!(
            folder.is_dir(),
            "{} is gone; make it again, and then fill it with `wakeline rollback --to CHECKPOINT`",
            folder.display()
        );
        let checkpoints = Self::open(&self.home, &Settings::load(&self.home, folder)?)?;
        let workspace = checkpoints.workspace(folder)?;
        let mut patterns = checkpoints.settings.protected();
        if let Some(checkpoint) = target.checkpoint() {
            workspace.hold(checkpoint)?;
            let series = checkpoint.series.as_deref().map(|series| self.vault.series(series));
            let first = series.transpose()?.and_then(|series| series.into_iter().next());
            patterns.extend(Note::of(first.as_ref().unwrap_or(checkpoint))?.protect);
        }
        let protected =
            Protected::new(&Vec::from_iter(patterns.iter().map(|it| anchored(it, folder))))?;
        Ok(Rollback { checkpoints, reader, workspace, target, choices, protected })
    }
}

impl Choices {
    pub fn is_stopped_by(self, preview: &Preview) -> bool {
        (!preview.conflicts.is_empty() && !self.skip_conflicts)
            || (preview.switched_branch.is_some() && !self.any_branch)
    }
}

impl Rollback<'_> {
    pub fn preview(&self) -> Result<Preview> {
        let restorer = self.workspace.lock_for_restore()?;
        Ok(self.draft(restorer.last()?)?.preview)
    }

    /// Fails with [`Outdated`] unless it would still do what the preview with this fingerprint said.
    pub fn apply(&self, fingerprint: &str) -> Result<Preview> {
        let restorer = self.workspace.lock_for_restore()?;
        let Draft { now, plan, preview, purpose, unfinished } = self.draft(restorer.last()?)?;
        ensure!(preview.can_apply && preview.fingerprint == fingerprint, Outdated);

        let restored = unfinished.as_ref().map(Restore::paths).unwrap_or_default();
        let note = note(Moment::BeforeRollback, now.started_at, restored);
        let safety = self.workspace.keep(&now, purpose.series.as_deref(), &note)?;
        let to_finish =
            unfinished.filter(|it| Purpose::of(it).is_ok_and(|it| it.order == purpose.order));
        let outcome = match &to_finish {
            Some(restore) => restorer.finish(restore, &plan),
            None => restorer.apply(&plan, &safety, &purpose),
        };
        if let Err(error) = outcome {
            ensure!(
                restorer.last()?.is_none_or(|last| last.is_finished),
                "{error}. The rollback was cut short; finish it with `{}`, or take it back with \
                 `wakeline rollback --undo`",
                purpose.order
            );
            return Err(error.into());
        }
        let problem = self.record(&safety, plan).err().map(|error| format!("{error:#}"));
        let safety_id = to_finish.map_or(safety.id, |restore| restore.safety).as_str().to_owned();
        Ok(Preview { done: Some(Done { safety_id, problem }), ..preview })
    }

    /// The same on a person's order, which `audit` shows.
    pub fn apply_by_hand(&self, fingerprint: &str) -> Result<Preview> {
        let mut preview = self.apply(fingerprint)?;
        let (session, what) = match self.target.order() {
            Order::Session { id, step: None } => (Some(id), "the session".to_owned()),
            Order::Session { id, step: Some(step) } => (Some(id), format!("to step {step}")),
            Order::Checkpoint(id) => (None, format!("to checkpoint {id}")),
            Order::Undo => (None, "the last rollback".to_owned()),
        };
        let (written, deleted) = (preview.write.len(), preview.delete.len());
        let subject = format!("{what}: {written} written, {deleted} deleted");
        let noted = Deed::own_up(&self.checkpoints.home, DeedKind::Rollback, session, subject);
        if let (Err(error), Some(done)) = (noted, &mut preview.done) {
            done.problem.get_or_insert(format!("{error:#}"));
        }
        Ok(preview)
    }

    /// In the history of the session, and as a step of it.
    fn record(&self, safety: &Checkpoint, plan: Plan) -> Result<()> {
        let Some(run) = safety.series.as_deref() else { return Ok(()) };
        let snapshot = self.workspace.snapshot()?;
        let restored = plan.edits.iter().map(|edit| edit.path.clone()).collect();
        let note = note(Moment::AfterRollback, snapshot.started_at, restored);
        let after = self.workspace.keep(&snapshot, Some(run), &note)?;

        let edits =
            Vec::from_iter(plan.edits.into_iter().map(|change| DatedChange { change, at: None }));
        let Some(step) = step::of_changes(Step::ROLLBACK, &after, note.at, &edits) else {
            return Ok(());
        };
        let report = Report {
            channel: Observation::AFTERWARDS.to_owned(),
            details: step.details,
            ..Report::new(Source::Run, step.key, step.summary).named(NameOrigin::Run, run)
        };
        let Checkpoints { home, settings, .. } = &self.checkpoints;
        Intake::open(home, settings, Labels::default())?.take(vec![report]).map(drop)
    }
}

fn note(moment: Moment, at: Timestamp, mut restored: Vec<RelPath>) -> Note {
    restored.sort();
    Note { restored, ..Note::at(moment, at) }
}

/// People write a path as they would in a shell, which as a pattern would match nothing.
fn anchored(pattern: &str, folder: &Path) -> String {
    let folder = format!("{}/", folder.display());
    let within = pattern.strip_prefix("./").or_else(|| pattern.strip_prefix(&folder));
    within.map_or_else(|| pattern.to_owned(), |path| format!("/{path}"))
}
