//! Keeps observations and content, and what is folded from them. All SQL lives here.
//!
//! Internal to Wakeline: not a stable API.

pub mod alerts;
mod blob;
mod clickhouse;
mod codec;
mod compression;
mod error;
mod feed;
pub mod figures;
mod filter;
mod fold;
mod interruptions;
mod outbox;
mod queue;
mod registry;
mod search;
mod sqlite;
mod tombstone;
mod tree;
mod upkeep;

use std::time::Duration;

pub use wakeline_ledger::SessionKey;
use wakeline_model::{
    Digest, Observation, ObservationKey, Project, Session, SessionId, Step, StepId,
};

use crate::alerts::AlertLog;
pub use crate::blob::{Blob, walk_content};
pub use crate::clickhouse::{Address, BadAddress, ClickHouseStore};
pub use crate::error::StoreError;
pub use crate::feed::{Cursor, Feed, Stamp, Touch};
use crate::figures::Figures;
pub use crate::filter::{Checks, Period, SessionFilter};
pub use crate::interruptions::{Case, InterruptionFilter, Interruptions};
pub use crate::outbox::{Delivery, Outbox};
pub use crate::queue::Queue;
pub use crate::registry::{Entry, RawEntry, Registry};
pub use crate::search::{
    Block, Candidates, Filed, IndexProgress, IndexUpdate, Mention, SearchIndex, Stretch, Term,
};
pub use crate::sqlite::{Damage, SqliteStore};
pub use crate::tombstone::{Remains, Tombstone};
pub use crate::upkeep::{Footprint, Stock, Upkeep};

pub type Result<T, E = StoreError> = std::result::Result<T, E>;

/// Observations, with the content that they refer to and that may not be stored yet.
#[derive(Debug, Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct Batch {
    pub blobs: Vec<Blob>,
    pub observations: Vec<Observation>,
    /// Names and values that say how far the sender has got, once the rest is stored.
    #[serde(default)]
    pub bookmarks: Vec<(String, String)>,
}

/// How much of a batch was not stored already.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Appended {
    pub observations: u64,
    pub model_calls: u64,
}

pub struct Listing {
    pub session: Session,
    pub edition: Edition,
    /// What a reader has worked out from this edition.
    pub memo: Option<String>,
}

/// A session as it stood at one moment.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Edition {
    session: SessionKey,
    folded: Option<i64>,
}

/// Everything that Wakeline asks of a database. A session may be named by any of its aliases.
pub trait Store:
    AlertLog + Feed + Figures + Interruptions + Outbox + Registry + SearchIndex + Upkeep + Send
{
    /// Stores all of the batch or none of it, and folds or [queues](Self::queue) it. What is
    /// already stored is ignored, and so is what a [`Tombstone`] covers.
    fn append(&mut self, batch: &Batch) -> Result<Appended>;

    /// Folds what is stored and not yet folded: everything, after a change of the fold.
    fn catch_up(&mut self) -> Result<()>;

    /// `None` for a store that folds as it appends.
    fn queue(&self) -> Result<Option<Queue>> {
        Ok(None)
    }

    /// Gives a worker that much time to fold what is queued now. Returns whether it has.
    fn await_fold(&self, _patience: Duration) -> Result<bool> {
        Ok(true)
    }

    /// Says that the steps of these sessions are about to be read, in this order.
    fn read_ahead(&self, _sessions: &[Edition]) -> Result<()> {
        Ok(())
    }

    /// Discards all that is derived, and folds it again.
    fn rebuild(&mut self) -> Result<()>;

    /// How many the fold has left out, as they are damaged.
    fn skipped_observations(&self) -> Result<u64> {
        Ok(0)
    }

    /// The session that has this name, or else a few whose names start with it.
    fn find_sessions(&self, project: &Project, prefix: &str) -> Result<Vec<Session>>;

    /// All that the session is known by.
    fn names(&self, project: &Project, session: &SessionId) -> Result<Vec<SessionId>>;

    /// The latest to start first.
    fn listings(&self, filter: &SessionFilter) -> Result<Vec<Listing>>;

    fn sessions(&self, filter: &SessionFilter) -> Result<Vec<Session>> {
        Ok(self.listings(filter)?.into_iter().map(|listing| listing.session).collect())
    }

    /// Ignores those of sessions that have changed since, and never waits for another writer.
    fn keep_memos(&self, memos: &[(Edition, String)]) -> Result<()>;

    /// Visits the model steps of the filter's sessions that are of its period and its model.
    fn visit_calls(
        &self,
        filter: &SessionFilter,
        visit: &mut dyn FnMut(&Session, &Step),
    ) -> Result<()>;

    /// The session's model steps in order of start, and how many tool steps it has.
    fn usage(&self, session: Edition) -> Result<(Vec<Step>, u64)>;

    /// In order of start, and every parent among them.
    fn steps(&self, project: &Project, session: &SessionId) -> Result<Vec<Step>>;

    /// The same for only about the first `most`, with how many there are in all.
    fn first_steps(&self, session: Edition, most: usize) -> Result<(Vec<Step>, usize)>;

    /// Those that it has, in the order given. They lack what only the whole tree settles.
    fn steps_among(&self, session: Edition, ids: &[StepId]) -> Result<Vec<Step>>;

    /// Its highest revision.
    fn observation(&self, project: &Project, key: &ObservationKey) -> Result<Option<Observation>>;

    /// All that the session is folded from, in that order.
    fn observations(&self, project: &Project, session: &SessionId) -> Result<Vec<Observation>>;

    /// Those that are stored, in any order.
    fn blobs(&self, digests: &[Digest]) -> Result<Vec<Blob>>;

    /// `None` for content that was never kept, or is kept no more.
    fn content(&self, digest: Digest) -> Result<Option<Vec<u8>>>;

    fn bookmark(&self, name: &str) -> Result<Option<String>>;
}

impl Appended {
    fn of<'a>(new: impl IntoIterator<Item = &'a Observation>) -> Self {
        new.into_iter().fold(Self::default(), |sum, observation| Self {
            observations: sum.observations + 1,
            model_calls: sum.model_calls + u64::from(observation.model_call().is_some()),
        })
    }
}

impl Batch {
    pub fn of(observation: Observation) -> Self {
        Self { observations: vec![observation], ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.blobs.is_empty() && self.observations.is_empty() && self.bookmarks.is_empty()
    }

    pub fn model_calls(&self) -> u64 {
        self.observations.iter().filter_map(Observation::model_call).count() as u64
    }

    pub fn extend(&mut self, other: Self) {
        self.blobs.extend(other.blobs);
        self.observations.extend(other.observations);
        self.bookmarks.extend(other.bookmarks);
    }
}
