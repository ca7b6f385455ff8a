//! When a step may go. A span cannot be corrected, so it waits until little more can be learnt.

use jiff::{SignedDuration, Timestamp};
use wakeline_decode::otlp::encode::Place;
use wakeline_model::{Detail, Session, SessionStatus, Step, StepStatus};

use crate::read::SpanTrace;

/// Time for the other sources of a step to tell of it.
pub(super) const SETTLING: SignedDuration = SignedDuration::from_secs(5);
/// A run may wait for its user overnight.
const LONGEST_PAUSE_OF_A_RUN: SignedDuration = SignedDuration::from_hours(24);

pub(super) struct Moment<'a> {
    pub(super) session: &'a Session,
    pub(super) now: Timestamp,
    /// Nothing has come for the session lately. Its own times do not say so: they may be years old.
    pub(super) is_quiet: bool,
    /// No later chance is in sight.
    pub(super) is_closing: bool,
}

impl Moment<'_> {
    /// The steps that may go, and whether any others remain.
    pub(super) fn ready(&self, traces: Vec<SpanTrace>) -> (Vec<(Step, Place)>, bool) {
        let (mut ready, mut has_more) = (Vec::new(), false);
        let last = traces.len().saturating_sub(1);
        for (index, trace) in traces.into_iter().enumerate() {
            // A task does not wait for a server that it has started.
            let mut own = trace.iter().filter(|(step, _)| step.process().is_none());
            let is_unfinished = own.any(|(step, _)| self.is_unfinished(step));
            let is_done = !is_unfinished && (index < last || self.has_paused());
            for (step, place) in trace {
                let may_go = if is_envelope(&step) { is_done } else { !self.is_unfinished(&step) };
                if may_go || self.is_over() {
                    ready.push((step, place));
                } else {
                    has_more = true;
                }
            }
        }
        (ready, has_more)
    }

    fn is_unfinished(&self, step: &Step) -> bool {
        let is_fresh = |end| !self.is_quiet && self.now.duration_since(end) < SETTLING;
        let is_open = step.status == StepStatus::Unanswered && !step.is_incomplete();
        is_open || step.ended_at.is_some_and(is_fresh)
    }

    fn has_paused(&self) -> bool {
        let is_another_run = self.session.verdict == Some(SessionStatus::Running);
        (self.is_closing && !is_another_run) || self.is_silent_for(Session::IDLE_AFTER)
    }

    fn is_over(&self) -> bool {
        match self.session.verdict {
            Some(SessionStatus::Running) => self.is_silent_for(LONGEST_PAUSE_OF_A_RUN),
            Some(_) => self.is_quiet,
            None => self.is_silent_for(Session::ENDED_AFTER),
        }
    }

    fn is_silent_for(&self, time: SignedDuration) -> bool {
        self.is_quiet && self.now.duration_since(self.session.last_seen_at) >= time
    }
}

/// It lasts as long as the steps in it, of which more may come.
fn is_envelope(step: &Step) -> bool {
    step.status != StepStatus::Unanswered
        && (step.sources.is_empty() || step.detail == Detail::InferredAgent)
}
