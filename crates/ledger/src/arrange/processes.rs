//! Puts what the kernel saw under the tool calls that caused it.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};
use std::ops::Range;

use jiff::Timestamp;
use wakeline_model::{Deed, Step, StepId, StepKind, StepStatus, ThreadKind};

use super::{Walk, top_down};

/// The time in which a tool may have started a process.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Opening {
    claim: Claim,
    until: Timestamp,
    from: Timestamp,
}

/// Of several tools that are open, the greatest is taken for the cause.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Claim {
    /// A tool that runs a sub-agent does little else.
    works_itself: bool,
    depth: usize,
    is_timed: bool,
    opened_at: Timestamp,
    tool: Reverse<usize>,
}

/// `steps` are in order of start. One whose source has told its parent keeps that.
pub(super) fn place(steps: &mut [Step]) {
    let is_loose = |step: &Step| step.parent_id.is_none() && step.process_parent().is_some();
    let mut loose = Vec::from_iter((0..steps.len()).filter(|index| is_loose(&steps[*index])));
    if loose.is_empty() {
        return;
    }
    link_to_processes(steps, &loose);
    // The agent connects for its next model call while the tool before it still seems open.
    loose.retain(|index| steps[*index].process().is_some_and(|it| it.deed != Deed::Connect));
    let walk = top_down(steps);
    let causes = open_tools(steps, &loose, openings(steps, &walk));
    let mut is_of_tool = vec![false; steps.len()];
    for (index, parent) in walk {
        let is_under_tool = parent.is_some_and(|parent| is_of_tool[parent]);
        let cause = causes.get(&index).filter(|_| !is_under_tool);
        if let Some(&tool) = cause {
            steps[index].parent_id = Some(steps[tool].id.clone());
        }
        is_of_tool[index] = is_under_tool || cause.is_some() || steps[index].tool_use().is_some();
    }
}

/// The agent's own process stands in for one that was never received.
fn link_to_processes(steps: &mut [Step], loose: &[usize]) {
    let present: HashSet<&StepId> = steps.iter().map(|step| &step.id).collect();
    let agents = Vec::from_iter(steps.iter().filter(|step| step.is_agents_process()));
    let parent_of = |step: &Step| {
        let begun = agents.partition_point(|agent| agent.started_at <= step.started_at);
        let agent = agents.get(begun.saturating_sub(1)).map(|agent| &agent.id);
        step.process_parent().filter(|id| present.contains(id)).or(agent).cloned()
    };
    let parents = Vec::from_iter(loose.iter().map(|index| parent_of(&steps[*index])));
    for (index, parent) in loose.iter().zip(parents) {
        steps[*index].parent_id = parent;
    }
}

/// For each of the steps `wanted`, the tool that was open when it began.
fn open_tools(steps: &[Step], wanted: &[usize], mut coming: Vec<Opening>) -> HashMap<usize, usize> {
    coming.sort_by_key(|opening| Reverse(opening.from));
    let mut open = BinaryHeap::new();
    let tool_at = |&index: &usize| {
        let at = steps[index].started_at;
        open.extend(std::iter::from_fn(|| coming.pop_if(|opening| opening.from <= at)));
        while open.peek()?.until <= at {
            open.pop();
        }
        Some((index, open.peek()?.claim.tool.0))
    };
    wanted.iter().filter_map(tool_at).collect()
}

fn openings(steps: &[Step], walk: &Walk) -> Vec<Opening> {
    let (calls, mut depths) = (Calls::among(steps), vec![0; steps.len()]);
    for &(index, parent) in walk {
        let below =
            |parent: usize| depths[parent] + usize::from(steps[parent].tool_use().is_some());
        depths[index] = parent.map_or(0, below);
    }
    let agents = steps.iter().filter(|step| step.kind() == StepKind::Agent);
    let delegating: HashSet<&StepId> = agents.filter_map(|it| it.parent_id.as_ref()).collect();
    let opening = |(index, tool): (usize, &Step)| {
        let Range { start: from, end: until } = calls.time_open(tool)?;
        let claim = Claim {
            works_itself: !delegating.contains(&tool.id),
            depth: depths[index],
            is_timed: from == tool.started_at,
            opened_at: from,
            tool: Reverse(index),
        };
        Some(Opening { claim, until, from })
    };
    steps.iter().enumerate().filter_map(opening).collect()
}

struct Calls<'a> {
    by_id: HashMap<&'a StepId, &'a Step>,
    main_starts: Vec<Timestamp>,
}

impl<'a> Calls<'a> {
    fn among(steps: &'a [Step]) -> Self {
        let calls = || steps.iter().filter(|step| step.call().is_some());
        let main = calls().filter(|call| is_in(ThreadKind::Main, call));
        Self {
            by_id: calls().map(|call| (&call.id, call)).collect(),
            main_starts: main.map(|call| call.started_at).collect(),
        }
    }

    /// A tool that nobody timed seems to start as its caller's reply ends, but agents start one
    /// while the reply still streams.
    fn time_open(&self, tool: &Step) -> Option<Range<Timestamp>> {
        let usage = tool.tool_use().filter(|_| !is_in(ThreadKind::Side, tool))?;
        let caller = usage.caller.as_ref().and_then(|id| self.by_id.get(id));
        let streaming = caller.filter(|call| call.ended_at == Some(tool.started_at));
        let start = streaming.map_or(tool.started_at, |call| call.started_at);
        let given_up_at = || {
            let begun = self.main_starts.partition_point(|at| *at <= tool.started_at);
            self.main_starts.get(begun).copied().unwrap_or(Timestamp::MAX)
        };
        let end = tool.ended_at.or((tool.status == StepStatus::Unanswered).then(given_up_at))?;
        Some(start..end)
    }
}

fn is_in(kind: ThreadKind, step: &Step) -> bool {
    step.thread.as_ref().is_some_and(|thread| thread.kind == kind)
}
