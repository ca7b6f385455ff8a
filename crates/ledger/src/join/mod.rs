//! Makes one step of what several sources, or one source in several ways, have seen.
//!
//! A joined step is a function of its sightings, so it does not matter which came first.

mod fit;
mod merge;

use std::cmp::Reverse;
use std::collections::VecDeque;

use jiff::Timestamp;
use wakeline_model::{CallIds, Event, Mark, Observation, Phase, Step, StepId, StepKind};

use crate::lane::Lane;
use crate::{Change, MEMORY};

#[derive(Default)]
pub(crate) struct Joiner {
    /// The least recently changed first.
    recent: VecDeque<Group>,
    /// When the latest of the forgotten groups was last changed.
    horizon: Option<Timestamp>,
    /// Each way in which a kind of step has been told.
    voices: Vec<(StepKind, Telling, Lane)>,
}

/// The sightings of one step, the most trusted first. It has the id of that one.
struct Group {
    sightings: Vec<Sighting>,
    kind: StepKind,
    changed_at: Timestamp,
}

/// A step as one lane has it.
struct Sighting {
    step: Step,
    lane: Lane,
    telling: Telling,
    ids: CallIds,
    /// Of a call that a tap has seen. Other sources tell a history in their own words.
    history: Option<Mark>,
    /// Whether its source named the parent, and the fold did not infer it.
    has_told_parent: bool,
    is_exported: bool,
}

/// A lane may tell of a step once in each of these ways.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Telling {
    /// A tool step made of the calls around it.
    Inferred,
    Whole,
    Begin,
    End,
    Fragment,
    RollUp,
}

impl Joiner {
    /// Whether every step that something observed at this time could be is still at hand.
    pub(crate) fn remembers(&self, at: Timestamp) -> bool {
        self.horizon.is_none_or(|horizon| at >= horizon)
    }

    /// Turns what `observation` changed in its lane into what it changes in the session.
    pub(crate) fn join(
        &mut self,
        lane: &Lane,
        observation: &Observation,
        in_lane: Vec<Change>,
    ) -> Vec<Change> {
        let mut changes = Vec::new();
        for change in in_lane {
            match change {
                Change::Step(step) if is_joinable(step.kind()) => {
                    let sighting = Sighting::new(*step, lane, observation);
                    self.add(sighting, observation.observed_at, &mut changes);
                }
                Change::Removed(id) => self.retract(lane, id, &mut changes),
                other => changes.push(other),
            }
        }
        changes
    }

    fn add(&mut self, sighting: Sighting, at: Timestamp, changes: &mut Vec<Change>) {
        let kind = sighting.step.kind();
        let (mut stored_as, is_unrivalled) = (Vec::new(), self.is_unrivalled(&sighting));
        let is_earlier = |it: &Sighting| it.step.id == sighting.step.id && it.speaks_as(&sighting);
        let mut group = match self.take(Some(kind), is_earlier) {
            Some((mut group, index)) => {
                stored_as.push(group.id().clone());
                group.sightings[index].step = sighting.step;
                group
            }
            None => Group { sightings: vec![sighting], kind, changed_at: at },
        };
        while !is_unrivalled && let Some(other) = self.take_best_fit(&group) {
            stored_as.push(other.id().clone());
            group.sightings.extend(other.sightings);
        }
        group.sightings.sort_by(|a, b| a.rank().cmp(&b.rank()));
        group.changed_at = at;
        stored_as.retain(|id| id != group.id());
        changes.extend(stored_as.into_iter().map(Change::Removed));
        self.keep(group, changes);
    }

    /// Whether nothing so far can be the same step, which spares most sessions the search.
    fn is_unrivalled(
        &mut self,
        Sighting { step, telling, lane, is_exported, .. }: &Sighting,
    ) -> bool {
        let voice = (step.kind(), *telling, lane.clone());
        let never_repeats =
            matches!(voice, (StepKind::Model, Telling::Whole, _) | (_, Telling::Inferred, _));
        let is_only = self.voices.iter().all(|other| other.0 != voice.0 || *other == voice);
        if !self.voices.contains(&voice) {
            self.voices.push(voice);
        }
        is_only && never_repeats && !is_exported
    }

    fn retract(&mut self, lane: &Lane, id: StepId, changes: &mut Vec<Change>) {
        let found = self.take(None, |it| it.step.id == id && it.lane == *lane);
        changes.push(Change::Removed(id));
        if let Some((mut group, index)) = found {
            group.sightings.remove(index);
            if !group.sightings.is_empty() {
                self.keep(group, changes);
            }
        }
    }

    /// The group that has such a sighting, and the place of that in it.
    fn take(
        &mut self,
        kind: Option<StepKind>,
        is_it: impl Fn(&Sighting) -> bool,
    ) -> Option<(Group, usize)> {
        let groups = self.recent.iter().enumerate().rev();
        let mut groups = groups.filter(|(_, group)| kind.is_none_or(|kind| group.kind == kind));
        let (place, index) = groups
            .find_map(|(place, group)| Some((place, group.sightings.iter().position(&is_it)?)))?;
        Some((self.recent.remove(place)?, index))
    }

    fn take_best_fit(&mut self, group: &Group) -> Option<Group> {
        let others = self.recent.iter().enumerate().filter(|(_, other)| other.kind == group.kind);
        let fits = others.filter_map(|(place, other)| {
            let fit = fit::between(&group.sightings, &other.sightings)?;
            Some(((fit, Reverse(other.sightings[0].step.order())), place))
        });
        let (_, place) = fits.max()?;
        self.recent.remove(place)
    }

    fn keep(&mut self, group: Group, changes: &mut Vec<Change>) {
        changes.push(merge::step(&group.sightings).into());
        self.recent.push_back(group);
        if self.recent.len() > MEMORY {
            self.horizon = self.horizon.max(self.recent.pop_front().map(|it| it.changed_at));
        }
    }
}

fn is_joinable(kind: StepKind) -> bool {
    matches!(kind, StepKind::Model | StepKind::Tool | StepKind::Approval)
}

impl Group {
    fn id(&self) -> &StepId {
        &self.sightings[0].step.id
    }
}

impl Sighting {
    fn new(step: Step, lane: &Lane, observation: &Observation) -> Self {
        let is_own = step.id == observation.step_id();
        let is_exported = observation.placement.is_exported();
        let telling = match &observation.event {
            _ if is_exported => Telling::Whole,
            _ if step.observations().is_empty() && step.call().is_some() => Telling::RollUp,
            Event::ModelCall(call) if is_own && call.is_fragment => Telling::Fragment,
            Event::Activity(activity) if is_own => match activity.summary.phase {
                Phase::Whole => Telling::Whole,
                Phase::Begin => Telling::Begin,
                Phase::End => Telling::End,
            },
            _ if step.call().is_some() => Telling::Whole,
            _ => Telling::Inferred,
        };
        let call = observation.model_call().filter(|_| is_own);
        Self {
            ids: call.map(|call| call.ids.clone()).unwrap_or_default(),
            history: call.and_then(|it| it.lineage.history).filter(|_| observation.source.is_tap()),
            has_told_parent: is_own && observation.placement.parent.is_some(),
            is_exported,
            step,
            lane: lane.clone(),
            telling,
        }
    }

    fn speaks_as(&self, other: &Self) -> bool {
        self.telling == other.telling && self.lane == other.lane
    }

    fn rank(&self) -> impl Ord {
        let last_resort = self.telling.max(Telling::End);
        (last_resort, &self.lane, self.telling, self.step.started_at, &self.step.id)
    }
}
