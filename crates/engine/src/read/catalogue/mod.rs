//! The ledger as a server reads it: many times a second, while other processes write.
//!
//! Each session has a `card` in memory, which is made again when the store says that it has
//! changed. Cards stand on `shelves`, and each shelf keeps its `rollup`. So an answer costs what
//! has changed and what the period cuts, however much is stored. Single sessions need none of
//! that, and are read in `session`.

mod agents;
mod audit;
mod card;
mod facets;
mod inbox;
mod insights;
mod overview;
mod readers;
mod rollup;
mod scope;
mod search;
mod session;
mod sessions;
mod shelf;
mod shelves;
mod steering;
mod tools;

use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use wakeline_model::{Project, SessionId};

pub use self::agents::{AgentState, Recorder, TracedAgent};
pub use self::audit::{AuditPage, AuditQuery};
pub use self::facets::Facets;
pub use self::inbox::{Cause, InboxPage, InboxQuery, Verdict};
pub use self::overview::Overview;
use self::readers::{Loan, Readers};
pub use self::scope::Scope;
pub use self::search::Findings;
use self::session::Trees;
pub use self::session::{
    CallContext, Dossier, Excerpt, Inspection, Media, RawCall, Refused, RollbackOrder, Structure,
};
pub use self::sessions::{SessionPage, SessionQuery};
use self::shelves::Shelves;
pub use self::tools::Tools;
use super::Stamp;
use crate::config::Settings;
use crate::{Home, Queue};

pub struct Catalogue {
    readers: Readers,
    shelves: Mutex<Arc<Shelves>>,
    trees: Trees,
}

/// What was asked for is not in the ledger.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Missing(pub(crate) String);

#[derive(Debug, Clone, Copy, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    #[serde(default)]
    pub offset: usize,
    /// 50 unless given, and 0 for all.
    pub limit: Option<usize>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Changes {
    /// What to send as `after` next time.
    pub stamp: Stamp,
    pub sessions: Vec<SessionId>,
}

impl Catalogue {
    /// Reads nothing yet.
    pub fn new(home: Home, settings: Settings) -> Self {
        let readers = Readers::new(home, settings);
        Self { readers, shelves: Mutex::default(), trees: Trees::default() }
    }

    /// Does the work that the first question would have to wait for.
    pub fn warm_up(&self) -> Result<()> {
        self.facets(false)?;
        self.insights(&Scope::default(), None).map(drop)
    }

    /// All that the store has, whichever this is of.
    pub fn projects(&self) -> Result<Vec<Project>> {
        self.readers.lend()?.projects()
    }

    pub fn queue(&self) -> Result<Option<Queue>> {
        self.readers.lend()?.queue()
    }

    pub fn changes(&self, after: Option<Stamp>) -> Result<Changes> {
        // A page waits for its first stamp, and settling after a large import takes a while.
        let reader =
            if after.is_some() { self.readers.lend_settled() } else { self.readers.lend() }?;
        let stamp = reader.store.stamp()?;
        let touches =
            reader.store.touches_after(&reader.project, after.unwrap_or(stamp), usize::MAX)?;
        let sessions = touches.into_iter().filter_map(|touch| Some(touch.listing?.session.id));
        Ok(Changes { stamp, sessions: sessions.collect() })
    }

    /// Every session as it is now, and a reader for what the cards do not hold.
    fn current(&self) -> Result<(Arc<Shelves>, Loan<'_>)> {
        let mut shelves = self.shelves.lock();
        let reader = self.readers.lend_settled()?;
        if !shelves.are_current(&reader)? {
            Arc::make_mut(&mut shelves).restock(&reader)?;
        }
        Ok((Arc::clone(&shelves), reader))
    }
}

impl Paging {
    /// How many entries there are up to the page's end.
    fn reach(self) -> usize {
        match self.limit.unwrap_or(50) {
            0 => usize::MAX,
            limit => self.offset.saturating_add(limit),
        }
    }

    /// Sorts no more than the page takes.
    fn of<T>(self, mut all: Vec<T>, order: impl Fn(&T, &T) -> std::cmp::Ordering) -> Vec<T> {
        if self.reach() < all.len() {
            all.select_nth_unstable_by(self.reach(), &order);
            all.truncate(self.reach());
        }
        all.sort_unstable_by(order);
        all.split_off(self.offset.min(all.len()))
    }
}
