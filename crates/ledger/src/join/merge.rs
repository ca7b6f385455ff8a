//! The precedence of sources for each field of a step.

use std::collections::HashSet;

use wakeline_model::{CallSummary, Detail, Outcome, Remarks, Step, StepId, StepStatus, ToolUse};

use super::{Sighting, Telling};

/// `sightings` is not empty, and has the most trusted first. That one is believed on all that it
/// knows, except where noted.
pub(super) fn step(sightings: &[Sighting]) -> Step {
    let first = &sightings[0].step;
    let is_whole = |it: &Sighting| it.telling == Telling::Whole && !it.step.is_incomplete();
    let believed = sightings.iter().position(is_whole).filter(|_| first.is_incomplete());
    let mut step = match believed {
        Some(whole) => in_place_of(first, sightings[whole].step.clone()),
        None => first.clone(),
    };
    let others = sightings.iter().enumerate().filter(|(at, _)| *at != believed.unwrap_or(0));
    let others = Vec::from_iter(others.map(|(_, other)| &other.step));
    let aliases = new_aliases(&step, &others);
    step.aliases.extend(aliases);
    others.into_iter().for_each(|other| fill_in(&mut step, other));
    step.sources.sort();
    step.sources.dedup();
    // A tree that was reported beats one that was inferred.
    let told = sightings.iter().filter(|it| it.has_told_parent);
    let is_outside = |id: &&StepId| **id != step.id && !step.aliases.contains(id);
    if let Some(parent) = told.filter_map(|it| it.step.parent_id.as_ref()).find(is_outside) {
        step.parent_id = Some(parent.clone());
    }
    match &step.detail {
        Detail::Model { call, .. } => step.name = call.name().to_owned(),
        _ => set_times(&mut step, sightings),
    }
    step
}

/// An incomplete call yields to a whole one, but keeps its place among the calls of its source.
fn in_place_of(incomplete: &Step, mut whole: Step) -> Step {
    let Step { id, parent_id, thread, task, .. } = incomplete.clone();
    whole.aliases.push(whole.id.clone());
    whole.aliases.retain(|alias| *alias != id);
    Step { id, parent_id, thread: thread.or(whole.thread), task: task.or(whole.task), ..whole }
}

fn new_aliases(step: &Step, others: &[&Step]) -> Vec<StepId> {
    fn ids(step: &Step) -> impl Iterator<Item = &StepId> {
        [&step.id].into_iter().chain(&step.aliases)
    }
    let mut known: HashSet<&StepId> = ids(step).collect();
    others.iter().copied().flat_map(ids).filter(|id| known.insert(*id)).cloned().collect()
}

fn fill_in(step: &mut Step, other: &Step) {
    step.sources.extend(&other.sources);
    fill(&mut step.thread, &other.thread);
    fill(&mut step.task, &other.task);
    fill_in_remarks(&mut step.remarks, &other.remarks);
    step.signs.fill_in(&other.signs);
    if step.call().is_none() {
        fill(&mut step.parent_id, &other.parent_id);
        step.status = std::cmp::max_by_key(step.status, other.status, |it| gravity(*it));
        if step.name.is_empty() {
            step.name.clone_from(&other.name);
        }
    }
    match (&mut step.detail, &other.detail) {
        (
            Detail::Model { call, observations },
            Detail::Model { call: other, observations: more },
        ) => {
            fill_in_call(call, other);
            observations.extend_from_slice(more);
        }
        (Detail::Tool(tool), Detail::Tool(other)) => fill_in_tool(tool, other),
        (
            Detail::Approval { call_id, decision },
            Detail::Approval { call_id: id, decision: other },
        ) => {
            fill(call_id, id);
            fill(decision, other);
        }
        _ => {}
    }
}

/// A tool's failure often shows to only one source.
fn gravity(status: StepStatus) -> u8 {
    match status {
        StepStatus::Unanswered => 0,
        StepStatus::Ok => 1,
        StepStatus::Cancelled => 2,
        StepStatus::Error => 3,
    }
}

fn fill_in_call(call: &mut CallSummary, other: &CallSummary) {
    if call.passes.is_empty() && !other.passes.is_empty() {
        call.passes.clone_from(&other.passes);
        call.estimated_usage.take_if(|_| call.outcome == Outcome::Complete);
    }
    fill(&mut call.api, &other.api);
    fill(&mut call.url, &other.url);
    fill(&mut call.provider, &other.provider);
    fill(&mut call.model, &other.model);
    fill(&mut call.streamed, &other.streamed);
    fill(&mut call.first_token_ms, &other.first_token_ms);
    fill(&mut call.http_status, &other.http_status);
    fill(&mut call.finish_reason, &other.finish_reason);
    fill(&mut call.service_tier, &other.service_tier);
    call.hit_token_limit |= other.hit_token_limit;
    call.is_replayed |= other.is_replayed;
}

fn fill_in_tool(tool: &mut ToolUse, other: &ToolUse) {
    if tool.caller.is_none() {
        (tool.caller, tool.position) = (other.caller.clone(), other.position);
    }
    fill(&mut tool.call_id, &other.call_id);
    fill(&mut tool.arguments, &other.arguments);
    fill(&mut tool.arguments_mark, &other.arguments_mark);
    fill(&mut tool.result, &other.result);
}

fn fill_in_remarks(remarks: &mut Remarks, other: &Remarks) {
    remarks.details.extend(&other.details);
    fill(&mut remarks.error, &other.error);
    fill(&mut remarks.problem, &other.problem);
    fill(&mut remarks.pid, &other.pid);
    remarks.is_derived &= other.is_derived;
}

/// Whoever ran a tool has timed it better than the calls around it can.
fn set_times(step: &mut Step, sightings: &[Sighting]) {
    let told_as =
        |telling| sightings.iter().filter(move |it| it.telling == telling).map(|it| &it.step);
    let timed = || told_as(Telling::Whole).filter(|step| step.duration().is_some());
    let instant = || told_as(Telling::Whole).chain(told_as(Telling::End));
    let starts = timed().chain(told_as(Telling::Begin)).chain(told_as(Telling::Inferred));
    step.started_at = starts.chain(instant()).next().map_or(step.started_at, |it| it.started_at);
    let mut ends = timed().chain(instant()).chain(told_as(Telling::Inferred));
    step.ended_at = ends.find_map(|it| it.ended_at).map(|end| end.max(step.started_at));
}

fn fill<T: Clone>(field: &mut Option<T>, other: &Option<T>) {
    if field.is_none() {
        field.clone_from(other);
    }
}
