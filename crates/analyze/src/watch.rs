//! Shows a session's moves to the detectors in order of time, however they arrive.
//!
//! The fold revises steps, and one source lags behind another. So the watch keeps the last moves,
//! and the detectors as they stood before those. When one of them changes, it takes back what
//! they showed and goes through them again. That costs the same however long the session is.

use std::collections::VecDeque;
use std::sync::Arc;

use hashlink::LinkedHashMap;
use jiff::Timestamp;
use wakeline_ledger::Change;
use wakeline_model::{Event, Interruption, InterruptionId, Observation, Step, StepId, Tuning};

use crate::Spell;
use crate::detectors::{Detectors, crash};
use crate::moves::Move;

const REVISABLE_MOVES: usize = 96;
const RETIRED_AT_ONCE: usize = 32;
/// So that a late word on an old step is not taken for a new one.
const REMEMBERED_STEPS: usize = 512;

#[derive(Default)]
pub struct Watch {
    tuning: Arc<Tuning>,
    /// As they stood before the first of `moves`.
    before: Option<Box<Detectors>>,
    now: Detectors,
    moves: Vec<Arc<Move>>,
    /// How many of them `now` has seen.
    seen: usize,
    retired: VecDeque<StepId>,
    horizon: Option<Timestamp>,
    news: News,
}

/// The last state of all that has changed. `None` stands for what turned out not to be.
#[derive(Debug, Default)]
pub struct News {
    pub interruptions: LinkedHashMap<InterruptionId, Option<Interruption>>,
    pub spells: LinkedHashMap<StepId, Option<Spell>>,
}

impl Watch {
    /// For steps that come with no observation.
    pub fn tuned(tuning: Arc<Tuning>) -> Self {
        Self { tuning, ..Self::default() }
    }

    /// Whether what was observed at this time can still be put in its place.
    pub fn remembers(&self, at: Timestamp) -> bool {
        self.horizon.is_none_or(|horizon| at >= horizon)
    }

    /// Takes what `observation` changed.
    pub fn see(&mut self, observation: &Observation, changes: &[Change]) {
        if observation.tuning.is_some() || matches!(observation.event, Event::RunStarted(_)) {
            self.tuning = observation.tuning.clone().unwrap_or_default();
        }
        if !self.tuning.is_enabled() {
            return;
        }
        for change in changes {
            match change {
                Change::Step(step) => self.place(step),
                Change::Removed(step) => self.remove(step),
                Change::Crash(crash) => {
                    let found = crash::detect(crash, &self.tuning);
                    self.news.interruptions.extend(found.map(|it| (it.id.clone(), Some(it))));
                }
                Change::NoCrash(id) => drop(self.news.interruptions.insert(crash::id(id), None)),
            }
        }
        self.retire();
    }

    pub fn see_step(&mut self, step: &Step) {
        self.place(step);
        self.retire();
    }

    pub fn take_news(&mut self) -> News {
        self.catch_up();
        std::mem::take(&mut self.news)
    }

    fn place(&mut self, step: &Step) {
        let Some(new) = Move::of(step, &self.tuning) else { return };
        match self.moves.iter().rfind(|known| known.id == new.id) {
            Some(known) if **known == new => return,
            Some(_) => self.remove(&new.id),
            None if self.has_retired(step) => return,
            None => {}
        }
        let place = self.moves.partition_point(|known| known.order() < new.order());
        self.rewind_for(place);
        self.moves.insert(place, Arc::new(new));
    }

    fn has_retired(&self, step: &Step) -> bool {
        let mut ids = step.aliases.iter().chain([&step.id]);
        let may_have = self.horizon.is_some_and(|horizon| step.started_at <= horizon);
        may_have && ids.any(|id| self.retired.contains(id))
    }

    fn remove(&mut self, step: &StepId) {
        if let Some(place) = self.moves.iter().rposition(|known| known.id == *step) {
            self.rewind_for(place);
            self.moves.remove(place);
        }
    }

    /// Takes back all that the moves showed, if the detectors have been past this place.
    fn rewind_for(&mut self, place: usize) {
        if place >= self.seen {
            return;
        }
        self.now = self.before.as_deref().cloned().unwrap_or_default();
        let (mut again, mut shown) = (self.now.clone(), News::default());
        self.moves[..self.seen].iter().for_each(|seen| again.see(seen, &mut shown));
        self.now.restate(shown, &mut self.news);
        self.seen = 0;
    }

    fn catch_up(&mut self) {
        self.moves[self.seen..].iter().for_each(|new| self.now.see(new, &mut self.news));
        self.seen = self.moves.len();
    }

    fn retire(&mut self) {
        if self.moves.len() < REVISABLE_MOVES + RETIRED_AT_ONCE {
            return;
        }
        self.catch_up();
        let (before, mut told) = (self.before.get_or_insert_default(), News::default());
        for old in self.moves.drain(..RETIRED_AT_ONCE) {
            before.see(&old, &mut told);
            self.retired.push_back(old.id.clone());
            self.horizon = self.horizon.max(Some(old.at));
        }
        self.retired.drain(..self.retired.len().saturating_sub(REMEMBERED_STEPS));
        self.seen = self.moves.len();
    }
}
