//! The one process of a store on ClickHouse that folds and indexes, and so alerts and prunes too.
//! Any others that are started as workers stand by.

use std::fs::{File, TryLockError};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use wakeline_store::{Store, StoreError};

use crate::Home;
use crate::alert::follower;
use crate::chore::{Chore, Leash};
use crate::index::Indexer;

const PAUSE: Duration = Duration::from_millis(100);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(1);
const INDEXED_AT_ONCE: i64 = 8_192;
/// Enough for all that a turn folds, which the store still has at hand. A longer backlog takes turns
/// with the queue.
const LONGEST_INDEXING: Duration = Duration::from_secs(10);
const FOLDER: &str = "worker";

/// Whether this process is the one that looks after its store. On SQLite every process is.
#[derive(Debug, Clone)]
pub(crate) struct Duty(Arc<AtomicBool>);

/// Hands over when it is dropped.
pub struct Worker {
    _chore: Chore,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum WorkerState {
    Working,
    /// While the worker of this name has the store.
    StandingBy(String),
    Failing(String),
}

struct Post<F> {
    home: Home,
    leash: Leash,
    state: Option<WorkerState>,
    tell: F,
}

impl Duty {
    pub(crate) fn new(is_on: bool) -> Self {
        Self(Arc::new(is_on.into()))
    }

    pub(crate) fn is_on(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl Worker {
    /// For a home whose store is on ClickHouse. `tell` is called with each change.
    pub fn start(home: &Home, tell: impl Fn(&WorkerState) + Send + 'static) -> Self {
        let home = home.clone();
        Self { _chore: Chore::start(|leash| Post { home, leash, state: None, tell }.hold()) }
    }
}

impl<F: Fn(&WorkerState)> Post<F> {
    fn hold(mut self) {
        let bug = |_| Err(anyhow!("it has met a bug"));
        while let Err(error) = catch_unwind(AssertUnwindSafe(|| self.work())).unwrap_or_else(bug) {
            self.enter(match error.downcast_ref() {
                Some(StoreError::OtherWorker(name)) => WorkerState::StandingBy(name.clone()),
                _ => WorkerState::Failing(format!("{error:#}")),
            });
            if !self.leash.rests(PAUSE_AFTER_FAILURE) {
                return;
            }
        }
        self.home.duty().0.store(false, Ordering::Relaxed);
    }

    /// Until it is told to stop.
    fn work(&mut self) -> Result<()> {
        // The store takes all workers of one home for the same, so that a restart need not wait.
        let lock = File::create(self.home.folder(FOLDER)?.join("lock"))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => Err(StoreError::OtherWorker(self.home.name()?))?,
            locked => locked?,
        }
        let (mut store, mut indexer) = (self.home.open_store_as_worker()?, Indexer::new());
        follower::take_over(store.as_mut())?;
        loop {
            let has_more = take_turn(store.as_mut(), &mut indexer)?;
            self.enter(WorkerState::Working);
            if !self.leash.rests(if has_more { Duration::ZERO } else { PAUSE }) {
                return Ok(());
            }
        }
    }

    fn enter(&mut self, state: WorkerState) {
        self.home.duty().0.store(state == WorkerState::Working, Ordering::Relaxed);
        if self.state.as_ref() != Some(&state) {
            (self.tell)(self.state.insert(state));
        }
    }
}

/// Returns whether work is left.
fn take_turn(store: &mut dyn Store, indexer: &mut Indexer) -> Result<bool> {
    store.catch_up()?;
    store.weigh_costs()?;
    let start = Instant::now();
    loop {
        let progress = indexer.advance(store, INDEXED_AT_ONCE)?;
        let has_more = progress.indexed < progress.folded;
        if !has_more || start.elapsed() > LONGEST_INDEXING {
            return Ok(has_more);
        }
    }
}
