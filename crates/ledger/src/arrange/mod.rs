//! Settles what only a session's whole tree shows. The fold stores each step as it comes, with a
//! parent that may go by another id by now, or may never come.

mod approvals;
mod processes;

use std::collections::{BTreeMap, HashMap, HashSet};

use jiff::Timestamp;
use wakeline_model::{
    Detail, Source, Step, StepId, StepKind, StepStatus, Task, Thread, ThreadKind,
};

const MISSING_PARENT: &str = "(not received)";

/// Each step's place and its parent's.
type Walk = [(usize, Option<usize>)];

/// Gives the steps in order of start, as a forest in which every parent is present.
pub fn arrange(mut steps: Vec<Step>) -> Vec<Step> {
    steps.sort_by_cached_key(Step::order);
    resolve_aliases(&mut steps);
    approvals::settle_presumed(&mut steps);
    approvals::place(&mut steps);
    drop_childless_guesses(&mut steps);
    drop_repeated_thoughts(&mut steps);
    add_missing_parents(&mut steps);
    stretch_timeless_agents(&mut steps);
    steps.sort_by_cached_key(Step::order);
    place_own_steps(&mut steps);
    processes::place(&mut steps);
    let walk = top_down(&mut steps);
    inherit(&mut steps, &walk);
    share_titles(&mut steps, &walk);
    for step in steps.iter_mut().filter(|step| step.name.is_empty()) {
        step.name = <&str>::from(step.kind()).to_owned();
    }
    steps
}

fn resolve_aliases(steps: &mut [Step]) {
    let pairs =
        steps.iter().flat_map(|it| it.aliases.iter().map(|alias| (alias.clone(), it.id.clone())));
    let ids: HashMap<StepId, StepId> = pairs.collect();
    for step in steps {
        let caller = match &mut step.detail {
            Detail::Tool(tool) => tool.caller.as_mut(),
            _ => None,
        };
        for id in step.parent_id.iter_mut().chain(caller) {
            if let Some(resolved) = ids.get(id) {
                id.clone_from(resolved);
            }
        }
    }
}

/// An inferred agent whose calls another source has put elsewhere.
fn drop_childless_guesses(steps: &mut Vec<Step>) {
    let parents: HashSet<StepId> = steps.iter().filter_map(|it| it.parent_id.clone()).collect();
    steps.retain(|step| step.detail != Detail::InferredAgent || parents.contains(&step.id));
}

/// Each source that has a call's text derives its thought.
fn drop_repeated_thoughts(steps: &mut Vec<Step>) {
    let mut calls = HashSet::new();
    let is_derived = |step: &Step| step.kind() == StepKind::Thought && step.remarks.is_derived;
    steps.retain(|step| !is_derived(step) || calls.insert(step.parent_id.clone()));
}

fn add_missing_parents(steps: &mut Vec<Step>) {
    let present: HashSet<&StepId> = steps.iter().map(|step| &step.id).collect();
    let mut missing = BTreeMap::new();
    for orphan in steps.iter() {
        let Some(id) = orphan.parent_id.as_ref().filter(|id| !present.contains(id)) else {
            continue;
        };
        let parent = missing.entry(id).or_insert_with(|| {
            let (name, detail) = (MISSING_PARENT.to_owned(), Detail::Plain(StepKind::Other));
            Step {
                status: StepStatus::Unanswered,
                task: orphan.task.clone(),
                ..Step::new(id.clone(), name, orphan.started_at, detail)
            }
        });
        parent.ended_at = parent.ended_at.max(orphan.ended_at);
    }
    let missing: Vec<Step> = missing.into_values().collect();
    steps.extend(missing);
}

/// An agent that was only announced lasts as long as its steps.
fn stretch_timeless_agents(steps: &mut [Step]) {
    let mut extents: HashMap<StepId, (Timestamp, Timestamp)> = HashMap::new();
    for step in steps.iter() {
        let Some(parent) = &step.parent_id else { continue };
        let own = (step.started_at, step.ended_at.unwrap_or(step.started_at));
        let all = extents.entry(parent.clone()).or_insert(own);
        *all = (all.0.min(own.0), all.1.max(own.1));
    }
    let is_timeless = |step: &&mut Step| {
        step.detail == Detail::Plain(StepKind::Agent) && step.ended_at == Some(step.started_at)
    };
    for agent in steps.iter_mut().filter(is_timeless) {
        if let Some(&(start, end)) = extents.get(&agent.id) {
            (agent.started_at, agent.ended_at) = (agent.started_at.min(start), Some(end));
        }
    }
}

