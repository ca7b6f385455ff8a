//! A proxy's stop of a session. It lasts only as long as that proxy, so a later call lifts it.

use jiff::Timestamp;
use wakeline_model::{Event, Observation, SessionStatus, Source};

#[derive(Default)]
pub(crate) struct Halt {
    stopped_at: Option<Timestamp>,
    last_called_at: Option<Timestamp>,
}

impl Halt {
    pub(crate) fn see(&mut self, observation: &Observation) {
        let latest = match (&observation.event, observation.source) {
            (Event::ModelCall(_), Source::Proxy) => &mut self.last_called_at,
            (Event::Note(note), Source::Run) if note.verdict == Some(SessionStatus::Stopped) => {
                &mut self.stopped_at
            }
            _ => return,
        };
        *latest = (*latest).max(Some(observation.started_at()));
    }

    pub(crate) fn is_outdated(&self, verdict: SessionStatus) -> bool {
        let is_lifted = self.stopped_at.is_some_and(|at| Some(at) < self.last_called_at);
        verdict == SessionStatus::Stopped && is_lifted
    }
}
