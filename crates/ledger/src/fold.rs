//! Folds the observations of one session into its tree.

use std::collections::BTreeMap;

use jiff::Timestamp;
use wakeline_model::{
    Crash, Event, Labels, NameOrigin, Observation, ObservationKey, Session, SessionId,
    SessionStatus, Step, StepId, Vitals,
};

use crate::annotations::Annotations;
use crate::crashes;
use crate::halt::Halt;
use crate::join::Joiner;
use crate::lane::{Lane, LaneFold};

/// What one observation changed.
#[derive(Debug, Clone, PartialEq)]
pub enum Change {
    /// A step that is new, or replaces the one with its id.
    Step(Box<Step>),
    /// A step that turned out to be another one, or no step.
    Removed(StepId),
    /// A crash that is new, or replaces the one with its id.
    Crash(Crash),
    /// A crash that turned out to be another one, or none.
    NoCrash(StepId),
}

/// The order in which a fold takes any observations. The result then depends on which there are,
/// and not on how they arrived.
pub fn fold_order(observation: &Observation) -> (Timestamp, ObservationKey) {
    (observation.observed_at, observation.key.clone())
}

pub struct SessionFold {
    lanes: BTreeMap<Lane, LaneFold>,
    joiner: Option<Joiner>,
    halt: Halt,
    annotations: Annotations,
    first: (Timestamp, ObservationKey),
    /// The name that the session is shown under, after what ranks it.
    name: Option<(NameOrigin, Timestamp, usize, SessionId)>,
    started_at: Option<Timestamp>,
    last_seen_at: Option<Timestamp>,
    pruned_until: Option<Timestamp>,
    crashes: Vec<Crash>,
}

impl SessionFold {
    /// An empty fold, to which `first` is still to be applied.
    pub fn starting_with(first: &Observation) -> Self {
        Self {
            lanes: BTreeMap::new(),
            joiner: Some(Joiner::default()),
            halt: Halt::default(),
            annotations: Annotations::default(),
            first: fold_order(first),
            name: None,
            started_at: None,
            last_seen_at: None,
            pruned_until: None,
            crashes: Vec::new(),
        }
    }

    /// Spares the memory that joining takes, and so accepts no other source than the wire.
    #[must_use]
    pub fn wire_only(self) -> Self {
        Self { joiner: None, ..self }
    }

    pub fn is_wire_only(&self) -> bool {
        self.joiner.is_none()
    }

    /// Whether applying this next gives the same as folding everything again in [`fold_order`].
    /// One source may lag behind another, as long as each is in order.
    pub fn accepts(&self, observation: &Observation) -> bool {
        let can_join = match &self.joiner {
            Some(joiner) => joiner.remembers(observation.observed_at),
            None => observation.source.is_in_line(),
        };
        let lane = self.lanes.get(&Lane::of(observation));
        can_join && lane.is_none_or(|lane| lane.is_before(observation))
    }

    pub fn apply(&mut self, observation: &Observation) -> Vec<Change> {
        self.describe(observation);
        let lane = Lane::of(observation);
        let mut changes = self.lanes.entry(lane.clone()).or_default().apply(observation);
        if matches!(observation.event, Event::RunEnded(_)) {
            let before = std::mem::replace(&mut self.crashes, crashes::of(&self.lanes));
            changes.extend(crashes::changes(&before, &self.crashes));
        }
        match &mut self.joiner {
            Some(joiner) => joiner.join(&lane, observation, changes),
            None => changes,
        }
    }

    pub fn session(&self) -> Session {
        let lanes = || self.lanes.values();
        let mut labels = Labels::default();
        lanes().rev().for_each(|lane| labels.update(&lane.labels));
        self.annotations.apply_to(&mut labels.tags);
        let given_title = lanes().find_map(|lane| lane.note.title.as_deref());
        let generated = || SessionId::generated(&self.first.1);
        Session {
            id: self.name.as_ref().map_or_else(generated, |(.., id)| id.clone()),
            labels,
            title: given_title.or_else(|| lanes().find_map(LaneFold::title)).map(str::to_owned),
            forked_from: lanes().find_map(|lane| lane.note.forked_from.clone()),
            started_at: self.started_at.unwrap_or(self.first.0),
            last_seen_at: self.last_seen_at.unwrap_or(self.first.0),
            verdict: self.verdict(),
            exit_code: lanes().find_map(LaneFold::exit_code),
            dropped_calls: lanes().map(|lane| lane.note.dropped_calls).max().unwrap_or(0),
            crashes: self.crashes.clone(),
            vitals: Vitals::latest(lanes().filter_map(|lane| lane.note.vitals.as_ref())),
            pinned: self.annotations.is_pinned(),
            annotations: self.annotations.to_vec(),
            pruned_until: self.pruned_until,
            skipped_thoughts: lanes()
                .map(|lane| lane.note.skipped_thoughts)
                .fold(0, u64::saturating_add),
        }
    }

    /// An agent that says it has failed has, though its process ends well. The tracer may see
    /// a crash where a run saw none of the work, or not the end.
    fn verdict(&self) -> Option<SessionStatus> {
        let verdicts = self.lanes.values().filter_map(LaneFold::verdict);
        let mut verdicts = verdicts.filter(|it| !self.halt.is_outdated(*it));
        let first = verdicts.next()?;
        let mut traced = self.lanes.iter().filter(|(lane, _)| lane.is_traced());
        if matches!(first, SessionStatus::Failed | SessionStatus::Ended)
            && traced.any(|(_, fold)| fold.verdict() == Some(SessionStatus::Crashed))
        {
            return Some(SessionStatus::Crashed);
        }
        let is_belied = |it: &_| (first, *it) == (SessionStatus::Succeeded, SessionStatus::Failed);
        verdicts.find(is_belied).or(Some(first))
    }

    fn describe(&mut self, observation: &Observation) {
        self.halt.see(observation);
        self.annotations.see(observation);
        let at = observation.observed_at;
        let names = observation.names.iter().enumerate();
        let names = names.map(|(place, name)| (name.origin, at, place, name.id.clone()));
        self.name = names.chain(self.name.take()).min();
        if at <= self.first.0 {
            self.first = self.first.clone().min(fold_order(observation));
        }
        if observation.is_afterwards() {
            self.pruned_until = self.pruned_until.max(observation.tells_of_pruning().then_some(at));
            return;
        }
        self.started_at = self.started_at.into_iter().chain([observation.started_at()]).min();
        // Samples come while the agent sits idle, too.
        let is_sample = matches!(&observation.event, Event::Note(note) if note.vitals.is_some());
        if !is_sample {
            self.last_seen_at = self.last_seen_at.max(Some(at));
        }
    }
}

#[cfg(test)]
mod tests;
