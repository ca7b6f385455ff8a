//! Answers the agent's hooks.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use wakeline_heal::ActionKind;
use wakeline_heal::verify::{Occasion, note_of_refusal};

use super::Verifier;
use super::review::State;
use crate::heal::{Course, Healer};

/// By the names that agents give them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
pub enum HookEvent {
    SessionStart,
    Stop,
}

impl Healer {
    /// Why the agent may not stop, if it may not.
    pub(in crate::heal) async fn hook(&self, event: HookEvent) -> Option<String> {
        let verifier = self.verifier()?;
        verifier.talk.lock().has_live_hooks = true;
        match event {
            HookEvent::SessionStart => None,
            HookEvent::Stop => verifier.before_stop().await,
        }
    }
}

impl Verifier {
    pub(crate) fn has_live_hooks(&self) -> bool {
        self.talk.lock().has_live_hooks
    }

    async fn before_stop(&self) -> Option<String> {
        let asked_at = Timestamp::now();
        self.talk.lock().has_asked_to_stop = true;
        let mut state = self.state.lock().await;
        let refusal = self.refusal(&mut state, asked_at).await;
        if refusal.is_some() {
            state.refusals += 1;
        } else if self.healer.is_attended {
            state.refusals = 0;
        }
        refusal
    }

    async fn refusal(&self, state: &mut State, asked_at: Timestamp) -> Option<String> {
        let is_idle_turn = self.healer.is_attended
            && state.regressions.overdue(true).is_none()
            && !self.have_files_changed(state).await;
        if is_idle_turn || matches!(self.subject.course(), Course::Stopped(_)) {
            return None;
        }
        let news = self.review(state, Occasion::Done, asked_at).await;
        if state.refusals >= self.policy.refusals && news.undone.is_none() {
            // Only a person's next prompt can still bring a call to carry a note.
            if self.healer.is_attended {
                self.tell_by_note(state, Occasion::Done, news).await;
            }
            return None;
        }
        let mut notes = Vec::from_iter(news.undone.map(|undone| undone.note));
        let failing = state.failing();
        let note = note_of_refusal(&failing);
        if !failing.is_empty() && self.announce(state, ActionKind::Note, &failing, &note).await {
            notes.push(note);
        }
        (!notes.is_empty()).then(|| notes.join("\n\n"))
    }
}
