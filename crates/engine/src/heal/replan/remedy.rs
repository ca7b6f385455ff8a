//! What precedes one request: a decision, and if it is stuck a review, and a note or a hand-over.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use http::request::Parts;
use wakeline_heal::replan::{Case, Decision, Remedy, Review, Reviewer, Verdict};
use wakeline_heal::{Action, ActionKind, Mode, Outcome, clause};

use super::conversation::Conversation;
use super::program;
use crate::checkpoints::{Bell, Moment};
use crate::heal::{Call, Healer, Undertaking};
use crate::layers::Note;

/// For the snapshot that says whether the last tools changed any file.
const SNAPSHOT_PATIENCE: Duration = Duration::from_secs(3);

pub(super) struct Intervention {
    pub(super) healer: Arc<Healer>,
    pub(super) reviewer: Option<Reviewer>,
    pub(super) call: Arc<Call>,
    pub(super) conversation: Arc<Conversation>,
    pub(super) head: Parts,
}

impl Intervention {
    pub(super) async fn carry_out(self) -> Result<()> {
        let mut last = self.conversation.undertaking.lock().await;
        let Decision { outcome, remedy } = self.decide().await;
        if let Some((undertaking, outcome)) = last.as_mut().zip(outcome) {
            undertaking.end(outcome).await;
        }
        match remedy {
            None => {}
            Some(Remedy::HandOver(why)) => self.healer.hand_over(&self.call.subject, why).await,
            Some(Remedy::Replan(mut case)) => {
                let redactor = self.healer.redactor().await?;
                case.redact(|text| redactor.with(&[]).in_place(text));
                *last = self.replan(&case).await;
            }
        }
        Ok(())
    }

    /// A change of files can only clear a suspicion, so no other call waits to hear of one.
    async fn decide(&self) -> Decision {
        let Self { call, conversation, .. } = self;
        let is_troubled = conversation.replanner.lock().is_troubled();
        let bell = call.subject.memory::<Option<Bell>>().lock().clone();
        if let Some(bell) = bell.filter(|_| is_troubled) {
            let _ = tokio::time::timeout(SNAPSHOT_PATIENCE, bell.ring(Moment::Request)).await;
            conversation.see_files(bell.changes.all());
        }
        conversation.replanner.lock().decide()
    }

    /// Returns the undertaking if a note is on its way, and so may help.
    async fn replan(&self, case: &Case) -> Option<Undertaking> {
        let subject = &self.call.subject;
        let mut undertaking = self.healer.begin(subject, self.action(case)).await?;
        let review = tokio::select! {
            biased;
            () = subject.stopped() => {
                undertaking.end(Outcome::called_off()).await;
                return None;
            }
            review = self.review(case, &mut undertaking) => review,
        };
        match review {
            Some(Review { verdict: Verdict::Continue, .. }) => {
                self.conversation.replanner.lock().excuse();
                undertaking.end(Outcome::Done("The reviewer lets it go on".to_owned())).await;
                None
            }
            Some(Review { verdict: Verdict::GiveUp, advice }) => {
                undertaking.end(Outcome::Done("The reviewer gives up".to_owned())).await;
                let advice = advice.map(|it| format!(": {}", clause(&it))).unwrap_or_default();
                let why = format!("{}, and the reviewer gives up{advice}", case.trouble.finding);
                self.healer.hand_over(subject, why).await;
                None
            }
            review => {
                let note = case.note(review.and_then(|it| it.advice).as_deref());
                self.tell(note, undertaking).await
            }
        }
    }

    /// A dry run asks no reviewer, and shows what the agent would be told without one.
    fn action(&self, case: &Case) -> Action {
        let action = Action::new(ActionKind::Replan, &case.trouble.finding)
            .with("trigger", case.trouble.trigger.to_string())
            .with("replan", case.number);
        let is_known = self.reviewer.is_none() || self.healer.mode == Mode::DryRun;
        if is_known { action.with("note", case.note(None)) } else { action }
    }

    /// `None` with no reviewer, or one that fails.
    async fn review(&self, case: &Case, undertaking: &mut Undertaking) -> Option<Review> {
        let review = self.ask(self.reviewer.as_ref()?, &case.summary().to_string()).await;
        match &review {
            Ok(review) => undertaking.add("verdict", review.verdict.to_string()),
            Err(error) => undertaking.add("reviewer_error", format!("{error:#}")),
        }
        review.ok()
    }

    async fn ask(&self, reviewer: &Reviewer, summary: &str) -> Result<Review> {
        let Self { healer, call, .. } = self;
        let answer = match reviewer {
            Reviewer::Model(model) => {
                healer.ask(&call.subject, model, Review::BRIEF, summary).await
            }
            Reviewer::Program(it) => {
                program::ask(it, healer.settings.reviewer_folder(), summary).await
            }
        };
        Review::read(&answer?).context("its answer holds no verdict")
    }

    async fn tell(&self, note: String, mut undertaking: Undertaking) -> Option<Undertaking> {
        let Call { api, subject, body, .. } = &*self.call;
        undertaking.add("note", note.as_str());
        let pinned = subject.notes.pin(Note::of_action(note), *api, &self.head, body);
        let outcome = match &pinned {
            Ok(()) => Outcome::Done("The note goes with the agent's call".to_owned()),
            Err(error) => Outcome::Failed(format!("The note is not added: {error}")),
        };
        undertaking.end(outcome).await;
        pinned.is_ok().then_some(undertaking)
    }
}
