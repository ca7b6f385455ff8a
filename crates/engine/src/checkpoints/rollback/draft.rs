//! Works out a rollback's writes from the files as they are now.

use anyhow::{Result, bail};
use wakeline_checkpoint::{Checkpoint, Plan, Restore, Snapshot};

use super::sorting::Sorted;
use super::target::{Purpose, Target, nothing_to_undo};
use super::{Preview, Rollback, session};
use crate::checkpoints::with_advice;

const CANNOT_UNDO: &str =
    "It cannot undo commits, ignored or oversized files, or anything outside the folder.";

pub(super) struct Draft {
    pub(super) now: Snapshot,
    pub(super) plan: Plan,
    pub(super) preview: Preview,
    pub(super) purpose: Purpose,
    /// The rollback before, if that was cut short.
    pub(super) unfinished: Option<Restore>,
}

impl Rollback<'_> {
    /// `last` is the folder's last rollback.
    pub(super) fn draft(&self, last: Option<Restore>) -> Result<Draft> {
        let is_undo = matches!(self.target, Target::Undo(_));
        let last = last.filter(|last| is_undo || !last.is_finished);
        let now = self
            .workspace
            .snapshot_including(&last.as_ref().map(Restore::paths).unwrap_or_default());
        let now = now.map_err(with_advice)?;
        let (plan, sorted) = self.plan(last.as_ref(), &now)?;

        // An undo goes back to the safety checkpoint of what it undoes.
        let safety =
            last.as_ref().map(|last| self.checkpoints.resolve(last.safety.as_str())).transpose()?;
        let back_to = safety.as_ref().or(self.target.checkpoint());
        let mut preview = Preview::new(self.workspace.root(), &plan, sorted)?;
        if let Some((then, now)) =
            back_to.and_then(|it| it.snapshot.git.as_ref()).zip(now.git.as_ref())
        {
            preview.compare_git(then, now);
        }
        let unfinished = last.filter(|last| !last.is_finished);
        preview.notes.extend(self.notes(unfinished.is_some(), !preview.spared.is_empty()));
        preview.can_apply = (!plan.edits.is_empty() || unfinished.is_some())
            && !self.choices.is_stopped_by(&preview);

        let purpose = Purpose { order: self.target.order(), series: self.series(back_to)? };
        Ok(Draft { now, plan, preview, purpose, unfinished })
    }

    fn plan(&self, last: Option<&Restore>, now: &Snapshot) -> Result<(Plan, Sorted)> {
        let Self { workspace, protected, .. } = self;
        let cut_short = last.filter(|last| !last.is_finished).map(Purpose::of).transpose()?;
        let plan = match (&self.target, last, cut_short.map(|purpose| purpose.order)) {
            (target, Some(last), Some(order)) if order == target.order() => {
                Plan::to_finish(workspace, last, now, protected)
            }
            (Target::Undo(_), Some(last), _) => Plan::to_undo(workspace, last, now, protected),
            (Target::Undo(folder), None, _) => bail!(nothing_to_undo(folder)),
            (_, _, Some(order)) => bail!(
                "the last rollback in {} was cut short; finish it with `{order}`, or take it back \
                 with `wakeline rollback --undo`",
                workspace.root().display()
            ),
            (Target::Checkpoint(it), ..) => {
                Plan::for_tree(workspace, now, it.snapshot.tree, protected)
            }
            (Target::Session { history, base, .. }, ..) => {
                return self.plan_session(history, *base, now);
            }
        };
        Ok((plan?, Sorted::default()))
    }

    /// The latest of the session that the checkpoint belongs to, so that its history stays in order.
    fn series(&self, back_to: Option<&Checkpoint>) -> Result<Option<String>> {
        if let Target::Session { history, .. } = &self.target {
            return Ok(history.last().series.clone());
        }
        let history = back_to.map(|it| self.checkpoints.history_around(self.reader, it));
        Ok(history.transpose()?.flatten().and_then(|history| history.last().series.clone()))
    }

    fn notes(&self, follows_unfinished: bool, has_spared: bool) -> Vec<String> {
        let mut notes = Vec::from_iter(
            follows_unfinished.then(|| "The last rollback here was cut short.".to_owned()),
        );
        if let Target::Session { history, step, base } = &self.target {
            let base = history.links[*base].checkpoint.id.as_str();
            let whole = || format!("To undo what is kept here too: wakeline rollback --to {base}");
            notes.extend(
                has_spared.then(whole).into_iter().chain(session::notes(history, step.as_ref())),
            );
        }
        notes.push(CANNOT_UNDO.to_owned());
        notes
    }
}
