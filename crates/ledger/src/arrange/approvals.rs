//! Finds the tool that each approval is about, and how long that waited for it.

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};
use wakeline_model::{Decision, Detail, Step, StepId, StepKind, StepStatus};

const QUICKEST_ANSWER: SignedDuration = SignedDuration::from_millis(500);

/// The places of steps. Some agents report an approval for every tool call, so each must not look
/// through all of the session.
#[derive(Default)]
struct Index {
    tools_by_call_id: HashMap<String, Vec<usize>>,
    tools_by_name: HashMap<String, Vec<usize>>,
    /// A caller, and the tools that it called.
    by_caller: HashMap<StepId, Vec<usize>>,
}

/// Someone was asked, if the tool had to wait with no other running.
pub(super) fn settle_presumed(steps: &mut Vec<Step>) {
    let presumed = Vec::from_iter((0..steps.len()).filter(|it| steps[*it].is_presumed_approval()));
    if presumed.is_empty() {
        return;
    }
    let index = Index::of(steps);
    let tools = steps.iter().filter(|step| step.tool_use().is_some());
    let mut ends = Vec::from_iter(tools.filter_map(|tool| tool.ended_at));
    ends.sort_unstable();
    for place in presumed {
        let Some(tool) = index.approved_tool(steps, &steps[place]) else { continue };
        let began_at = steps[tool].started_at;
        let free_at = ends[..ends.partition_point(|end| *end < began_at)].last().copied();
        let approval = &mut steps[place];
        let asked_at = free_at.map_or(approval.started_at, |at| at.max(approval.started_at));
        if began_at.duration_since(asked_at) >= QUICKEST_ANSWER {
            (approval.started_at, approval.ended_at) = (asked_at, Some(began_at));
            approval.status = StepStatus::Ok;
        }
    }
    steps.retain(|step| !step.is_presumed_approval());
}

/// Puts each approval under its tool, and takes the wait out of that tool's time.
pub(super) fn place(steps: &mut [Step]) {
    let approvals =
        Vec::from_iter((0..steps.len()).filter(|it| steps[*it].kind() == StepKind::Approval));
    if approvals.is_empty() {
        return;
    }
    let index = Index::of(steps);
    for place in approvals {
        let Some(tool) = index.approved_tool(steps, &steps[place]) else { continue };
        let asked_at = index.asked_at(steps, &steps[tool], &steps[place]);
        let Ok([approval, tool]) = steps.get_disjoint_mut([place, tool]) else { continue };
        approval.parent_id = Some(tool.id.clone());
        if approval.name.is_empty() {
            approval.name.clone_from(&tool.name);
        }
        if tool.status == StepStatus::Unanswered
            && matches!(approval.detail, Detail::Approval { decision: Some(Decision::Denied), .. })
        {
            tool.status = StepStatus::Cancelled;
        }
        if let Some(decided_at) = approval.ended_at {
            if approval.started_at == decided_at {
                approval.started_at = asked_at.unwrap_or(tool.started_at).min(decided_at);
            }
            tool.started_at =
                tool.started_at.max(decided_at.min(tool.ended_at.unwrap_or(decided_at)));
        }
    }
}

impl Index {
    fn of(steps: &[Step]) -> Self {
        let mut index = Self::default();
        for (place, step) in steps.iter().enumerate() {
            if let Some(caller) = step.tool_use().map_or(Some(&step.id), |it| it.caller.as_ref()) {
                index.by_caller.entry(caller.clone()).or_default().push(place);
            }
            if step.kind() == StepKind::Tool {
                index.tools_by_name.entry(step.name.clone()).or_default().push(place);
                if let Some(id) = step.call_id() {
                    index.tools_by_call_id.entry(id.to_owned()).or_default().push(place);
                }
            }
        }
        index
    }

    /// One with its call's id, or else one of its name that had not ended.
    fn approved_tool(&self, steps: &[Step], approval: &Step) -> Option<usize> {
        let with_id = approval.call_id().and_then(|id| self.tools_by_call_id.get(id));
        let candidates = with_id.or_else(|| self.tools_by_name.get(&approval.name))?;
        let ranked = candidates.iter().filter_map(|&place| {
            let tool = &steps[place];
            let is_pending = tool.ended_at.is_none_or(|end| end >= approval.started_at);
            let distance = tool.started_at.duration_since(approval.started_at).abs();
            let is_parent = approval.parent_id.as_ref() == Some(&tool.id);
            let is_later = tool.started_at > approval.started_at;
            (with_id.is_some() || is_pending).then_some(((!is_parent, is_later, distance), place))
        });
        ranked.min().map(|(_, place)| place)
    }

    /// For a source that tells only of the answer: when the model, and the tools that it called
    /// before this one, were done.
    fn asked_at(&self, steps: &[Step], tool: &Step, approval: &Step) -> Option<Timestamp> {
        let tool = tool.tool_use()?;
        let turn = self.by_caller.get(tool.caller.as_ref()?)?.iter().map(|place| &steps[*place]);
        let before = turn.filter(|it| it.tool_use().is_none_or(|it| it.position < tool.position));
        let ends = before.filter_map(|step| step.ended_at);
        ends.filter(|end| Some(*end) <= approval.ended_at).max()
    }
}
