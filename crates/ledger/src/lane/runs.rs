//! What the agent's process says of its session. A resumed session has several runs.

use jiff::Timestamp;
use wakeline_model::{Crash, Exit, Observation, SessionStatus, Step, StepId, StepStatus};

/// How a shell reports a child that SIGILL, SIGABRT, SIGBUS, SIGFPE, SIGKILL or SIGSEGV killed.
const KILLED_CHILD_CODES: [i32; 6] = [132, 134, 135, 136, 137, 139];

#[derive(Default)]
pub(super) struct Runs {
    open: u32,
    last_exit: Option<(Exit, SessionStatus)>,
    last_step: Option<StepId>,
    /// Whether the last step still waited for a reply or a tool's result.
    is_mid_step: bool,
    pub(super) crashes: Vec<Crash>,
    /// When the process ended as it was asked to.
    pub(super) stops: Vec<Timestamp>,
}

impl Runs {
    pub(super) fn start(&mut self) {
        self.open += 1;
        self.forget_last();
    }

    /// Another process has taken the session up.
    pub(super) fn forget_last(&mut self) {
        (self.last_exit, self.last_step, self.is_mid_step) = (None, None, false);
    }

    pub(super) fn progress(&mut self, call: &Step, first_tool: Option<&Step>) {
        self.last_step = Some(first_tool.unwrap_or(call).id.clone());
        self.is_mid_step = first_tool.is_some() || call.status == StepStatus::Cancelled;
    }

    pub(super) fn end(&mut self, observation: &Observation, exit: Exit) {
        // A source may say in which step it happened.
        let told_step = observation.placement.parent.as_ref();
        let is_mid_step = self.is_mid_step || told_step.is_some();
        let status = match exit {
            Exit::Code(0) => SessionStatus::Succeeded,
            Exit::Code(code) if is_mid_step || KILLED_CHILD_CODES.contains(&code) => {
                SessionStatus::Crashed
            }
            Exit::Code(_) => SessionStatus::Failed,
            Exit::Signal(_) | Exit::OutOfMemory => SessionStatus::Crashed,
            Exit::Stopped(_) => SessionStatus::Stopped,
            Exit::Unseen => SessionStatus::Ended,
        };
        self.open = self.open.saturating_sub(1);
        self.last_exit = Some((exit, status));
        let crash = (status == SessionStatus::Crashed).then(|| Crash {
            id: observation.step_id(),
            at: observation.observed_at,
            exit,
            step: told_step.or(self.last_step.as_ref()).cloned(),
        });
        self.crashes.extend(crash);
        self.stops.extend(matches!(exit, Exit::Stopped(_)).then_some(observation.observed_at));
    }

    pub(super) fn verdict(&self) -> Option<SessionStatus> {
        if self.open > 0 {
            return Some(SessionStatus::Running);
        }
        self.last_exit.map(|(_, status)| status)
    }

    pub(super) fn exit_code(&self) -> Option<i32> {
        self.last_exit.filter(|_| self.open == 0)?.0.code()
    }
}
