//! The plan that undoes one session's changes, and what a user should know of it.

use anyhow::Result;
use wakeline_checkpoint::{Plan, Snapshot};
use wakeline_model::{Step, StepId, StepKind, StepStatus};

use super::Rollback;
use super::moves::only_copies;
use super::sorting::{Found, Sorted, sort};
use crate::checkpoints::History;

impl Rollback<'_> {
    /// Of those since the link at `base`.
    pub(super) fn plan_session(
        &self,
        history: &History,
        base: usize,
        now: &Snapshot,
    ) -> Result<(Plan, Sorted)> {
        let Self { workspace, protected, .. } = self;
        let authorship = self.checkpoints.authorship(self.reader, history)?;
        let mut found = Vec::new();
        for place in base + 1..=history.links.len() {
            let changes = match place < history.links.len() {
                true => history.changes(place)?,
                false => workspace.changes_since(history.last(), now)?,
            };
            for dated in changes {
                let author = authorship.of(history, place, &dated);
                found.push(Found { place, change: dated.change, author });
            }
        }

        let mut sorted = sort(&found, self.choices.include_unsure);
        let mut plan = Plan::for_paths(workspace, now, sorted.wanted.clone(), protected)?;
        let is_sessions = |at| authorship.was_at_work(at);
        sorted.only_copies = only_copies(workspace.root(), &found, (&sorted, &plan), is_sessions);
        if !sorted.only_copies.is_empty() {
            sorted.only_copies.iter().for_each(|path| drop(sorted.wanted.remove(path)));
            plan = Plan::for_paths(workspace, now, sorted.wanted.clone(), protected)?;
        }
        Ok((plan, sorted))
    }
}

/// `step` is the last whose changes stay.
pub(super) fn notes(history: &History, step: Option<&StepId>) -> Vec<String> {
    let step = history.steps.iter().find(|it| Some(&it.id) == step);
    let round = step.map(|step| history.ran_together(step)).unwrap_or_default();
    let number_of = |is_it: &dyn Fn(&Step) -> bool| Some(history.steps.iter().position(is_it)? + 1);
    let failed = number_of(&|it| it.is_change_of_files() && it.status == StepStatus::Error);
    let unwatched = number_of(&|it| it.kind() == StepKind::Tool && !history.covers(it.started_at));
    let notes = [
        (round.first().zip(round.last()))
            .map(|(first, last)| format!("The tools of steps {first} to {last} ran together, and all stay.")),
        failed.map(|step| {
            format!("A checkpoint failed at step {step}, so an edit of yours from about then may be taken for the agent's.")
        }),
        unwatched.map(|step| format!("The run of step {step} has no checkpoints, and is not undone.")),
        history.is_running().then(|| "The session still runs, and its agent is not told of this.".to_owned()),
        Some("An edit that someone else made during a tool call cannot be told from the agent's.".to_owned()),
    ];
    notes.into_iter().flatten().collect()
}
