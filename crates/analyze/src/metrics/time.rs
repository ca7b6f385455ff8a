//! Time by the clock: work that is parallel or nested counts once, and pauses not at all.

use std::ops::AddAssign;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use wakeline_model::{Detail, Step, StepKind, ThreadKind};

use super::histogram::milliseconds;

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Time {
    /// While anything was at work.
    pub active_ms: u64,
    /// While any sub-agent was.
    pub sub_agent_ms: u64,
}

impl Time {
    /// `steps` are in order of start.
    pub(super) fn of<'a>(steps: impl Iterator<Item = &'a Step> + Clone) -> Self {
        let work = steps.filter(|step| is_work(step));
        let is_delegated =
            |step: &&Step| step.thread.as_ref().is_some_and(|it| it.kind == ThreadKind::SubAgent);
        Self { active_ms: covered(work.clone()), sub_agent_ms: covered(work.filter(is_delegated)) }
    }
}

/// An inferred agent is not, as it also spans the pauses between its calls. Nor is a traced
/// process, which may only wait, as the agent's own does.
fn is_work(step: &Step) -> bool {
    matches!(step.kind(), StepKind::Model | StepKind::Tool)
        || (step.kind() == StepKind::Process && step.process().is_none())
        || step.detail == Detail::Plain(StepKind::Agent)
}

fn covered<'a>(steps: impl Iterator<Item = &'a Step>) -> u64 {
    let (mut sum, mut reached) = (SignedDuration::ZERO, Timestamp::MIN);
    for step in steps {
        let start = step.started_at.max(reached);
        reached = step.ended_at.map_or(start, |end| end.max(start));
        sum += reached.duration_since(start);
    }
    milliseconds(sum)
}

impl AddAssign for Time {
    fn add_assign(&mut self, other: Self) {
        self.active_ms = self.active_ms.saturating_add(other.active_ms);
        self.sub_agent_ms = self.sub_agent_ms.saturating_add(other.sub_agent_ms);
    }
}
