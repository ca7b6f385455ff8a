//! Lays a session's steps out as traces: one for each task, under an `invoke_agent` span.

use std::collections::{HashMap, HashSet};

use hashlink::LinkedHashMap;
use wakeline_decode::otlp::encode::Place;
use wakeline_model::{Detail, Session, Step, StepId, StepKind};

/// By each step's id as it was sent, the root of its trace.
pub(crate) type Sent = HashMap<StepId, StepId>;

/// The steps of one trace, in order of start.
pub(crate) type Trace = Vec<(Step, Place)>;

/// What was sent keeps its ids, though the fold may know it by others by now.
pub(super) fn lay_out(session: &Session, steps: Vec<Step>, sent: &Sent) -> Vec<Trace> {
    let id_as_sent = |step: &Step| {
        let mut ids = [&step.id].into_iter().chain(&step.aliases);
        ids.find(|id| sent.contains_key(id)).unwrap_or(&step.id).clone()
    };
    let ids: HashMap<StepId, StepId> =
        steps.iter().map(|step| (step.id.clone(), id_as_sent(step))).collect();
    let spans: HashSet<&StepId> =
        steps.iter().flat_map(|it| &it.aliases).chain(ids.keys()).collect();
    let mut by_root: LinkedHashMap<StepId, Vec<&Step>> = LinkedHashMap::new();
    for task in by_task(&steps) {
        let root = task.iter().find_map(|step| sent.get(&ids[&step.id])).cloned();
        let root = root.unwrap_or_else(|| new_root(&task));
        by_root.entry(root).or_insert_with(Vec::new).extend(task);
    }
    let callers: HashMap<_, _> =
        steps.iter().filter(|it| it.call().is_some()).map(|it| (&it.id, &it.parent_id)).collect();
    let lay_out_one = |(root, steps): (StepId, Vec<&Step>)| {
        let made_up = (!spans.contains(&root)).then(|| task_step(session, &root, &steps));
        let top = made_up.as_ref().map(|step| step.id.clone());
        let place = |id, parent| Place { root: root.clone(), id, parent };
        let placed = steps.into_iter().map(|step| {
            // The conventions have a tool beside the call that asked for it, which it outlasts.
            let of_caller =
                step.tool_use().and(step.parent_id.as_ref()).and_then(|it| callers.get(it));
            let parent = of_caller.copied().unwrap_or(&step.parent_id).as_ref();
            let parent = parent.map(|parent| ids[parent].clone()).or_else(|| top.clone());
            (step.clone(), place(ids[&step.id].clone(), parent))
        });
        made_up.map(|step| (step, place(root.clone(), None))).into_iter().chain(placed).collect()
    };
    by_root.into_iter().map(lay_out_one).collect()
}

/// Each tree goes whole to its root's task. One with none, such as a call for a title, goes to the
/// task that was going on. The agent's own process, which outlasts them all, goes to none.
fn by_task(steps: &[Step]) -> Vec<Vec<&Step>> {
    let mut children: HashMap<Option<&StepId>, Vec<&Step>> = HashMap::new();
    steps.iter().for_each(|step| children.entry(step.parent_id.as_ref()).or_default().push(step));
    let roots = children.remove(&None).unwrap_or_default();
    let mut current = roots.iter().find_map(|root| root.task.as_ref());
    let mut tasks: LinkedHashMap<Option<&StepId>, Vec<&Step>> = LinkedHashMap::new();
    for root in roots {
        current = root.task.as_ref().or(current);
        let task = current.filter(|_| root.process().is_none());
        let members = tasks.entry(task.map(|task| &task.id)).or_insert_with(Vec::new);
        let mut pending = vec![root];
        while let Some(step) = pending.pop() {
            pending.extend(children.remove(&Some(&step.id)).into_iter().flatten());
            members.push(step);
        }
    }
    tasks.values_mut().for_each(|members| members.sort_by_cached_key(|step| step.order()));
    tasks.into_iter().map(|(_, members)| members).collect()
}

/// A task that was reported as one tree of spans has a root already.
fn new_root(task: &[&Step]) -> StepId {
    let roots = Vec::from_iter(task.iter().filter(|step| step.parent_id.is_none()));
    match roots[..] {
        [only] if only.detail == Detail::Plain(StepKind::Agent) || only.is_agents_process() => {
            only.id.clone()
        }
        [only] if only.detail == Detail::Plain(StepKind::Other) && task.len() > 1 => {
            only.id.clone()
        }
        _ => StepId::of(&format!("trace:{}", task[0].id).into()),
    }
}

fn task_step(session: &Session, id: &StepId, steps: &[&Step]) -> Step {
    let name = session.labels.agent_name().unwrap_or("agent").to_owned();
    let started_at = steps.iter().map(|step| step.started_at).min().unwrap_or(session.started_at);
    Step {
        ended_at: steps.iter().map(|step| step.ended_at.unwrap_or(step.started_at)).max(),
        task: steps.iter().find_map(|step| step.task.clone()),
        ..Step::new(id.clone(), name, started_at, Detail::Plain(StepKind::Agent))
    }
}
