//! What a rollback needs of a session that still runs.

use anyhow::{Result, ensure};
use jiff::Timestamp;
use wakeline_model::{SessionStatus, Step, StepId, StepStatus, ThreadKind};

use crate::checkpoints::History;
use crate::checkpoints::authorship::neighbours;
use crate::read::Reader;

/// A time in which the run keeps its agent waiting.
#[derive(Debug, Clone, Copy)]
pub struct Lull {
    /// The files go back to the checkpoint that was the latest then.
    pub(crate) back_to: Timestamp,
    pub(crate) since: Timestamp,
    /// Whether it began with the end of a round of the main thread's tools. The ledger has not heard of that yet.
    pub(crate) ends_round: bool,
}

impl Lull {
    /// Fails unless nothing else may be at work in the folder.
    pub(super) fn settle(self, history: &mut History, reader: &Reader) -> Result<()> {
        let mut others = neighbours(reader, history)?.into_iter();
        let is_shared = others.any(|other| other.verdict == Some(SessionStatus::Running));
        ensure!(!is_shared, "another run shares the folder");
        let is_gap = |step: &Step| step.is_change_of_files() && step.status == StepStatus::Error;
        ensure!(!history.latest_steps().any(is_gap), "a checkpoint has failed");

        let open = Vec::from_iter(history.latest_steps().filter(|step| is_open(history, step)));
        let own = open.last().filter(|tool| self.ends_round && is_in(ThreadKind::Main, tool));
        let own = own.and_then(|tool| caller(tool));
        ensure!(open.iter().all(|tool| caller(tool) == own), "another thread has a tool open");
        own.cloned().into_iter().for_each(|caller| history.close_round(&caller, self.since));
        Ok(())
    }
}

fn is_open(history: &History, step: &Step) -> bool {
    step.ended_at.is_none()
        && !is_in(ThreadKind::Side, step)
        && history.round_of(step).is_some_and(|round| round.closed_at.is_none())
}

fn is_in(kind: ThreadKind, step: &Step) -> bool {
    step.thread.as_ref().is_some_and(|thread| thread.kind == kind)
}

fn caller(tool: &Step) -> Option<&StepId> {
    tool.tool_use()?.caller.as_ref()
}
