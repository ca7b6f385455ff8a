//! What the kernel saw of an agent: its processes, its place on the machine, and its health.

use std::collections::{HashMap, HashSet, VecDeque};

use wakeline_engine::read::{StepView, VitalsView, Whereabouts};
use wakeline_model::{ProcessView, StepId, StepStatus};

use super::format::{self, count};

/// Under one tool, or under the agent's own process.
const MOST_LISTED: usize = 12;

/// How many process steps a tree shows.
#[derive(Clone, Copy)]
pub(crate) enum Listed {
    Few,
    All,
}

pub(super) type Children<'a> = HashMap<Option<&'a StepId>, Vec<&'a StepView>>;

/// Takes the deepest and latest of many process steps out of the tree. Returns how many each of
/// the remaining steps stands for.
pub(super) fn fold<'a>(
    steps: &'a [StepView],
    children: &mut Children<'a>,
) -> HashMap<&'a StepId, u64> {
    let (mut counts, mut hidden) = (HashMap::new(), HashSet::new());
    let traced_under = |step: &'a StepView, holder: &'a StepId| {
        let own = children.get(&Some(&step.id)).into_iter().flatten();
        own.filter(|child| child.process.is_some()).map(move |child| (*child, holder))
    };
    for top in steps.iter().filter(|step| step.process.is_none() || step.parent_id.is_none()) {
        let (mut pending, mut listed) = (VecDeque::from_iter(traced_under(top, &top.id)), 0);
        while let Some((step, mut holder)) = pending.pop_front() {
            if listed < MOST_LISTED {
                (listed, holder) = (listed + 1, &step.id);
            } else {
                hidden.insert(&step.id);
                *counts.entry(holder).or_default() += 1;
            }
            pending.extend(traced_under(step, holder));
        }
    }
    children.values_mut().for_each(|own| own.retain(|step| !hidden.contains(&step.id)));
    counts
}

/// How a step ended, unless that was well. A process says more than its status.
pub(crate) fn ending(process: Option<&ProcessView>, status: StepStatus) -> Option<String> {
    match process {
        Some(ProcessView { out_of_memory: true, .. }) => Some("out of memory".to_owned()),
        Some(ProcessView { signal: Some(signal), .. }) => Some(format!("signal {signal}")),
        Some(ProcessView { exit_code: Some(code), .. }) if *code != 0 => {
            Some(format!("exit {code}"))
        }
        Some(_) if status == StepStatus::Unanswered => Some("no exit seen".to_owned()),
        _ => (status != StepStatus::Ok).then(|| status.to_string()),
    }
}

pub(crate) fn place(place: &Whereabouts) -> Option<String> {
    let parts = [("unit", &place.unit), ("container", &place.container), ("pod", &place.pod)];
    let known = parts.into_iter().filter_map(|(word, it)| Some(format!("{word} {}", it.as_ref()?)));
    known.reduce(|all, next| all + " · " + &next)
}

pub(super) fn health(health: &VitalsView) -> String {
    let vitals = &health.vitals;
    let processes = if vitals.processes == 1 { "process" } else { "processes" };
    let at_present = health.alive.then(|| {
        let (number, memory) = (vitals.processes, format::size(vitals.memory_bytes));
        format!("{number} {processes} at {}% CPU and {memory}", vitals.cpu_percent)
    });
    let parts = [
        at_present,
        Some(format!("CPU time {}", cpu_time(vitals.cpu_ms))),
        // An agent may end before its first sample.
        (vitals.peak_memory_bytes > 0)
            .then(|| format!("peak memory {}", format::size(vitals.peak_memory_bytes))),
        (vitals.lost_events > 0).then(|| format!("{} lost", count(vitals.lost_events, "event"))),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(", ")
}

pub(super) fn cpu_time(milliseconds: u64) -> String {
    format::duration(milliseconds.try_into().unwrap_or(i64::MAX))
}
