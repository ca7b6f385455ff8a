//! What two sessions come to: their tools, their interruptions and their checks.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;
use utoipa::ToSchema;
use wakeline_analyze::likeness::Likeness;
use wakeline_model::{StepKind, StepStatus, TestRun};

use crate::read::{Check, Reader, Trace};

/// How many of something each session has.
#[derive(Debug, Serialize, ToSchema)]
#[schema(as = DiffTally)]
pub struct Tally {
    pub name: String,
    pub a: u64,
    pub b: u64,
}

/// A check of `run`, or a test command of the agent's own.
#[derive(Debug, Serialize, ToSchema)]
pub struct CheckResult {
    pub name: String,
    /// Its last outcome. Null if that session never ran it.
    pub a: Option<CheckOutcome>,
    pub b: Option<CheckOutcome>,
}

#[derive(Debug, Clone, Copy, Serialize, ToSchema)]
pub struct CheckOutcome {
    pub step_number: usize,
    pub verdict: Verdict,
    /// Where a test runner's summary tells.
    pub passed_tests: Option<u32>,
    pub failed_tests: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[schema(as = CheckVerdict)]
pub enum Verdict {
    Passed,
    Failed,
    Undecided,
}

pub(super) fn tools(traces: &[Trace; 2]) -> Vec<Tally> {
    tally(traces.each_ref().map(|trace| {
        trace.steps.iter().filter(|step| step.kind == StepKind::Tool).map(|it| it.name.clone())
    }))
}

pub(super) fn interruptions(traces: &[Trace; 2]) -> Vec<Tally> {
    let found = traces.each_ref().map(|trace| trace.interruptions.iter());
    tally(found.map(|found| found.map(|it| it.interruption.kind.to_string())))
}

fn tally(names: [impl Iterator<Item = String>; 2]) -> Vec<Tally> {
    let mut counts = BTreeMap::<String, [u64; 2]>::new();
    for (side, names) in names.into_iter().enumerate() {
        names.for_each(|name| counts.entry(name).or_default()[side] += 1);
    }
    counts.into_iter().map(|(name, [a, b])| Tally { name, a, b }).collect()
}

impl Reader {
    pub(super) fn checks(
        &self,
        traces: &[Trace; 2],
        likeness: &Likeness,
    ) -> Result<Vec<CheckResult>> {
        let mut outcomes = BTreeMap::<String, [Option<CheckOutcome>; 2]>::new();
        for (side, trace) in traces.iter().enumerate() {
            let tested = self.progress(trace, None)?.checks.into_iter();
            let tested = tested.map(|Check { command, tests }| {
                let name = command.text.map_or(command.tool, |text| likeness.text(&text).into());
                (name, CheckOutcome::new(command.step_number, command.status, tests))
            });
            let checked = trace.steps.iter().filter(|step| step.kind == StepKind::Check);
            let checked =
                checked.map(|it| (it.name.clone(), CheckOutcome::new(it.number, it.status, None)));
            for (name, outcome) in tested.chain(checked) {
                outcomes.entry(name).or_default()[side] = Some(outcome);
            }
        }
        Ok(outcomes.into_iter().map(|(name, [a, b])| CheckResult { name, a, b }).collect())
    }
}

impl CheckOutcome {
    fn new(step_number: usize, status: StepStatus, tests: Option<TestRun>) -> Self {
        let (passed_tests, failed_tests) = tests.map(|it| (it.passed, it.failed)).unzip();
        let verdict = match (status, failed_tests) {
            (StepStatus::Error, _) | (_, Some(1..)) => Verdict::Failed,
            (StepStatus::Ok, _) => Verdict::Passed,
            _ => Verdict::Undecided,
        };
        Self { step_number, verdict, passed_tests, failed_tests }
    }
}
