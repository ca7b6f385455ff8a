//! The store in ClickHouse, which any number of machines may share.
//!
//! ClickHouse has no transactions and no unique keys. So any process only queues what it takes in,
//! and one worker folds it. A row is changed by writing it again with a higher version.

mod address;
mod ahead;
mod alerts;
mod content;
mod database;
mod facets;
mod feed;
mod figures;
mod inbox;
mod interruptions;
mod migrations;
mod mutations;
mod novelty;
mod recent;
mod records;
mod replicas;
mod rows;
mod schema;
mod search;
mod sessions;
mod sql;
mod steps;
mod tombstones;
mod upkeep;
mod worker;

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use wakeline_model::{
    Digest, Observation, ObservationKey, Project, Session, SessionId, Step, StepId,
};

pub use self::address::{Address, BadAddress};
use self::ahead::Ahead;
use self::database::Database;
use self::inbox::{Letter, Waiting};
use self::rows::{SessionRow, State, StepRow};
use self::sql::Value;
use self::worker::Worker;
use crate::codec::nanos;
use crate::figures::Figures;
use crate::{
    Appended, Batch, Blob, Edition, Listing, Queue, Result, SessionFilter, Store, StoreError,
};

/// How long a reader waits for a replica that is behind.
const READER_PATIENCE: Duration = Duration::from_secs(1);
const LOOK_AGAIN_AFTER: Duration = Duration::from_millis(20);

pub struct ClickHouseStore {
    database: Database,
    worker: Option<Worker>,
    ahead: RefCell<Ahead>,
    /// The last state of which the replicas in use had everything.
    horizon: Cell<Option<State>>,
    /// Whether they were behind as the sessions that were announced last were read.
    may_have_read_too_early: Cell<bool>,
}

impl ClickHouseStore {
    /// Creates or migrates the database as needed. What it appends waits for a worker.
    pub fn open(address: &Address) -> Result<Self> {
        Ok(Self {
            database: schema::open(Database::connect(address)?)?,
            worker: None,
            ahead: RefCell::default(),
            horizon: Cell::new(None),
            may_have_read_too_early: Cell::new(false),
        })
    }

    /// As the one process that folds. It takes over at once from a worker of the same name.
    pub fn open_as_worker(address: &Address, name: &str) -> Result<Self> {
        let mut store = Self::open(address)?;
        store.worker = Some(Worker::start(&store.database, name)?);
        Ok(store)
    }

    /// For a question that must see the store as it is now.
    fn look(&self) -> &Database {
        self.ahead.take();
        &self.database
    }

    /// A state up to which every table can be read.
    fn horizon(&self) -> Result<State> {
        let (state, last) = (self.look().state()?, self.horizon.get());
        if last == Some(state) || self.database.replicas_catch_up(READER_PATIENCE)? {
            self.horizon.set(Some(state));
        }
        Ok(self.horizon.get().unwrap_or(state))
    }

    /// Without their memos.
    fn picked(&self, filter: &SessionFilter, only: Option<Value>) -> Result<Vec<Listing>> {
        let rows = self.look().filtered(filter, only)?;
        let mut listings: Vec<_> = rows.iter().map(SessionRow::listing).collect::<Result<_>>()?;
        if filter.checks.is_some() {
            self.ahead.borrow_mut().announce(rows);
            let if_wanted = |listing: Listing| {
                let checks = self.read_checks(listing.edition);
                checks.map(|checks| (checks == filter.checks).then_some(listing)).transpose()
            };
            let wanted = listings.into_iter().filter_map(if_wanted);
            listings = wanted.take(filter.limit.unwrap_or(usize::MAX)).collect::<Result<_>>()?;
        }
        Ok(listings)
    }

    fn post(&mut self, letter: &Letter) -> Result<()> {
        self.database.insert(std::slice::from_ref(letter))?;
        self.catch_up()
    }
}

impl Store for ClickHouseStore {
    /// It counts as new what is not folded yet, and so also what waits in the queue.
    fn append(&mut self, batch: &Batch) -> Result<Appended> {
        let (are_new, _) = self.database.sift(&batch.observations)?;
        let new = batch.observations.iter().zip(are_new).filter(|(_, is_new)| *is_new);
        let new = Vec::from_iter(new.map(|(observation, _)| observation));
        if !new.is_empty() || !batch.blobs.is_empty() {
            self.post(&Letter::of(&new, &batch.blobs)?)?;
        }
        self.database.set_bookmarks(&batch.bookmarks)?;
        Ok(Appended::of(new))
    }

    fn catch_up(&mut self) -> Result<()> {
        self.ahead.take();
        self.worker.as_mut().map_or(Ok(()), |worker| worker.catch_up(&self.database))
    }

