//! A model call, a tool call or a change of files, as detectors see it.

use std::iter::Sum;
use std::ops::Add;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use wakeline_model::{
    Act, CallSummary, Complaint, FileSigns, Intent, Mark, ReplySigns, ResultSigns, Step, StepId,
    StepStatus, TestRun, Thread, ThreadKind, ToolUse, Tuning,
};

use crate::detectors::{Diagnosis, call, tool};

#[derive(Debug, PartialEq)]
pub(crate) struct Move {
    pub(crate) id: StepId,
    pub(crate) name: String,
    pub(crate) started_at: Timestamp,
    /// When it ended, or began if it has not.
    pub(crate) at: Timestamp,
    pub(crate) thread: Option<Thread>,
    pub(crate) task: Option<StepId>,
    /// What it shows by itself.
    pub(crate) diagnosis: Option<Box<Diagnosis>>,
    pub(crate) tuning: Arc<Tuning>,
    pub(crate) kind: Kind,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Kind {
    Call(Call),
    Tool(Tool),
    Files(FileSigns),
}

#[derive(Debug, PartialEq)]
pub(crate) struct Call {
    pub(crate) status: StepStatus,
    pub(crate) is_replayed: bool,
    pub(crate) spend: Spend,
    pub(crate) reply: Arc<ReplySigns>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Tool {
    pub(crate) status: StepStatus,
    position: usize,
    pub(crate) arguments: Option<Mark>,
    pub(crate) intent: Arc<Intent>,
    pub(crate) result: Option<Arc<ResultSigns>>,
}

/// What is not known stays `None`, and adds nothing.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[derive(serde::Serialize, serde::Deserialize)]
pub(crate) struct Spend {
    pub(crate) tokens: Option<u64>,
    pub(crate) cost_usd: Option<f64>,
}

impl Move {
    /// `None` for a step of another kind, and for a tool of which nothing can be said yet.
    pub(crate) fn of(step: &Step, tuning: &Arc<Tuning>) -> Option<Self> {
        let (kind, diagnosis) = match (step.call(), step.tool_use()) {
            (Some(summary), _) => {
                let seen = Call::of(step, summary);
                let diagnosis = call::diagnose(step, summary, &seen.reply, tuning);
                (Kind::Call(seen), diagnosis)
            }
            (_, Some(usage)) => {
                let seen = Tool::of(step, usage);
                let diagnosis = tool::diagnose(step, &seen);
                if !seen.is_answered() && diagnosis.is_none() && seen.act() != Act::Delegate {
                    return None;
                }
                (Kind::Tool(seen), diagnosis)
            }
            _ => (Kind::Files(**step.signs.files.as_ref()?), None),
        };
        let at = match &kind {
            Kind::Files(change) => change.at,
            _ => step.ended_at.unwrap_or(step.started_at),
        };
        Some(Self {
            id: step.id.clone(),
            name: step.name.clone(),
            started_at: step.started_at,
            at,
            thread: step.thread.clone(),
            task: step.task.as_ref().map(|task| task.id.clone()),
            diagnosis: diagnosis.map(Box::new),
            tuning: Arc::clone(tuning),
            kind,
        })
    }

    pub(crate) fn order(&self) -> impl Ord {
        (self.at, self.started_at, self.tool().map(|tool| tool.position), &self.id)
    }

    pub(crate) fn call(&self) -> Option<&Call> {
        if let Kind::Call(call) = &self.kind { Some(call) } else { None }
    }

    pub(crate) fn tool(&self) -> Option<&Tool> {
        if let Kind::Tool(tool) = &self.kind { Some(tool) } else { None }
    }

    pub(crate) fn thread_of(&self, kind: ThreadKind) -> Option<&StepId> {
        self.thread.as_ref().filter(|thread| thread.kind == kind).map(|thread| &thread.id)
    }

    pub(crate) fn duration(&self) -> SignedDuration {
        self.at.duration_since(self.started_at)
    }
}

impl Call {
    fn of(step: &Step, summary: &CallSummary) -> Self {
        let reply = step.signs.reply.clone().unwrap_or_default();
        let tokens = summary.usage().and_then(|usage| usage.total_tokens());
        let is_replayed = summary.is_replayed;
        let spend =
            if is_replayed { Spend::default() } else { Spend { tokens, cost_usd: reply.cost_usd } };
        Self { status: step.status, is_replayed, spend, reply }
    }
}

impl Tool {
    fn of(step: &Step, usage: &ToolUse) -> Self {
        let (intent, result) =
            (step.signs.intent.clone().unwrap_or_default(), step.signs.result.clone());
        let is_silent = result.as_ref().is_some_and(|result| result.complaint.is_none());
        Self {
            status: match step.status {
                // That is how a search says that it found nothing.
                StepStatus::Error if intent.act == Act::Read && is_silent => StepStatus::Ok,
                StepStatus::Error => ResultSigns::failure(result.as_deref()),
                status => status,
            },
            position: usage.position,
            arguments: usage.arguments_mark,
            intent,
            result,
        }
    }

    pub(crate) fn act(&self) -> Act {
        self.intent.act
    }

    /// Whether it ran to an end, good or bad.
    pub(crate) fn is_answered(&self) -> bool {
        matches!(self.status, StepStatus::Ok | StepStatus::Error)
    }

    pub(crate) fn gist(&self) -> Option<Mark> {
        self.result.as_ref().map(|result| result.gist)
    }

    pub(crate) fn complaint(&self) -> Option<&Complaint> {
        self.result.as_ref()?.complaint.as_ref()
    }

    /// By its status, or by its words where no status says so.
    pub(crate) fn went_wrong(&self) -> bool {
        self.status == StepStatus::Error || self.complaint().is_some()
    }

    pub(crate) fn tests(&self) -> Option<TestRun> {
        self.result.as_ref()?.tests
    }

    pub(crate) fn runs_tests(&self) -> bool {
        self.intent.runs_tests(self.tests())
    }
}

impl Spend {
    /// As known as this is, and nothing.
    pub(crate) fn zero(self) -> Self {
        Self { tokens: self.tokens.map(|_| 0), cost_usd: self.cost_usd.map(|_| 0.0) }
    }
}

impl Add for Spend {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            tokens: self.tokens.into_iter().chain(other.tokens).reduce(u64::saturating_add),
            cost_usd: self.cost_usd.into_iter().chain(other.cost_usd).reduce(f64::add),
        }
    }
}

impl Sum for Spend {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}
