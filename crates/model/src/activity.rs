//! A step other than a model call, which a source reports outright.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{CallSummary, Mark, PartRef, ProcessFacts, Signs, StepKind, StepStatus, is_default};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Activity {
    pub summary: ActivitySummary,
    pub arguments: Option<PartRef>,
    pub result: Option<PartRef>,
    /// Of the arguments alone, as sources spell a tool's name differently.
    pub arguments_mark: Option<Mark>,
    /// Those of a reply are for its roll-up.
    #[serde(default, skip_serializing_if = "is_default")]
    pub signs: Signs,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ActivitySummary {
    pub kind: StepKind,
    /// An approval has the name of its tool.
    pub name: Option<String>,
    pub phase: Phase,
    /// Equal to the end where the source gives only one time.
    pub started_at: Timestamp,
    pub ended_at: Timestamp,
    pub status: StepStatus,
    /// Of the tool call that this is, or that this approval is for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call_id: Option<String>,
    /// Why it failed, where its result does not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// What is amiss though it may have worked, such as arguments that break the tool's schema.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decision: Option<Decision>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pid: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub process: Option<Box<ProcessFacts>>,
    /// The usage that it sums up. This counts as a call only where no call inside it has usage.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub roll_up: Option<Box<CallSummary>>,
}

/// Some sources tell of a step's beginning and its end apart. The two pair by `call_id`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    Whole,
    Begin,
    End,
}

/// How an approval was answered.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[derive(utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Decision {
    Approved,
    Denied,
}

impl ActivitySummary {
    /// One that is whole and went well.
    pub fn new(
        kind: StepKind,
        name: Option<String>,
        started_at: Timestamp,
        ended_at: Timestamp,
    ) -> Self {
        Self {
            kind,
            name,
            phase: Phase::Whole,
            started_at,
            ended_at,
            status: StepStatus::Ok,
            call_id: None,
            error: None,
            problem: None,
            decision: None,
            pid: None,
            process: None,
            roll_up: None,
        }
    }
}
