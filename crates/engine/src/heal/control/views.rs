//! What a person is shown of a live session, and what they can say to it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use wakeline_model::SessionId;

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct LiveState {
    /// Whether a live `run`, or a `proxy` that heals, has the session and has not stopped it.
    pub can_steer: bool,
    /// Null if none has it.
    pub state: Option<LiveCourse>,
    /// Why it is paused or stopped.
    pub reason: Option<String>,
    pub approvals: Vec<Approval>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum LiveCourse {
    Going,
    Paused,
    Stopped,
}

/// A reply that waits for a person. It may hold several calls, which are answered together.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Approval {
    pub id: String,
    pub session_id: SessionId,
    pub agent: Option<String>,
    pub tool: String,
    /// All of it, or else the arguments as JSON.
    pub command: String,
    /// The name of the rule that holds it.
    pub rule: String,
    pub asked_at: Timestamp,
    /// When it is denied, if nobody has answered.
    pub expires_at: Timestamp,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ApprovalAnswer {
    pub approve: bool,
    /// The model is told that of a denial.
    pub reason: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Steering {
    pub action: SteeringAction,
    /// The note, or the reason for a pause or a stop.
    pub text: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[derive(strum::Display, strum::EnumString, strum::VariantNames)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum SteeringAction {
    Pause,
    Continue,
    Stop,
    Note,
}

/// What the person at the terminal of a `run` or a `proxy` needs to know at once.
#[derive(Debug, Clone)]
pub enum Notice {
    Waiting(Approval),
    Paused {
        session: SessionId,
        why: String,
    },
    /// Why nothing can be approved or steered.
    Unreachable(String),
}

/// Shows a notice, given whether an agent has that terminal. It may block.
pub type Herald = fn(&Notice, bool);
