//! Undoes the session's changes since a check last passed, where that is safe.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use wakeline_heal::rollback::Regression;
use wakeline_heal::verify::{Finding, Occasion};
use wakeline_heal::{Action, ActionKind, Outcome};

use super::Verifier;
use super::review::State;
use crate::checkpoints::{Aim, Checkpoints, Choices, Lull, Preview, Rollback};
use crate::read::Reader;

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
            Ok((note, preview)) => self.apply(lull, preview).await.map(|safety| (note, safety)),
            Err(obstacle) => Err(obstacle),
        };
        state.regressions.count_rollback(done.is_ok());
        let (outcome, undone) = match done {
            Ok((note, safety)) => {
                undertaking.add("safety_checkpoint", safety);
                self.run_all(state, occasion).await;
                let cause = regression.finding.clone();
                (outcome(state.passes(&cause.check)), Some(Undone { note, cause }))
            }
            Err(error) => (Outcome::Failed(format!("Not rolled back: {error:#}")), None),
        };
        undertaking.end(outcome).await;
        undone
    }

    async fn plan(&self, lull: Lull) -> Result<Preview> {
        ensure!(Arc::strong_count(&self.calls) == 1, "another thread is waiting for its model");
        if let Some(why) = self.subject.notes.undelivered() {
            bail!("a note has not reached the agent, as {why}");
        }
        self.with_rollback(lull, |rollback| beyond_doubt(rollback.preview()?)).await
    }

    /// Returns the checkpoint of the files as they were before.
    async fn apply(&self, lull: Lull, preview: Preview) -> Result<Option<String>> {
        let applied = self.with_rollback(lull, move |it| it.apply(&preview.fingerprint)).await?;
        Ok(applied.done.map(|done| done.safety))
    }

    async fn with_rollback(
        &self,
        lull: Lull,
        work: impl FnOnce(&Rollback<'_>) -> Result<Preview> + Send + 'static,
    ) -> Result<Preview> {
        let (site, settings) = (self.site.clone(), self.healer.settings.clone());
        let worked = tokio::task::spawn_blocking(move || {
            let reader = Reader::open(&site.home, &settings)?;
            ensure!(reader.lagging.is_empty(), "the store is behind");
            let session = reader.session_named(&site.run)?.context("the session is not stored")?;
            let checkpoints = Checkpoints::open(&site.home, &settings)?;
            work(&checkpoints.rollback(&reader, Aim::Live { session, lull }, Choices::default())?)
        });
        worked.await?
    }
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

fn outcome(passes: bool) -> Outcome {
    match passes {
        true => Outcome::Helped("The changes are undone, and the check passes again".to_owned()),
        false => {
            Outcome::DidNotHelp("The changes are undone, but the check still fails".to_owned())
        }
    }
}
