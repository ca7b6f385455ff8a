//! One crash for each death of the agent, though both its run and the tracer tell of it.

use std::collections::BTreeMap;

use jiff::SignedDuration;
use wakeline_model::{Crash, Exit};

use crate::Change;
use crate::lane::{Lane, LaneFold};

/// A run waits for the last calls of its agent before it tells of the end.
const SAME_END: SignedDuration = SignedDuration::from_secs(10);

/// The earliest first. A run knows whether its agent was asked to stop, so its word stands. Only
/// the kernel knows that memory ran out.
pub(crate) fn of(lanes: &BTreeMap<Lane, LaneFold>) -> Vec<Crash> {
    let is_near = |crash: &Crash, at| crash.at.duration_since(at).abs() <= SAME_END;
    let (traced, others): (Vec<_>, Vec<_>) = lanes.iter().partition(|(lane, _)| lane.is_traced());
    let supervised = others.iter().filter(|(lane, _)| lane.is_in_line());
    let ends = Vec::from_iter(supervised.flat_map(|(_, fold)| fold.ends()));
    let mut crashes = Vec::from_iter(others.iter().flat_map(|(_, fold)| fold.crashes()).cloned());
    for seen in traced.iter().flat_map(|(_, fold)| fold.crashes()) {
        if !ends.iter().any(|end| is_near(seen, **end)) {
            crashes.push(seen.clone());
        } else if seen.exit == Exit::OutOfMemory
            && let Some(told) = crashes.iter_mut().find(|told| is_near(seen, told.at))
        {
            told.exit = Exit::OutOfMemory;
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
