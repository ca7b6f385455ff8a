//! The contract of [`Store`], which every database must keep.

#![allow(clippy::unwrap_used)]

mod detection;
mod feed;
mod filters;
mod grouping;
mod in_a_file;
mod joining;
mod on_clickhouse;
mod order;
mod place;
mod processes;
mod records;
mod search;
mod sharing;
mod spans;
mod tracing;
mod upkeep;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use wakeline_model::{Interruption, Observation, Project, Session, SessionId, Step};
use wakeline_store::{Batch, InterruptionFilter, SessionFilter, Store};

use crate::place::{Place, is_on_clickhouse};

struct Fixture {
    store: Box<dyn Store>,
    place: Place,
}

/// All that is derived.
#[derive(Debug, PartialEq)]
struct Ledger {
    sessions: Vec<(Session, Vec<Step>)>,
    interruptions: Vec<(SessionId, Interruption)>,
}

impl Ledger {
    /// Of the only session: each step as `name[sources]<number of its parent`.
    fn outline(&self) -> String {
        let [(_, steps)] = self.sessions.as_slice() else { panic!("{:#?}", self.sessions) };
        let describe = |step: &Step| {
            let sources: Vec<_> = step.sources.iter().map(ToString::to_string).collect();
            let parent = steps.iter().position(|it| Some(&it.id) == step.parent_id.as_ref());
            let parent = parent.map(|index| format!("<{}", index + 1)).unwrap_or_default();
            let name = if step.call().is_some() { "chat" } else { &step.name };
            format!("{name}[{}]{parent}", sources.join(","))
        };
        steps.iter().map(describe).collect::<Vec<_>>().join(" ")
    }

    fn steps(&self) -> impl Iterator<Item = &Step> {
        self.sessions.iter().flat_map(|(_, steps)| steps)
    }

    fn input_tokens(&self) -> u64 {
        self.steps().filter_map(|step| step.call()?.usage()?.input_tokens).sum()
    }
}

/// The ledger of the observations, which must not depend on their order, on repeats, on batching
/// on which process writes, or on the database.
fn in_any_order(observations: impl IntoIterator<Item = Observation>) -> Ledger {
    let observations: Vec<_> = observations.into_iter().collect();
    let expected = Fixture::at(Place::folder()).taking(observations.clone()).ledger();
    let repeats = prop::sample::subsequence(observations.clone(), 0..=observations.len().min(5));
    let shuffled =
        repeats.prop_map(|repeats| [observations.clone(), repeats].concat()).prop_shuffle();
    let writers = prop::collection::vec(prop::bool::weighted(0.2), observations.len() + 5);
    let config = ProptestConfig {
        cases: if is_on_clickhouse() { 1 } else { 32 },
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    };
    proptest!(config, |(shuffled in shuffled, batch_size in 1..4_usize, writers in writers)| {
        let mut fixture = Fixture::new();
        let mut other_process = fixture.place.open_beside();
        for (batch, is_other) in shuffled.chunks(fixture.place.batch_size(batch_size, shuffled.len())).zip(writers) {
            let store = if is_other { &mut other_process } else { &mut fixture.store };
            store.append(&Batch { observations: batch.to_vec(), ..Batch::default() }).unwrap();
        }
        fixture.store.catch_up().unwrap();
        prop_assert_eq!(&fixture.ledger(), &expected);
    });
    expected
}

impl Fixture {
    fn new() -> Self {
        Self::at(Place::new())
    }

    fn at(place: Place) -> Self {
        Self { store: place.open(), place }
    }

    fn with(observations: impl IntoIterator<Item = Observation>) -> Self {
        Self::new().taking(observations.into_iter().collect())
    }

    /// In batches as small as can be.
    fn taking(mut self, observations: Vec<Observation>) -> Self {
        for batch in observations.chunks(self.place.batch_size(1, observations.len())) {
            self.store.append(&Batch { observations: batch.to_vec(), ..Batch::default() }).unwrap();
        }
        self
    }

    fn ledger(&self) -> Ledger {
        let with_steps = |session: Session| {
            let steps = self.store.steps(&Project::default(), &session.id).unwrap();
            (session, steps)
        };
        let sessions = self.store.sessions(&SessionFilter::default()).unwrap();
        Ledger {
            sessions: sessions.into_iter().map(with_steps).collect(),
            interruptions: self.store.interruptions(&InterruptionFilter::default()).unwrap(),
        }
    }

    fn ids(&self, filter: &SessionFilter) -> Vec<String> {
        self.store.sessions(filter).unwrap().iter().map(|session| session.id.to_string()).collect()
    }
}
