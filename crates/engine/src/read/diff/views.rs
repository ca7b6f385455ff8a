//! The shapes that `diff` prints. Their JSON is a public interface: only ever add to it.

use serde::Serialize;
use utoipa::ToSchema;
use wakeline_analyze::diff::{Aspect, Pair};
use wakeline_model::{StepId, StepKind, StepStatus, ThreadKind};

use super::{CheckResult, Passage, Script, Tally};
use crate::checkpoints::FileResult;
use crate::read::SessionView;

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = SessionDiff)]
pub struct Diff {
    pub a: SideView,
    pub b: SideView,
    /// Null if no step is known to differ.
    pub parting: Option<Parting>,
    /// Calls, by tool.
    pub tools: Vec<Tally>,
    /// By type.
    pub interruptions: Vec<Tally>,
    pub files: Vec<FileResult>,
    pub checks: Vec<CheckResult>,
    /// Every model and tool step of both. A thread comes whole, after the step that started it.
    pub steps: Vec<PairView>,
}

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = DiffSide)]
pub struct SideView {
    pub session: SessionView,
    /// Null if its source records no times.
    pub duration_ms: Option<i64>,
    /// If not, its steps are compared by names, statuses and digests.
    pub has_content: bool,
    /// If not, its files are not known.
    pub has_checkpoints: bool,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Parting {
    /// An index into `steps`.
    pub pair: usize,
    /// The number of A's step. Where only B has one, that of A's next step, or else of its last.
    pub a: Option<usize>,
    /// Likewise for B.
    pub b: Option<usize>,
    pub difference: Vec<Passage>,
}

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = StepPair)]
pub struct PairView {
    pub a: Option<StepLabel>,
    pub b: Option<StepLabel>,
    pub state: PairState,
    pub changes: Vec<Aspect>,
    /// What too little was kept of to tell.
    pub unknown: Vec<Aspect>,
    pub thread: ThreadKind,
    /// How many threads it is nested in.
    pub depth: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum PairState {
    Same,
    Changed,
    OnlyA,
    OnlyB,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct StepLabel {
    pub id: StepId,
    pub number: usize,
    pub kind: StepKind,
    pub name: String,
    pub status: StepStatus,
    /// A tool's command or path, a reply's first words, or else its error.
    pub headline: Option<String>,
    pub replayed: bool,
}

impl SideView {
    pub(super) fn new(session: SessionView, script: &Script, has_checkpoints: bool) -> Self {
        let elapsed = session.last_seen_at.duration_since(session.started_at).as_millis() as i64;
        let duration_ms = (elapsed > 0).then_some(elapsed);
        Self { session, duration_ms, has_content: script.has_content, has_checkpoints }
    }
}

impl PairView {
    pub(super) fn new(pair: Pair, scripts: &[Script; 2]) -> Self {
        let Pair { steps, thread, depth, changes, unknown } = pair;
        let state = match steps {
            [_, None] => PairState::OnlyA,
            [None, _] => PairState::OnlyB,
            _ if changes.is_empty() => PairState::Same,
            _ => PairState::Changed,
        };
        let [a, b] = [0, 1].map(|side| Some(StepLabel::new(&scripts[side], steps[side]?)));
        Self { a, b, state, changes, unknown, thread, depth }
    }
}

impl StepLabel {
    fn new(script: &Script, index: usize) -> Self {
        let step = &script.steps[index];
        Self {
            id: step.id.clone(),
            number: index + 1,
            kind: step.kind(),
            name: step.name.clone(),
            status: step.status,
            headline: script.headlines[index].clone(),
            replayed: step.is_replayed(),
        }
    }
}
