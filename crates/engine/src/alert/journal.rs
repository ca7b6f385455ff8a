//! What this process has stored, which is all that it alerts on.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use wakeline_heal::ActionKind;
use wakeline_model::{
    Detail, Digest, Event, Observation, ObservationKey, Phase, Project, Source, Step, StepId,
    StepKind,
};
use wakeline_store::Batch;

use super::AlertKind;
use super::watch::Wait;

/// Anything older is history, and pages nobody.
pub(super) const FRESH_FOR: SignedDuration = SignedDuration::from_mins(15);
/// Records that have no times are given their file's, a nanosecond apart.
const SHORTEST_MEASURED: SignedDuration = SignedDuration::from_micros(1);

/// Written by whatever records, and read by the [`Alerter`](super::Alerter).
#[derive(Clone)]
pub struct Journal {
    opened_at: Timestamp,
    pages: Arc<Mutex<Pages>>,
}

#[derive(Default)]
struct Pages {
    arrivals: Vec<Arrival>,
    /// The last word of something that never reached the store.
    loss: Option<String>,
    outage: Option<Outage>,
}

/// As much of a fresh observation as rules ask about.
#[derive(Debug, Clone)]
pub(super) struct Arrival {
    pub(super) project: Project,
    pub(super) key: ObservationKey,
    pub(super) source: Source,
    /// The model step that it would be, were it the only word of that call.
    pub(super) call: Option<Box<Step>>,
    pub(super) tells_of_loss: bool,
    pub(super) halt: Option<Halt>,
    pub(super) wait: Option<Wait>,
}

/// The start of a pause or a stop that healing makes. A dry run's has none.
#[derive(Debug, Clone)]
pub(super) struct Halt {
    pub(super) kind: AlertKind,
    pub(super) step: StepId,
    pub(super) details: Option<Digest>,
}

/// The store has taken nothing since then.
#[derive(Debug, Clone)]
pub(super) struct Outage {
    pub(super) since: Timestamp,
    pub(super) error: String,
}

impl Journal {
    pub(super) fn open(now: Timestamp) -> Self {
        Self { opened_at: now, pages: Arc::default() }
    }

    pub(crate) fn note_stored(&self, batch: &Batch, now: Timestamp) {
        let arrivals = self.news_among(&batch.observations, now - FRESH_FOR, now);
        self.pages.lock().arrivals.extend(arrivals);
        self.note_recovery();
    }

    pub(crate) fn note_recovery(&self) {
        self.pages.lock().outage = None;
    }

    pub(crate) fn note_failure(&self, error: &anyhow::Error, now: Timestamp) {
        self.pages.lock().outage.get_or_insert(Outage { since: now, error: format!("{error:#}") });
    }

    pub(crate) fn note_loss(&self, summary: String) {
        self.pages.lock().loss = Some(summary);
    }

    pub(super) fn take_loss(&self) -> Option<String> {
        self.pages.lock().loss.take()
    }

    pub(super) fn take_arrivals(&self) -> Vec<Arrival> {
        std::mem::take(&mut self.pages.lock().arrivals)
    }

    pub(super) fn outage(&self) -> Option<Outage> {
        self.pages.lock().outage.clone()
    }

    /// What was observed before `since` is history.
    pub(super) fn news_among(
        &self,
        stored: &[Observation],
        since: Timestamp,
        now: Timestamp,
    ) -> Vec<Arrival> {
        let is_fresh = |observation: &&Observation| {
            let at = observation.observed_at;
            // An old data set that was copied a minute ago would pass for news.
            let may_be_undated = observation.source == Source::Log
                && at.duration_since(observation.started_at()) < SHORTEST_MEASURED;
            (since..=now + FRESH_FOR).contains(&at) && (!may_be_undated || at >= self.opened_at)
        };
        stored.iter().filter(|it| is_work(it)).filter(is_fresh).map(Arrival::of).collect()
    }
}

/// An annotation or a replayed call is no sign of life, and spends nothing.
fn is_work(observation: &Observation) -> bool {
    let is_replayed = observation.model_call().is_some_and(|call| call.summary.is_replayed);
    !observation.is_afterwards() && observation.annotation().is_none() && !is_replayed
}

impl Halt {
    fn of(observation: &Observation) -> Option<Self> {
        let Event::Activity(activity) = &observation.event else { return None };
        let summary = &activity.summary;
        let is_begun = (observation.source, summary.kind, summary.phase)
            == (Source::Run, StepKind::Heal, Phase::Begin);
        let name = summary.name.as_deref().filter(|_| is_begun)?;
        let kinds =
            [(ActionKind::Pause, AlertKind::Paused), (ActionKind::Stop, AlertKind::Stopped)];
        let (_, kind) = kinds.into_iter().find(|(action, _)| <&str>::from(action) == name)?;
        Some(Self { kind, step: observation.step_id(), details: observation.details })
    }
}

impl Arrival {
    fn of(observation: &Observation) -> Self {
        let (call, dropped) = match &observation.event {
            Event::ModelCall(call) => (Some(&call.summary), 0),
            Event::Activity(activity) => (activity.summary.roll_up.as_deref(), 0),
            Event::Loss { calls } => (None, *calls),
            Event::Note(note) => (None, note.dropped_calls),
            _ => (None, 0),
        };
        let call = call.map(|call| {
            let detail = Detail::Model { call: Box::new(call.clone()), observations: Vec::new() };
            Box::new(Step::new(observation.step_id(), call.name().into(), call.started_at, detail))
        });
        let (key, source) = (observation.key.clone(), observation.source);
        let (halt, wait) = (Halt::of(observation), Wait::of(observation));
        let project = observation.project.clone();
        Self { project, key, source, call, tells_of_loss: dropped > 0, halt, wait }
    }

    pub(super) fn model(&self) -> Option<&str> {
        self.call.as_ref().map(|step| step.name.as_str())
    }
}
