//! Reads the ledger back, with content and cost filled in.

mod audit;
pub mod catalogue;
mod content;
pub mod dataset;
pub mod diff;
mod events;
pub mod gist;
mod indexing;
pub mod insights;
mod interruptions;
mod notes;
mod progress;
mod search;
mod sessions;
mod spans;
mod spending;
pub mod stats;
mod steps;
mod sums;
mod views;

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use tracing::debug;
use wakeline_model::prices::Prices;
use wakeline_model::{Project, Step, Totals};
pub use wakeline_store::{Checks, InterruptionFilter, Period, SessionFilter, Stamp};
use wakeline_store::{Queue, Store};

pub use self::audit::{AuditEntry, AuditKind};
pub use self::content::{CallContent, RequestView};
pub use self::events::{EventFeed, Start};
pub use self::interruptions::{
    InterruptionGroup, InterruptionGrouping, InterruptionStats, InterruptionView,
};
#[doc(hidden)]
pub use self::progress::todos_in_script;
pub use self::progress::{Check, Command, Progress, Todo};
pub use self::search::{Hit, Search, Snippet};
pub use self::spans::SpanBatch;
pub(crate) use self::spans::Trace as SpanTrace;
pub use self::spending::{Group, Grouping, Spending, Total};
pub(crate) use self::steps::find_step;
pub use self::views::{
    ModelView, NoteView, SessionView, StepDetail, StepView, ToolView, Trace, VitalsView,
    Whereabouts,
};
use crate::config::Settings;
pub use crate::index::TextKind;
use crate::{Health, Home, holder, projects};

/// How long a reader waits for the worker of a store on ClickHouse.
pub(crate) const WORKER_PATIENCE: Duration = Duration::from_secs(5);

pub struct Reader {
    pub(crate) store: Box<dyn Store>,
    prices: Prices,
    pricing: String,
    home: Home,
    project: Project,
    now: Timestamp,
    /// Live processes that hold calls which this reader cannot see.
    pub lagging: Vec<Health>,
    /// Why what ended runs left behind could not be stored.
    pub backlog_errors: Vec<anyhow::Error>,
}

impl Reader {
    /// Brings the store up to date first, as far as it can be written.
    pub fn open(home: &Home, settings: &Settings) -> Result<Self> {
        let stored = Self::as_stored(home, settings)?;
        let live = holder::flush_live(home).into_iter().map(|(_, health)| health);
        let lagging = live.filter(|health| health.store_error.is_some()).collect();
        let mut reader = Self { lagging, ..stored };
        reader.store.await_fold(WORKER_PATIENCE)?;
        reader.settle(home).map(|()| reader)
    }

    /// Finishes what writers have left undone.
    fn settle(&mut self, home: &Home) -> Result<()> {
        self.store.catch_up()?;
        self.backlog_errors = holder::sweep(home, self.store.as_mut());
        if let Err(error) = self.store.weigh_costs() {
            debug!(%error, "the next reader will look for spikes of cost");
        }
        self.now = Timestamp::now();
        Ok(())
    }

    /// Reads what is stored now, and asks no process for more.
    pub(crate) fn as_stored(home: &Home, settings: &Settings) -> Result<Self> {
        let (store, prices) = (home.open_store()?, settings.prices()?);
        Ok(Self {
            store,
            pricing: sums::pricing(&prices),
            prices,
            home: home.clone(),
            project: home.project().clone(),
            now: Timestamp::now(),
            lagging: Vec::new(),
            backlog_errors: Vec::new(),
        })
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    /// All that the store has, the default one first.
    pub fn projects(&self) -> Result<Vec<Project>> {
        projects::all(self.store.as_ref())
    }

    /// `None` for a store that has no worker.
    pub fn queue(&self) -> Result<Option<Queue>> {
        Ok(self.store.queue()?)
    }

    /// How many are in no session, as they are damaged.
    pub fn skipped_observations(&self) -> Result<u64> {
        Ok(self.store.skipped_observations()?)
    }

    pub(crate) fn turn_to(&mut self, project: &Project) {
        self.project.clone_from(project);
    }

    pub(crate) fn totals(&self, step: &Step) -> Totals {
        step.call().map(|call| Totals::of(call, self.prices.cost(call))).unwrap_or_default()
    }
}