/// A change of files or a retry goes under the last tool, or the call that was going on. A change
/// that is found as a session begins has no task to be in yet, and joins the first.
fn place_own_steps(steps: &mut [Step]) {
    let mut first_task = steps.iter().find_map(|step| step.task.clone());
    let is_own = |step: &Step| {
        step.sources == [Source::Run] && [Step::FILES, Step::RETRY].contains(&step.name.as_str())
    };
    let mut last_move = None;
    for step in steps {
        first_task.take_if(|_| step.task.is_some());
        match step.kind() {
            _ if step.thread.as_ref().is_some_and(|it| it.kind == ThreadKind::Side) => {}
            StepKind::Tool => last_move = Some((step.id.clone(), Timestamp::MAX)),
            StepKind::Model => last_move = Some(step.id.clone()).zip(step.ended_at),
            StepKind::Check if step.parent_id.is_none() => {
                step.task = step.task.take().or(first_task.clone());
            }
            StepKind::StateChange | StepKind::Heal if is_own(step) => {
                let around = last_move.as_ref().filter(|(_, until)| step.started_at <= *until);
                step.parent_id = step.parent_id.take().or(around.map(|(id, _)| id.clone()));
                step.task = step.task.take().or(first_task.clone());
            }
            _ => {}
        }
    }
}

/// A [`Walk`] with parents first, and roots in order. It cuts any cycle.
fn top_down(steps: &mut [Step]) -> Vec<(usize, Option<usize>)> {
    let mut children: HashMap<StepId, Vec<usize>> = HashMap::new();
    for (index, step) in steps.iter().enumerate() {
        step.parent_id.iter().for_each(|it| children.entry(it.clone()).or_default().push(index));
    }
    let roots: Vec<usize> = (0..steps.len()).filter(|it| steps[*it].parent_id.is_none()).collect();
    let mut is_visited = vec![false; steps.len()];
    let mut walk = Vec::with_capacity(steps.len());
    for root in roots.into_iter().chain(0..steps.len()) {
        let mut pending = vec![(root, None)];
        while let Some((index, parent)) = pending.pop() {
            if !std::mem::replace(&mut is_visited[index], true) {
                steps[index].parent_id.take_if(|_| parent.is_none());
                walk.push((index, parent));
                let own = children.remove(&steps[index].id).unwrap_or_default();
                pending.extend(own.into_iter().rev().map(|child| (child, Some(index))));
            }
        }
    }
    walk
}

/// A step with no task is in its parent's, or else in the one that was going on. An agent that
/// a tool or another agent started is a sub-agent.
fn inherit(steps: &mut [Step], walk: &Walk) {
    let mut current: Option<Task> = None;
    let mut is_delegated = vec![false; steps.len()];
    for &(index, parent) in walk {
        let (thread, task) = match parent {
            Some(parent) => {
                let is_actor = matches!(steps[parent].kind(), StepKind::Agent | StepKind::Tool);
                is_delegated[index] = is_delegated[parent] || is_actor;
                (steps[parent].thread.clone(), steps[parent].task.clone())
            }
            None => (None, current.clone()),
        };
        let step = &mut steps[index];
        let is_in_sub_agent = thread.as_ref().is_some_and(|it| it.kind == ThreadKind::SubAgent);
        let is_main = step.thread.as_ref().is_some_and(|it| it.kind == ThreadKind::Main);
        if step.detail == Detail::Plain(StepKind::Agent) && is_delegated[index] {
            step.thread.get_or_insert(Thread { id: step.id.clone(), kind: ThreadKind::SubAgent });
        } else if step.thread.is_none() || (is_main && is_in_sub_agent) {
            step.thread = thread;
        }
        match step.detail {
            Detail::UnknownRequest(_) | Detail::Model { .. } if parent.is_none() => {}
            // The agent's own process outlasts every task.
            _ if parent.is_none() && step.process().is_some() => {}
            Detail::Approval { .. } if parent.is_some() => step.task = task,
            _ => step.task = step.task.take().or(task),
        }
        if parent.is_none() && step.task.is_some() {
            current.clone_from(&step.task);
        }
    }
}

/// A title may come with any step of a task, or with what another source made of that step.
fn share_titles(steps: &mut [Step], walk: &Walk) {
    let mut titles: HashMap<StepId, String> = HashMap::new();
    let mut root_task = None;
    for &(index, parent) in walk {
        let task = steps[index].task.as_ref();
        if parent.is_none() {
            root_task = task;
        }
        let Some(title) = task.and_then(|task| task.title.as_ref()) else { continue };
        for task in task.into_iter().chain(root_task) {
            titles.entry(task.id.clone()).or_insert_with(|| title.clone());
        }
    }
    for task in steps.iter_mut().filter_map(|step| step.task.as_mut()) {
        task.title = task.title.take().or_else(|| titles.get(&task.id).cloned());
    }
}
