//! The nodes of a session's tree. They are derived, so their shape may change with the fold.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::{
    CallSummary, Decision, Digest, Mark, ObservationKey, Outcome, PartRef, ProcessFacts, Signs,
    Source, StepId, UnknownRequest,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub id: StepId,
    /// The ids under which its other sources know it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<StepId>,
    pub parent_id: Option<StepId>,
    pub name: String,
    pub status: StepStatus,
    pub started_at: Timestamp,
    pub ended_at: Option<Timestamp>,
    pub sources: Vec<Source>,
    pub thread: Option<Thread>,
    pub task: Option<Task>,
    pub detail: Detail,
    #[serde(default, skip_serializing_if = "Remarks::is_empty")]
    pub remarks: Remarks,
    /// For the detectors, which see a step as it is folded.
    #[serde(skip)]
    pub signs: Signs,
}

/// What sources may say of a step of any kind.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Remarks {
    /// One [`Document::Details`](crate::Document::Details) for each source that has any.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub details: Vec<Digest>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pid: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub process: Option<Box<ProcessFacts>>,
    /// Whether it was read out of a model's text.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_derived: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Detail {
    /// An agent that shows only in its calls.
    InferredAgent,
    Model {
        call: Box<CallSummary>,
        /// Those that hold its content, the most trusted first.
        observations: Vec<ObservationKey>,
    },
    Tool(ToolUse),
    Approval {
        call_id: Option<String>,
        decision: Option<Decision>,
    },
    UnknownRequest(UnknownRequest),
    /// A step that has only its remarks.
    Plain(StepKind),
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolUse {
    pub call_id: Option<String>,
    /// The model call that asked for it, if that was seen.
    pub caller: Option<StepId>,
    /// Its place among the tool calls of its reply.
    pub position: usize,
    pub arguments: Option<PartRef>,
    pub arguments_mark: Option<Mark>,
    pub result: Option<PartRef>,
}

/// In the order in which steps that start together are listed: parents first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Serialize, Deserialize, strum::IntoStaticStr, strum::EnumString, strum::VariantNames)]
#[derive(utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum StepKind {
    Agent,
    Other,
    Model,
    Thought,
    Decision,
    Tool,
    Approval,
    Process,
    StateChange,
    Check,
    Heal,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[derive(utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum StepStatus {
    Ok,
    Error,
    Cancelled,
    /// A tool call whose result, or an approval whose answer, has not been seen.
    Unanswered,
}

/// One line of conversation in a session.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Thread {
    pub id: StepId,
    pub kind: ThreadKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ThreadKind {
    Main,
    SubAgent,
    /// A call beside the conversation, such as one for a title or for routing.
    Side,
}

/// One user turn, and all that it set off.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Task {
    pub id: StepId,
    pub title: Option<String>,
}

impl Thread {
    pub fn side(first_call: &StepId) -> Self {
        Self { id: first_call.clone(), kind: ThreadKind::Side }
    }
}

impl Remarks {
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl Step {
    /// The name of a change that a checkpoint found.
    pub const FILES: &str = "files";
    pub const ROLLBACK: &str = "rollback";
    pub const RETRY: &str = "retry";
    /// A time in which the agent ran, and the tracer did not see it.
    pub const GAP: &str = "gap";
    /// A connection to a model's host, whose TLS the tracer could not read.
    pub const UNREAD: &str = "unread";

    /// Sources that record no times number their steps in nanoseconds.
    const SHORTEST_MEASURED: SignedDuration = SignedDuration::from_micros(1);

    /// One that has gone well, and is not placed yet.
    pub fn new(id: StepId, name: String, started_at: Timestamp, detail: Detail) -> Self {
        Self {
            id,
            aliases: Vec::new(),
            parent_id: None,
            name,
            status: StepStatus::Ok,
            started_at,
            ended_at: None,
            sources: Vec::new(),
            thread: None,
            task: None,
            detail,
            remarks: Remarks::default(),
            signs: Signs::default(),
        }
    }

    pub fn kind(&self) -> StepKind {
        match self.detail {
            Detail::InferredAgent => StepKind::Agent,
            Detail::Model { .. } => StepKind::Model,
            Detail::Tool(_) => StepKind::Tool,
            Detail::Approval { .. } => StepKind::Approval,
            Detail::UnknownRequest(_) => StepKind::Other,
            Detail::Plain(kind) => kind,
        }
    }

    pub fn call(&self) -> Option<&CallSummary> {
        match &self.detail {
            Detail::Model { call, .. } => Some(call),
            _ => None,
        }
    }

    pub fn error(&self) -> Option<&str> {
        let of_call = self.call().and_then(|call| Some(call.error()?.message.as_str()));
        of_call.or(self.remarks.error.as_deref())
    }

    /// Those that hold a call's content. A roll-up has none.
    pub fn observations(&self) -> &[ObservationKey] {
        match &self.detail {
            Detail::Model { observations, .. } => observations,
            _ => &[],
        }
    }

    /// Of the tool call that this is, or that this approval is for.
    pub fn call_id(&self) -> Option<&str> {
        match &self.detail {
            Detail::Tool(ToolUse { call_id, .. }) | Detail::Approval { call_id, .. } => {
                call_id.as_deref()
            }
            _ => None,
        }
    }

    pub fn tool_use(&self) -> Option<&ToolUse> {
        match &self.detail {
            Detail::Tool(tool) => Some(tool),
            _ => None,
        }
    }

    /// Of a step that the kernel saw.
    pub fn process(&self) -> Option<&ProcessFacts> {
        self.remarks.process.as_deref()
    }

    pub fn process_parent(&self) -> Option<&StepId> {
        self.process()?.parent.as_ref()
    }

    /// Whether it is the traced agent itself, which lasts as long as its session.
    pub fn is_agents_process(&self) -> bool {
        self.process().is_some_and(|process| process.parent.is_none())
    }

    /// Whether it marks a time or a connection that the tracer could not see into.
    pub fn is_blind_spot(&self) -> bool {
        self.detail == Detail::Plain(StepKind::Other)
            && self.sources == [Source::Ebpf]
            && [Self::GAP, Self::UNREAD].contains(&self.name.as_str())
    }

    /// Whether it is a model call whose end no source has seen.
    pub fn is_incomplete(&self) -> bool {
        self.call().is_some_and(|call| call.outcome == Outcome::Incomplete)
    }

    /// Whether it is a model call that a replay served from a recording.
    pub fn is_replayed(&self) -> bool {
        self.call().is_some_and(|call| call.is_replayed)
    }

    /// Whether it is a change to the workspace, which a checkpoint found or a rollback made.
    pub fn is_change_of_files(&self) -> bool {
        self.kind() == StepKind::StateChange && self.sources == [Source::Run]
    }

    /// An approval with a decision and no end. Its source says the same of a tool whether a person
    /// was asked or not.
    pub fn is_presumed_approval(&self) -> bool {
        self.ended_at.is_none() && matches!(self.detail, Detail::Approval { decision: Some(_), .. })
    }

    pub fn duration(&self) -> Option<SignedDuration> {
        let duration = self.ended_at?.duration_since(self.started_at);
        (duration >= Self::SHORTEST_MEASURED).then_some(duration)
    }

    /// Sorts steps by start. A step's number is its place in this order, from 1.
    pub fn order(&self) -> impl Ord + use<> {
        (self.started_at, self.kind(), self.tool_use().map(|tool| tool.position), self.id.clone())
    }
}