    fn rebuild(&mut self) -> Result<()> {
        let no_worker = || StoreError::Database("only the worker can rebuild it".to_owned());
        self.worker.as_mut().ok_or_else(no_worker)?.discard_the_fold(&self.database)?;
        self.catch_up()
    }

    fn queue(&self) -> Result<Option<Queue>> {
        let Waiting { queued, oldest_at, set_aside } = self.database.letters_waiting()?;
        let has_worker = worker::is_on_duty(&self.database)?;
        Ok(Some(Queue { batches: queued, oldest_at, set_aside, has_worker }))
    }

    fn await_fold(&self, patience: Duration) -> Result<bool> {
        let (database, deadline) = (self.look(), Instant::now() + patience);
        let Some(last) = database.last_letter()? else { return Ok(true) };
        Ok(worker::is_on_duty(database)? && wait_for(deadline, || database.has_taken_up_to(last))?)
    }

    fn read_ahead(&self, sessions: &[Edition]) -> Result<()> {
        if sessions.is_empty() {
            return Ok(());
        }
        self.may_have_read_too_early.set(!self.look().replicas_catch_up(READER_PATIENCE)?);
        let keys = || sessions.iter().map(|edition| edition.session.0);
        let mut rows = self.database.sessions(keys())?.0;
        let rows = keys().filter_map(|key| rows.remove(&key));
        self.ahead.borrow_mut().announce(rows.collect());
        Ok(())
    }

    fn find_sessions(&self, project: &Project, prefix: &str) -> Result<Vec<Session>> {
        self.look().find_sessions(project, prefix)
    }

    fn names(&self, project: &Project, session: &SessionId) -> Result<Vec<SessionId>> {
        self.database.names(project, session)
    }

    fn listings(&self, filter: &SessionFilter) -> Result<Vec<Listing>> {
        self.with_memos(self.picked(filter, None)?)
    }

    fn sessions(&self, filter: &SessionFilter) -> Result<Vec<Session>> {
        Ok(self.picked(filter, None)?.into_iter().map(|listing| listing.session).collect())
    }

    fn keep_memos(&self, memos: &[(Edition, String)]) -> Result<()> {
        let note = |(edition, memo): &(Edition, String)| {
            (figures::memo_label(*edition), memo.clone().into_bytes())
        };
        self.keep_notes(&Vec::from_iter(memos.iter().map(note)))
    }

    fn visit_calls(
        &self,
        filter: &SessionFilter,
        visit: &mut dyn FnMut(&Session, &Step),
    ) -> Result<()> {
        self.read_calls(filter, visit)
    }

    fn usage(&self, session: Edition) -> Result<(Vec<Step>, u64)> {
        self.read_usage(session)
    }

    fn steps(&self, project: &Project, session: &SessionId) -> Result<Vec<Step>> {
        self.read_steps(project, session)
    }

    fn first_steps(&self, session: Edition, most: usize) -> Result<(Vec<Step>, usize)> {
        self.read_first_steps(session, most)
    }

    fn steps_among(&self, session: Edition, ids: &[StepId]) -> Result<Vec<Step>> {
        let rows = self.database.steps_among(session.session.0, ids)?;
        ids.iter().filter_map(|id| rows.get(id)).map(StepRow::step).collect()
    }

    fn observation(&self, project: &Project, key: &ObservationKey) -> Result<Option<Observation>> {
        self.ahead.borrow_mut().observation(&self.database, project, key)
    }

    fn observations(&self, project: &Project, session: &SessionId) -> Result<Vec<Observation>> {
        self.read_observations(project, session)
    }

    fn blobs(&self, digests: &[Digest]) -> Result<Vec<Blob>> {
        self.read_blobs(digests)
    }

    fn content(&self, digest: Digest) -> Result<Option<Vec<u8>>> {
        self.read_content(digest)
    }

    fn bookmark(&self, name: &str) -> Result<Option<String>> {
        self.database.bookmark(name)
    }
}

impl Drop for ClickHouseStore {
    fn drop(&mut self) {
        if let Some(worker) = self.worker.take() {
            worker.stop(&self.database);
        }
    }
}

/// Whether `is_so` comes true in time.
fn wait_for(deadline: Instant, mut is_so: impl FnMut() -> Result<bool>) -> Result<bool> {
    while !is_so()? {
        if Instant::now() > deadline {
            return Ok(false);
        }
        std::thread::sleep(LOOK_AGAIN_AFTER);
    }
    Ok(true)
}

fn now() -> i64 {
    nanos(Timestamp::now())
}

fn random() -> i64 {
    getrandom::u64().expect("the system has a source of randomness").cast_signed()
}
