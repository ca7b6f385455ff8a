//! What follows the agent's exit: a verdict, or another start.

use jiff::Timestamp;
use wakeline_heal::ActionKind;
use wakeline_heal::verify::{Finding, Occasion, note_of_restart};

use super::Verifier;
use super::layer::Talk;
use super::review::{News, State};
use crate::heal::Course;

/// How a start of the agent has ended.
#[derive(Clone, Copy)]
pub(crate) enum Parting {
    /// By itself. Only a clean exit says that the work is done, and so can have it undone.
    Done { is_clean: bool, starts: u32, can_repeat: bool },
    /// By a person, so its files stay as they are.
    Interrupted,
    /// By Wakeline, which no check could reverse.
    Halted,
}

#[derive(Default)]
pub(crate) struct Sequel {
    pub(crate) findings: Vec<Finding>,
    pub(crate) is_restart: bool,
    /// Whether its checks pass only because its work was rolled back after it had ended.
    pub(crate) is_undone: bool,
}

impl Verifier {
    pub(crate) async fn after(&self, parting: Parting) -> Sequel {
        let ended_at = Timestamp::now();
        let mut state = self.state.lock().await;
        let mut news = News::default();
        match parting {
            Parting::Halted => {
                state.close_action().await;
                return Sequel::default();
            }
            _ if self.is_checked(&state).await => {}
            Parting::Interrupted | Parting::Done { is_clean: false, .. } => {
                drop(self.run_all(&mut state, Occasion::Done).await)
            }
            Parting::Done { .. } => news = self.review(&mut state, Occasion::Done, ended_at).await,
        }
        state.close_action().await;
        let is_undone = news.undone.is_some();
        let is_restart = self.allows_restart(parting) && self.restart(&mut state, news).await;
        Sequel { findings: state.findings.clone(), is_restart, is_undone }
    }

    async fn is_checked(&self, state: &State) -> bool {
        (state.is_final || self.healer.is_attended) && !self.have_files_changed(state).await
    }

    /// An agent whose stop hook was asked has been told already.
    fn allows_restart(&self, parting: Parting) -> bool {
        matches!(parting, Parting::Done { starts, can_repeat: true, .. } if starts < self.policy.attempts)
            && !self.talk.lock().has_asked_to_stop
            && !matches!(self.subject.course(), Course::Stopped(_))
    }

    /// Work that was undone is not done either, though the checks pass again.
    async fn restart(&self, state: &mut State, news: News) -> bool {
        let mut causes = state.failing();
        let failure = (!causes.is_empty()).then(|| note_of_restart(&causes));
        let (undone, cause) = news.undone.map(|it| (it.note, it.cause)).unzip();
        causes.extend(cause.filter(|_| failure.is_none()));
        let note = Vec::from_iter(undone.into_iter().chain(failure)).join("\n\n");
        if causes.is_empty() || !self.announce(state, ActionKind::Restart, &causes, &note).await {
            return false;
        }
        self.subject.notes.clear();
        self.post(note);
        *self.talk.lock() = Talk::default();
        state.is_final = false;
        true
    }
}
