//! Undoes the session's changes since a check last passed, where that is safe.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use wakeline_heal::rollback::Regression;
use wakeline_heal::verify::{Finding, Occasion};
use wakeline_heal::{Action, ActionKind, Outcome};
use wakeline_model::Session;

use super::Verifier;
use super::review::State;
use crate::checkpoints::{Aim, Checkpoints, Choices, Lull, Preview, Rollback};
use crate::heal::Course;
use crate::read::Reader;

const MOST_NAMED: usize = 10;

/// A rollback that was carried out.
pub(super) struct Undone {
    pub(super) note: String,
    pub(super) cause: Finding,
}

impl Verifier {
    pub(super) async fn roll_back(
        &self,
        state: &mut State,
        regression: &Regression,
        occasion: Occasion,
        idle_since: Timestamp,
    ) -> Option<Undone> {
        state.close_action().await;
        let ends_round = !self.talk.lock().is_turn_over;
        let lull = Lull { back_to: regression.passed_at, since: idle_since, ends_round };
        let planned = self
            .plan(lull)
            .await
            .map(|preview| (regression.note(&preview.write, &preview.delete), preview));
        let mut action = Action::new(ActionKind::Rollback, regression.trigger());
        if let Ok((note, Preview { write, delete, .. })) = &planned {
            action = action.with("note", &**note).with("files", write.len() + delete.len());
        }
        let Some(mut undertaking) = self.healer.begin(&self.subject, action).await else {
            state.regressions.count_rollback(false);
            return None;
        };

        let done = match planned {
            Ok((note, preview)) => self.apply(lull, preview).await.map(|done| (note, done)),
            Err(obstacle) => Err(obstacle),
        };
        state.regressions.count_rollback(done.is_ok());
        let (note, done) = match done {
            Ok(done) => done,
            Err(error) => {
                undertaking.end(Outcome::Failed(format!("Not rolled back: {error:#}"))).await;
                return None;
            }
        };
        undertaking.add("safety_checkpoint", done.done.as_ref().map(|it| it.safety_id.as_str()));
        self.run_all(state, occasion).await;
        let cause = regression.finding.clone();
        let (outcome, stands) = self.keep_if_it_helped(state.passes(&cause.check)).await;
        undertaking.end(outcome).await;
        stands.then(|| {
            self.healer.warn(account(&done));
            Undone { note, cause }
        })
    }

    /// If the check still fails, the agent's files were not the cause.
    async fn keep_if_it_helped(&self, passes: bool) -> (Outcome, bool) {
        if passes {
            let passes = "The changes are undone, and the check passes again";
            return (Outcome::Helped(passes.to_owned()), true);
        }
        let folder = self.site.workspace.clone();
        let put_back =
            self.with_rollback(|_| Aim::Undo(folder), |it| it.apply(&it.preview()?.fingerprint));
        let (rest, stands) = match put_back.await {
            Ok(_) => ("so they were put back".to_owned(), false),
            Err(error) => (format!("and they cannot be put back: {error:#}"), true),
        };
        (
            Outcome::DidNotHelp(format!(
                "The check did not pass without the changes either, {rest}"
            )),
            stands,
        )
    }

    async fn plan(&self, lull: Lull) -> Result<Preview> {
        self.ensure_going()?;
        ensure!(Arc::strong_count(&self.calls) == 1, "another thread is waiting for its model");
        if let Some(why) = self.subject.notes.undelivered() {
            bail!("a note has not reached the agent, as {why}");
        }
        self.with_rollback(live(lull), |rollback| beyond_doubt(rollback.preview()?)).await
    }

    async fn apply(&self, lull: Lull, preview: Preview) -> Result<Preview> {
        self.ensure_going()?;
        self.with_rollback(live(lull), move |it| it.apply(&preview.fingerprint)).await
    }

    /// A stop or a pause is a person's brake, and holds for this too.
    fn ensure_going(&self) -> Result<()> {
        ensure!(self.subject.course() == Course::Going, "the run is paused or stopped");
        Ok(())
    }

    async fn with_rollback(
        &self,
        aim: impl FnOnce(Session) -> Aim + Send + 'static,
        work: impl FnOnce(&Rollback<'_>) -> Result<Preview> + Send + 'static,
    ) -> Result<Preview> {
        let (site, settings) = (self.site.clone(), self.healer.settings.clone());
        let worked = tokio::task::spawn_blocking(move || {
            let reader = Reader::open(&site.home, &settings)?;
            ensure!(reader.lagging.is_empty(), "the store is behind");
            let session = reader.session_named(&site.run)?.context("the session is not stored")?;
            let checkpoints = Checkpoints::open(&site.home, &settings)?;
            work(&checkpoints.rollback(&reader, aim(session), Choices::default())?)
        });
        worked.await?
    }
}

fn live(lull: Lull) -> impl FnOnce(Session) -> Aim + Send {
    move |session| Aim::Live { session, lull }
}

fn beyond_doubt(preview: Preview) -> Result<Preview> {
    if let Some(conflict) = preview.conflicts.first() {
        bail!("{}: {}", conflict.path, conflict.why);
    }
    if let Some(unsure) = preview.unsure.first() {
        bail!("{} was changed while {}", unsure.path, unsure.why);
    }
    ensure!(preview.switched_branch.is_none(), "the git branch was switched");
    ensure!(preview.can_apply, "the session has changed nothing since that can be undone");
    Ok(preview)
}

/// For the user, who saw no preview.
fn account(done: &Preview) -> String {
    let paths = Vec::from_iter(done.write.iter().chain(&done.delete).map(String::as_str));
    let named = paths[..paths.len().min(MOST_NAMED)].join(", ");
    let more = if paths.len() > MOST_NAMED { ", …" } else { "" };
    format!("rolled back {named}{more}; `wakeline rollback --undo` takes the last rollback back")
}
