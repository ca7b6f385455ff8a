//! Shows a conversation's steps to the ledger's detectors, and says what the latest ones show.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use wakeline_analyze::Watch;
use wakeline_model::{
    Detail, Interruption, InterruptionId, InterruptionKind, Signs, Step, StepId, StepStatus, Task,
    Threshold, Tuning,
};

/// Named as the interruptions that they go by. Of two at once, the first is told of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[derive(strum::Display, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Trigger {
    TestRegression,
    DeadLoop,
    RepeatedError,
    NoProgress,
    LowToolSuccess,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Trouble {
    pub trigger: Trigger,
    /// A sentence that quotes nothing but the names of tools.
    pub finding: String,
    /// The number of the tool call that showed it. `None` if a reply did.
    pub step: Option<u64>,
}

pub(super) struct Lookout {
    usual: Detection,
    /// It speaks up at the second error, where the ledger waits for more.
    eager: Detection,
    steps: u64,
    tool_calls: u64,
    task: u64,
    /// The steps of the turn in hand.
    fresh: Vec<Seen>,
}

struct Seen {
    id: StepId,
    name: String,
    /// Among the tool calls, if it is one.
    number: Option<u64>,
}

struct Detection {
    watch: Watch,
    /// News of a change to the files comes late, and may take any of these back.
    found: BTreeMap<InterruptionId, Option<Interruption>>,
}

impl Lookout {
    /// Only the thresholds count: which troubles to act on is a setting of its own.
    pub(super) fn new(tuning: &Tuning) -> Self {
        let usual = Tuning { thresholds: tuning.thresholds.clone(), ..Tuning::default() };
        let mut eager = usual.clone();
        eager.thresholds.insert(Threshold::SameErrors, 2.0);
        let (usual, eager) = (Detection::new(usual), Detection::new(eager));
        Self { usual, eager, steps: 0, tool_calls: 0, task: 0, fresh: Vec::new() }
    }

    pub(super) fn see(
        &mut self,
        name: &str,
        time: Range<Timestamp>,
        status: StepStatus,
        detail: Detail,
        signs: Signs,
    ) {
        self.steps += 1;
        // Steps that end together are taken in the order of their ids.
        let id = StepId::from(format!("{:012}", self.steps));
        let step = Step {
            status,
            ended_at: Some(time.end),
            task: Some(Task { id: self.task.to_string().into(), title: None }),
            signs,
            ..Step::new(id.clone(), name.to_owned(), time.start, detail)
        };
        self.usual.watch.see_step(&step);
        self.eager.watch.see_step(&step);
        self.tool_calls += u64::from(step.tool_use().is_some());
        let number = step.tool_use().map(|_| self.tool_calls);
        self.fresh.push(Seen { id, name: step.name, number });
    }

    pub(super) fn begin_task(&mut self) {
        self.task += 1;
        self.end_turn();
    }

    pub(super) fn has_news(&self) -> bool {
        !self.fresh.is_empty()
    }

    /// `is_repeat` says that this turn ended in the very call and result that the one before did.
    pub(super) fn troubles(&mut self, is_repeat: bool) -> impl Iterator<Item = Trouble> {
        let is_sure = move |it: &Trouble| is_repeat && it.trigger == Trigger::RepeatedError;
        self.usual.troubles(&self.fresh).chain(self.eager.troubles(&self.fresh).filter(is_sure))
    }

    pub(super) fn end_turn(&mut self) {
        self.fresh.clear();
        self.usual.found.clear();
        self.eager.found.clear();
    }
}

impl Detection {
    fn new(tuning: Tuning) -> Self {
        Self { watch: Watch::tuned(Arc::new(tuning)), found: BTreeMap::new() }
    }

    fn troubles(&mut self, fresh: &[Seen]) -> impl Iterator<Item = Trouble> {
        self.found.extend(self.watch.take_news().interruptions);
        self.found.values().flatten().filter_map(|found| {
            Trouble::of(found, fresh.iter().find(|it| found.steps.last() == Some(&it.id))?)
        })
    }
}

impl Trouble {
    fn of(found: &Interruption, shown_by: &Seen) -> Option<Self> {
        let trigger = match found.kind {
            InterruptionKind::TestRegression => Trigger::TestRegression,
            InterruptionKind::DeadLoop => Trigger::DeadLoop,
            InterruptionKind::RepeatedError => Trigger::RepeatedError,
            InterruptionKind::NoProgress => Trigger::NoProgress,
            InterruptionKind::LowToolSuccess => Trigger::LowToolSuccess,
            _ => return None,
        };
        // A loop keeps its first words, though other tools have joined it since.
        let finding = match found.subject.as_ref().is_none_or(|it| *it == shown_by.name) {
            true => found.summary.clone(),
            false => "The agent goes round the same calls, with the same results".to_owned(),
        };
        Some(Self { trigger, finding, step: shown_by.number })
    }
}
