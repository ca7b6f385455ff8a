//! One crash for each death of the agent, though both its run and the tracer tell of it.

use std::collections::BTreeMap;

use jiff::SignedDuration;
use wakeline_model::{Crash, Exit};

use crate::Change;
use crate::lane::{Lane, LaneFold};

/// A run waits for the last calls of its agent before it tells of the end.
const SAME_END: SignedDuration = SignedDuration::from_secs(10);

/// The earliest first. Only a run knows whether its agent was asked to stop. Only the tracer knows
/// that memory ran out, and with no proxy, in which step it happened.
pub(crate) fn of(lanes: &BTreeMap<Lane, LaneFold>) -> Vec<Crash> {
    let is_near = |crash: &Crash, at| crash.at.duration_since(at).abs() <= SAME_END;
    let (traced, others): (Vec<_>, Vec<_>) = lanes.iter().partition(|(lane, _)| lane.is_traced());
    let stops = Vec::from_iter(others.iter().flat_map(|(_, fold)| fold.stops()));
    let mut crashes = Vec::from_iter(others.iter().flat_map(|(_, fold)| fold.crashes()).cloned());
    let told = crashes.len();
    for seen in traced.iter().flat_map(|(_, fold)| fold.crashes()) {
        if let Some(same) = crashes[..told].iter_mut().find(|it| is_near(seen, it.at)) {
            same.step = same.step.take().or_else(|| seen.step.clone());
            if seen.exit == Exit::OutOfMemory {
                same.exit = seen.exit;
            }
        } else if !stops.iter().any(|at| is_near(seen, **at)) {
            crashes.push(seen.clone());
        }
    }
    crashes.sort_by(|a, b| (a.at, &a.id).cmp(&(b.at, &b.id)));
    crashes.dedup_by(|a, b| (a.at, &a.id) == (b.at, &b.id));
    crashes
}

pub(crate) fn changes(before: &[Crash], after: &[Crash]) -> Vec<Change> {
    let gone = before.iter().filter(|old| after.iter().all(|new| new.id != old.id));
    let new = after.iter().filter(|new| !before.contains(new));
    gone.map(|it| Change::NoCrash(it.id.clone())).chain(new.cloned().map(Change::Crash)).collect()
}
