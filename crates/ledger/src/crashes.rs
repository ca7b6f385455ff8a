//! One crash for each death of the agent, though both its run and the tracer tell of it.

use std::collections::{BTreeMap, HashMap};

use jiff::{SignedDuration, Timestamp};
use wakeline_model::{Crash, Exit, StepId};

use crate::Change;
use crate::lane::{Lane, LaneFold};

/// A run waits for the last calls of its agent before it tells of the end.
const SAME_END: SignedDuration = SignedDuration::from_secs(10);

/// The earliest first. Only a run knows whether its agent was asked to stop. Only the tracer knows
/// that memory ran out, and with no proxy, in which step it happened.
pub(crate) fn of(lanes: &BTreeMap<Lane, LaneFold>) -> Vec<Crash> {
    let (traced, others): (Vec<_>, Vec<_>) = lanes.iter().partition(|(lane, _)| lane.is_traced());
    let mut stops = Vec::from_iter(others.iter().flat_map(|(_, fold)| fold.stops()).copied());
    let mut crashes = Vec::from_iter(others.iter().flat_map(|(_, fold)| fold.crashes()).cloned());
    stops.sort();
    crashes.sort_by_key(|crash| crash.at);
    let told = Vec::from_iter(crashes.iter().map(|crash| crash.at));
    for seen in traced.iter().flat_map(|(_, fold)| fold.crashes()) {
        if let Some(place) = first_near(&told, seen.at) {
            let same = &mut crashes[place];
            same.step = same.step.take().or_else(|| seen.step.clone());
            if seen.exit == Exit::OutOfMemory {
                same.exit = seen.exit;
            }
        } else if first_near(&stops, seen.at).is_none() {
            crashes.push(seen.clone());
        }
    }
    crashes.sort_by(|a, b| (a.at, &a.id).cmp(&(b.at, &b.id)));
    crashes.dedup_by(|a, b| (a.at, &a.id) == (b.at, &b.id));
    crashes
}

pub(crate) fn changes(before: &[Crash], after: &[Crash]) -> Vec<Change> {
    let (was, is) = (by_id(before), by_id(after));
    let gone = before.iter().filter(|old| !is.contains_key(&old.id));
    let new = after.iter().filter(|new| was.get(&new.id) != Some(new));
    gone.map(|it| Change::NoCrash(it.id.clone())).chain(new.cloned().map(Change::Crash)).collect()
}

fn first_near(sorted: &[Timestamp], at: Timestamp) -> Option<usize> {
    let place = sorted.partition_point(|it| at.duration_since(*it) > SAME_END);
    (sorted.get(place)?.duration_since(at) <= SAME_END).then_some(place)
}

fn by_id(crashes: &[Crash]) -> HashMap<&StepId, &Crash> {
    crashes.iter().map(|crash| (&crash.id, crash)).collect()
}
