//! Reads the ledger back, with content and cost filled in.

mod audit;
pub mod catalogue;
mod content;
pub mod dataset;
pub mod diff;
mod events;
pub mod gist;
pub mod insights;
mod interruptions;
mod notes;
mod progress;
mod search;
mod spans;
mod spending;
pub mod stats;
mod sums;
mod traced;
mod views;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use jiff::Timestamp;
use tracing::debug;
use wakeline_model::prices::Prices;
use wakeline_model::{
    Digest, Observation, ObservationKey, Project, Session, SessionId, Step, StepId, StepKind,
    Totals,
};
pub use wakeline_store::{Checks, InterruptionFilter, Period, SessionFilter, Stamp};
use wakeline_store::{Queue, Store};

pub use self::audit::{AuditEntry, AuditKind};
use self::catalogue::Missing;
use self::content::Contents;
pub use self::content::{CallContent, RequestView};
pub use self::events::{EventFeed, Start};
pub use self::interruptions::{
    InterruptionGroup, InterruptionGrouping, InterruptionStats, InterruptionView,
};
pub use self::progress::{Check, Command, Progress, Todo};
pub use self::search::{Hit, Search, Snippet};
pub use self::spans::SpanBatch;
pub(crate) use self::spans::Trace as SpanTrace;
pub use self::spending::{Group, Grouping, Spending, Total};
use self::sums::Sums;
pub use self::traced::{VitalsView, Whereabouts};
pub use self::views::{ModelView, NoteView, SessionView, StepDetail, StepView, ToolView, Trace};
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

    pub(crate) fn turn_to(&mut self, project: &Project) {
        self.project.clone_from(project);
    }

    /// Every filter passes through this on its way to the store.
    pub(crate) fn scoped(&self, filter: &SessionFilter) -> SessionFilter {
        SessionFilter { project: self.project.clone(), ..filter.clone() }
    }

    pub fn sessions(&self, filter: SessionFilter) -> Result<Vec<SessionView>> {
        let filter = SessionFilter { now: self.now, ..filter };
        let view = |(session, sums): (_, Sums)| sums.view(session, self.now);
        Ok(self.summed_sessions(&filter)?.into_iter().map(view).collect())
    }

    /// As it is now, by any of its names.
    pub fn session(&self, name: &SessionId) -> Result<SessionView> {
        let named = SessionFilter { session: Some(name.clone()), ..SessionFilter::default() };
        let found = self.sessions(named)?.pop();
        Ok(found.ok_or_else(|| Missing(format!("there is no session `{name}`")))?)
    }

    /// The latest to start first.
    pub fn matching(&self, filter: SessionFilter) -> Result<Vec<Session>> {
        Ok(self.store.sessions(&SessionFilter { now: self.now, ..self.scoped(&filter) })?)
    }

    /// The same, for a caller that will read the steps of each in turn.
    fn touring(&self, filter: SessionFilter) -> Result<Vec<Session>> {
        let found =
            self.store.listings(&SessionFilter { now: self.now, ..self.scoped(&filter) })?;
        self.store.read_ahead(&Vec::from_iter(found.iter().map(|listing| listing.edition)))?;
        Ok(found.into_iter().map(|listing| listing.session).collect())
    }

    /// An id, a unique prefix of one, or `last`: the latest to start, in `folder` if it has any.
    pub fn resolve(&self, reference: &str, folder: &Path) -> Result<Session> {
        if reference == "last" {
            return self.last_but(None, folder);
        }
        let mut found = self.store.find_sessions(&self.project, reference)?;
        if found.len() > 1 {
            let ids: Vec<_> = found.iter().map(|session| session.id.as_str()).collect();
            bail!("several sessions start with `{reference}`: {}", ids.join(", "));
        }
        found.pop().ok_or_else(|| match self.project_with(reference) {
            Some(other) => anyhow!("`{reference}` is in another project; add `--project {other}`"),
            None => anyhow!("no session starts with `{reference}`; `wakeline sessions` lists them"),
        })
    }

    fn project_with(&self, reference: &str) -> Option<Project> {
        let has_it = |project: &Project| {
            self.store.find_sessions(project, reference).is_ok_and(|found| !found.is_empty())
        };
        self.projects().ok()?.into_iter().find(has_it)
    }

    /// What `last` would be without the session of whoever asks.
    pub fn last_but(&self, own: Option<&SessionId>, folder: &Path) -> Result<Session> {
        let latest = SessionFilter { limit: Some(2), ..SessionFilter::default() };
        let here =
            SessionFilter { folder: Some(folder.to_string_lossy().into()), ..latest.clone() };
        for filter in [here, latest] {
            let mut sessions = self.matching(filter)?.into_iter();
            if let Some(session) = sessions.find(|session| Some(&session.id) != own) {
                return Ok(session);
            }
        }
        let nothing = if own.is_some() { "no other session" } else { "nothing" };
        bail!("{nothing} is recorded yet; try `wakeline demo`, or `wakeline run -- AGENT`")
    }

    /// By any of its names, given whole.
    pub(crate) fn session_named(&self, name: &SessionId) -> Result<Option<Session>> {
        let named = SessionFilter { session: Some(name.clone()), ..SessionFilter::default() };
        Ok(self.matching(named)?.pop())
    }

    pub(crate) fn names(&self, session: &SessionId) -> Result<Vec<SessionId>> {
        Ok(self.store.names(&self.project, session)?)
    }

    pub(crate) fn steps(&self, session: &SessionId) -> Result<Vec<Step>> {
        Ok(self.store.steps(&self.project, session)?)
    }

    /// By each step's id and aliases.
    pub fn step_numbers(&self, session: &SessionId) -> Result<HashMap<StepId, usize>> {
        let numbered = |(step, number): (Step, usize)| {
            step.aliases.into_iter().chain([step.id]).map(move |id| (id, number))
        };
        Ok(self.steps(session)?.into_iter().zip(1..).flat_map(numbered).collect())
    }

    /// A session with its steps, but not yet their content: see [`Self::fill_in`].
    pub fn trace(&self, session: Session) -> Result<Trace> {
        // First, so that in a live session their evidence is among the steps.
        let interruptions = self.interruptions_of(&session.id)?;
        let steps = self.steps(&session.id)?;
        let sums = self.sum_up(&steps);
        let view = |(step, number)| StepView::new(self.totals(&step), step, number);
        let steps = steps.into_iter().zip(1..).map(view).collect();
        Ok(Trace { session: sums.view(session, self.now), steps, interruptions })
    }

    /// Reads the tools' arguments and results, and the details of all but model steps.
    pub fn fill_in(&self, trace: &mut Trace) -> Result<()> {
        let contents = Contents(self.store.as_ref());
        let mut calls_by_model_step: HashMap<_, BTreeMap<_, _>> = HashMap::new();
        for step in &mut trace.steps {
            // A provider returned no call for a step that was derived.
            if let Some((position, call)) = step.fill_in_tool(&contents)?.filter(|_| !step.derived)
            {
                calls_by_model_step
                    .entry(step.caller().cloned())
                    .or_default()
                    .insert((position, step.number), call);
            }
            if step.kind != StepKind::Model {
                step.details = contents.details(&step.stored_details)?;
            }
        }
        for step in &mut trace.steps {
            if let StepDetail::Model(model) = &mut step.detail {
                let calls = calls_by_model_step.remove(&Some(step.id.clone()));
                model.tool_calls = calls.unwrap_or_default().into_values().collect();
            }
        }
        Ok(())
    }

    /// Leaves only the step of this id or number, with all that it was sent and answered.
    pub fn narrow_to_step(&self, trace: &mut Trace, reference: &str) -> Result<()> {
        let id = trace.find_step(reference)?;
        trace.interruptions.retain(|found| found.interruption.steps.contains(&id));
        trace.steps.retain(|step| step.id == id || step.caller() == Some(&id));
        self.fill_in(trace)?;
        trace.steps.retain(|step| step.id == id);
        trace.steps.iter_mut().try_for_each(|step| self.fill_in_call(step))
    }

    /// The steps that an interruption rests on, with their content.
    pub fn evidence(&self, found: &InterruptionView) -> Result<Vec<StepView>> {
        let found_sessions = self.store.find_sessions(&self.project, found.session_id.as_str())?;
        let Some(session) = found_sessions.into_iter().next() else { return Ok(Vec::new()) };
        let mut trace = self.trace(session)?;
        trace.steps.retain(|step| found.interruption.steps.contains(&step.id));
        self.fill_in(&mut trace).map(|()| trace.steps)
    }

    /// Reads all that a model step was sent and answered.
    pub fn fill_in_call(&self, step: &mut StepView) -> Result<()> {
        let StepDetail::Model(model) = &mut step.detail else { return Ok(()) };
        let contents = Contents(self.store.as_ref());
        let sightings = self.sightings(&model.observations)?;
        let calls: Vec<_> = sightings.iter().filter_map(Observation::model_call).collect();
        model.content = Some(contents.of_sightings(&calls)?);
        step.details = contents.details(&step.stored_details)?;
        Ok(())
    }

    pub(crate) fn observations(&self, session: &SessionId) -> Result<Vec<Observation>> {
        Ok(self.store.observations(&self.project, session)?)
    }

    /// What each source saw of a call, the most trusted first.
    pub(crate) fn sightings(&self, keys: &[ObservationKey]) -> Result<Vec<Observation>> {
        let find = |key| self.store.observation(&self.project, key).transpose();
        Ok(keys.iter().filter_map(find).collect::<Result<_, _>>()?)
    }

    /// Content by a digest that came from outside, as any text can hold a reference to media.
    /// `None` also for that of another project.
    pub(crate) fn media(&self, digest: Digest) -> Result<Option<Vec<u8>>> {
        let Some(bytes) = self.store.content(digest)? else { return Ok(None) };
        let key = self.home.in_project(self.project.clone()).project_key()?.digests;
        // A store that was moved without its secret still shows its media, unless it is shared.
        let is_own = key.has_made(digest, &bytes) || self.projects()? == [self.project.clone()];
        Ok(is_own.then_some(bytes))
    }

    pub(crate) fn totals(&self, step: &Step) -> Totals {
        step.call().map(|call| Totals::of(call, self.prices.cost(call))).unwrap_or_default()
    }
}
