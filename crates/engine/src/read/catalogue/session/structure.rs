//! A session's tree without any content, small enough to send for 100,000 steps.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use anyhow::Result;
use hashlink::LinkedHashMap;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use utoipa::ToSchema;
use wakeline_analyze::metrics::{CostBasis, Spend};
use wakeline_model::{
    Detail, ProcessView, SessionId, Step, StepId, StepKind, StepStatus, Task, ThreadKind, Totals,
};

use crate::read::catalogue::Catalogue;
use crate::read::{InterruptionView, Reader, SessionView};

/// In characters.
const LONGEST_ERROR: usize = 200;

#[derive(Debug, Serialize, ToSchema)]
pub struct Structure {
    /// Its sums are those of the steps that are sent.
    pub session: SessionView,
    pub cost_basis: Option<CostBasis>,
    /// If not, there are more steps, and the numbers of these may still shift.
    pub is_whole: bool,
    pub step_count: usize,
    /// Whether its files can be shown and rolled back.
    pub has_checkpoints: bool,
    /// The earliest first.
    pub interruptions: Vec<InterruptionView>,
    /// In order of start. A step's number is its index plus one.
    pub steps: Vec<Node>,
    pub tasks: Vec<Task>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Node {
    pub id: StepId,
    /// With `first`, it may be one that is not sent.
    pub parent_id: Option<StepId>,
    pub kind: StepKind,
    pub name: String,
    pub status: StepStatus,
    /// Since the session's start.
    pub start_ms: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub duration_ms: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub input_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub output_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub cost_usd: Option<f64>,
    /// How it begins.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub error: Option<String>,
    /// Left out for the main one.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub thread: Option<ThreadKind>,
    /// An index into `tasks`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub task: Option<usize>,
    /// Set if it was read out of a model's text.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub derived: Option<bool>,
    /// The same for steps that do the same and end alike.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub likeness: Option<String>,
    /// Of a `heal` step, once that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub helped: Option<bool>,
    /// Set for a `heal` step that was only recorded.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub dry_run: Option<bool>,
    /// Of a step that the kernel saw.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub process: Option<ProcessView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub pid: Option<u32>,
    /// Set for a model call of whose reply the capture missed some.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub incomplete: Option<bool>,
    /// Set for a model call that a replay served from a recording.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub replayed: Option<bool>,
    /// Set for a time (`gap`) or a connection (`unread`) that the tracer could not see into.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub blind_spot: Option<bool>,
}

/// Turns steps' times into offsets, and their tasks into indices.
struct Numbering<'a> {
    origin: Timestamp,
    tasks: LinkedHashMap<&'a StepId, (usize, &'a Task)>,
}

impl Catalogue {
    /// With `first`, a long session that would take a while to read gives only so many steps.
    pub fn structure(&self, session: &SessionId, first: Option<usize>) -> Result<Structure> {
        let reader = self.readers.lend()?;
        let listing = reader.listing(session)?;
        // First, so that in a live session their evidence is among the steps.
        let interruptions = reader.interruptions_of(session)?;
        let (steps, count_if_cut) = match first {
            Some(most) => {
                let (steps, all) = reader.store.first_steps(listing.edition, most)?;
                (steps.into(), (all > most).then_some(all))
            }
            None => (self.trees.steps(&reader, &listing)?, None),
        };

        let (plans, mut spend) = (reader.plans(&steps)?, Spend::default());
        let mut numbering = Numbering::new(listing.session.started_at);
        let node = |step| {
            let own = Step::call(step).map(|_| reader.spend(step, &plans)).unwrap_or_default();
            spend += own;
            with_effect(numbering.node(step, own.totals), step, &reader)
        };
        let nodes = steps.iter().map(node).collect::<Result<_>>()?;
        let tool_calls = steps.iter().filter(|step| step.kind() == StepKind::Tool).count() as u64;
        Ok(Structure {
            has_checkpoints: self.has_checkpoints(&reader, &listing.session),
            session: SessionView::new(listing.session, spend.totals, tool_calls, reader.now),
            cost_basis: spend.billing.cost_basis,
            is_whole: count_if_cut.is_none(),
            step_count: count_if_cut.unwrap_or(steps.len()),
            interruptions,
            steps: nodes,
            tasks: numbering.tasks.values().map(|(_, task)| Task::clone(task)).collect(),
        })
    }
}

impl<'a> Numbering<'a> {
    fn new(origin: Timestamp) -> Self {
        Self { origin, tasks: LinkedHashMap::new() }
    }

    fn node(&mut self, step: &'a Step, totals: Totals) -> Node {
        Node {
            id: step.id.clone(),
            parent_id: step.parent_id.clone(),
            kind: step.kind(),
            name: step.name.clone(),
            status: step.status,
            start_ms: milliseconds(step.started_at.duration_since(self.origin)),
            duration_ms: step.duration().map(milliseconds),
            input_tokens: totals.usage.input_tokens,
            output_tokens: totals.usage.output_tokens,
            cost_usd: totals.cost_usd,
            error: step.error().map(|text| text.chars().take(LONGEST_ERROR).collect()),
            thread: step.thread.as_ref().map(|it| it.kind).filter(|it| *it != ThreadKind::Main),
            task: step.task.as_ref().map(|task| self.task(task)),
            derived: step.remarks.is_derived.then_some(true),
            likeness: likeness(step).map(|hash| format!("{:x}", hash >> 16)),
            helped: None,
            dry_run: None,
            process: step.process().map(Into::into),
            pid: step.remarks.pid,
            incomplete: step.is_incomplete().then_some(true),
            replayed: step.is_replayed().then_some(true),
            blind_spot: step.is_blind_spot().then_some(true),
        }
    }

    fn task(&mut self, task: &'a Task) -> usize {
        let next = self.tasks.len();
        // `or_insert` alone would move a known task to the back.
        match self.tasks.get(&task.id) {
            Some((index, _)) => *index,
            None => self.tasks.entry(&task.id).or_insert((next, task)).0,
        }
    }
}

/// An action's facts are content, so only those of `heal` steps are read.
fn with_effect(node: Node, step: &Step, reader: &Reader) -> Result<Node> {
    if step.kind() != StepKind::Heal {
        return Ok(node);
    }
    let facts = reader.contents().details(&step.remarks.details)?.attributes;
    let fact = |name| facts.get(name)?.as_bool();
    Ok(Node { helped: fact("helped"), dry_run: fact("dry_run"), ..node })
}

fn milliseconds(duration: SignedDuration) -> f64 {
    duration.as_nanos() as f64 / 1e6
}

/// `None` where too little is known to call two steps alike.
fn likeness(step: &Step) -> Option<u64> {
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    let deed = match &step.detail {
        _ if step.process().is_some() || step.is_blind_spot() => return None,
        Detail::Tool(tool) => hasher.hash_one(tool.arguments_mark?),
        Detail::Model { call, .. } => hasher.hash_one((&call.finish_reason, call.http_status)),
        Detail::Approval { decision, .. } => hasher.hash_one(decision.map(|it| it as u8)),
        Detail::UnknownRequest(request) => hasher.hash_one(request.http_status),
        Detail::Plain(StepKind::StateChange | StepKind::Decision) => {
            hasher.hash_one(&step.remarks.details)
        }
        // In a loop, thoughts and the spans around calls are worded anew each time.
        Detail::InferredAgent | Detail::Plain(_) => 0,
    };
    Some(hasher.hash_one((step.kind(), &step.name, step.status as u8, deed)))
}
