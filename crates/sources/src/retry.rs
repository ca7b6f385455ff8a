//! What `exec` and the MCP relays share, to try a tool again.

use std::time::{Duration, Instant};

use wakeline_engine::{action_step, chance};
use wakeline_heal::retry::{self, Failure, Streak, ToolPolicy, Verdict};
use wakeline_heal::{Mode, Outcome};
use wakeline_model::Report;

/// The tries of one call. Each after the first is a `heal` step.
pub(crate) struct Tries {
    pub(crate) policy: ToolPolicy,
    tool: String,
    mode: Mode,
    streak: Streak,
    number: u32,
    open: Option<Report>,
    record: Box<dyn Fn(Report) + Send + Sync>,
}

impl Tries {
    pub(crate) fn new(
        tool: String,
        policy: ToolPolicy,
        mode: Mode,
        record: impl Fn(Report) + Send + Sync + 'static,
    ) -> Self {
        let (streak, record) = (Streak::default(), Box::new(record));
        Self { policy, tool, mode, streak, number: 1, open: None, record }
    }

    pub(crate) fn worked(&mut self) {
        self.end(retry::outcome(self.number, None));
    }

    /// How long to wait for the next try, if there is to be one.
    pub(crate) fn failed(&mut self, failure: Failure, cause: &str) -> Option<Duration> {
        self.end(retry::outcome(self.number, Some(cause)));
        let verdict = self.streak.after(failure, &self.policy.backoff, Instant::now(), chance());
        let Verdict::Wait(wait) = verdict else { return None };
        self.number += 1;
        let action = retry::action(&self.tool, cause, self.number, wait).with("tool", &*self.tool);
        let step = action_step::begun(action, self.mode);
        (self.record)(step.clone());
        self.open = (self.mode != Mode::DryRun).then_some(step);
        self.open.as_ref().map(|_| wait)
    }

    /// The try that was decided on cannot be made.
    pub(crate) fn abandon(&mut self, why: &str) {
        self.end(Outcome::Failed(format!("Not tried again, as {why}")));
    }

    fn end(&mut self, outcome: Outcome) {
        if let Some(mut step) = self.open.take() {
            action_step::conclude(&mut step, outcome);
            (self.record)(step);
        }
    }
}

impl Drop for Tries {
    fn drop(&mut self) {
        self.end(Outcome::Done("Called off, as the call was cancelled".to_owned()));
    }
}
