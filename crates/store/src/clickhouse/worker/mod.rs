//! The one process that writes the ledger. It works in rounds, each of which counts whole or not
//! at all.

mod books;
mod directory;
mod edits;
mod journal;
mod lease;
mod questions;
mod rebuild;
mod removal;
mod round;
mod spikes;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use wakeline_ledger::FOLD_VERSION;
use wakeline_model::Observation;

pub(super) use self::journal::JournalRow;
use self::lease::Lease;
pub(super) use self::lease::is_on_duty;
use self::round::{Arrival, Round};
use super::database::Database;
use super::inbox::{Inbox, Letter};
use super::recent::Recent;
use super::replicas::Replicas;
use super::rows::State;
use crate::fold::Folder;
use crate::{Result, StoreError, codec};

/// A fleet has far more sessions going than a laptop. This is about 250 MB at most.
const CACHE_WEIGHT: usize = 250_000;
const RECENT_BYTES: usize = 64 << 20;
const REPLICA_PATIENCE: Duration = Duration::from_secs(3);
/// After this, letters that keep coming wait for the next call, so that other work has its turn.
const LONGEST_CATCH_UP: Duration = Duration::from_secs(2);

pub(super) struct Worker {
    lease: Lease,
    inbox: Inbox,
    /// What it has just stored, and indexes next.
    pub(super) recent: Recent<RECENT_BYTES>,
    /// `None` at first, and after any failure.
    footing: Option<Footing>,
}

/// What is true only while nobody else writes, and reads go where the writes went.
struct Footing {
    state: State,
    replicas: Replicas,
    folder: Folder,
}

impl Worker {
    pub(super) fn start(database: &Database, name: &str) -> Result<Self> {
        Ok(Self {
            lease: Lease::take(database, name)?,
            inbox: Inbox::open(database)?,
            recent: Recent::default(),
            footing: None,
        })
    }

    pub(super) fn stop(self, database: &Database) {
        self.lease.give_back(database);
    }

    pub(super) fn catch_up(&mut self, database: &Database) -> Result<()> {
        let start = Instant::now();
        self.finish_the_fold(database)?;
        loop {
            let (letters, has_more) = self.inbox.collect(database)?;
            if !letters.is_empty() {
                self.take_what_folds(database, letters)?;
            }
            if !has_more {
                return self.inbox.tidy(database);
            }
            if start.elapsed() > LONGEST_CATCH_UP {
                return Ok(());
            }
        }
    }

    pub(super) fn round<T>(
        &mut self,
        database: &Database,
        work: impl FnOnce(&mut Round<'_>) -> Result<T>,
    ) -> Result<T> {
        self.folding_round(database, |round, _| work(round))
    }

    fn folding_round<T>(
        &mut self,
        database: &Database,
        work: impl FnOnce(&mut Round<'_>, &mut Folder) -> Result<T>,
    ) -> Result<T> {
        let mut footing = self.take_footing(database)?;
        let mut round = Round::after(footing.state, database);
        let done = work(&mut round, &mut footing.folder)?;
        let writes = round.close()?;
        if !self.lease.confirm(database)? || database.replicas()? != footing.replicas {
            return Err(StoreError::Database(
                "its worker or a replica has just changed".to_owned(),
            ));
        }
        footing.state = writes.commit(database)?;
        self.footing = Some(footing);
        Ok(done)
    }

    fn state(&mut self, database: &Database) -> Result<State> {
        let footing = self.take_footing(database)?;
        Ok(self.footing.insert(footing).state)
    }

    fn take_footing(&mut self, database: &Database) -> Result<Footing> {
        let footing = self.footing.take();
        let has_held_on = self.lease.keep(database)?;
        let replicas = database.replicas()?;
        if let Some(footing) = footing.filter(|it| has_held_on && it.replicas == replicas) {
            return Ok(footing);
        }
        if !database.replicas_catch_up(REPLICA_PATIENCE)? {
            let cause = "a replica lacks what another was given; folding waits until it has that";
            return Err(StoreError::Database(cause.to_owned()));
        }
        let state = journal::recover(database)?;
        if state.fold > FOLD_VERSION {
            return Err(StoreError::Database(
                "a newer worker has folded it; upgrade this one".to_owned(),
            ));
        }
        Ok(Footing { state, replicas, folder: Folder::holding(CACHE_WEIGHT) })
    }

    /// One letter that cannot be folded holds up no other.
    fn take_what_folds(&mut self, database: &Database, mut letters: Vec<Letter>) -> Result<()> {
        match catch_unwind(AssertUnwindSafe(|| self.take_in(database, &letters))) {
            Ok(Err(StoreError::Damaged(_))) | Err(_) if letters.len() > 1 => {
                let later = letters.split_off(letters.len() / 2);
                self.take_what_folds(database, letters)?;
                self.take_what_folds(database, later)
            }
            Ok(Err(StoreError::Damaged(_))) | Err(_) => {
                database.insert(&Vec::from_iter(letters.into_iter().map(|it| it.set_aside(true))))
            }
            Ok(outcome) => outcome,
        }
    }

    /// A letter that is taken twice, as after a crash, brings nothing new the second time.
    fn take_in(&mut self, database: &Database, letters: &[Letter]) -> Result<()> {
        self.remove(database, &Vec::from_iter(letters.iter().flat_map(|it| &it.doomed).copied()))?;
        let content = Vec::from_iter(letters.iter().flat_map(Letter::content));
        self.folding_round(database, |round, folder| {
            database.insert(&content)?;
            round.touch(letters.iter().flat_map(|letter| &letter.touched).copied());

            let bodies = Vec::from_iter(letters.iter().flat_map(|it| &it.observations));
            let observations: Vec<Observation> =
                bodies.iter().map(|body| codec::unpack(body)).collect::<Result<_>>()?;
            let (are_new, keys) = database.sift(&observations)?;
            let mut arrivals = Vec::new();
            for ((observation, body), is_new) in observations.into_iter().zip(bodies).zip(are_new) {
                if is_new {
                    round.state.last_seq += 1;
                    let (seq, body) = (round.state.last_seq, body.to_vec());
                    arrivals.push(Arrival { seq, observation, body });
                }
            }
            round.state.folded = round.state.last_seq;
            round.fold(folder, arrivals, keys)
        })?;
        for row in content {
            self.recent.add(row.into_blob()?);
        }
        database.insert(&Vec::from_iter(letters.iter().map(Letter::receipt)))
    }
}
