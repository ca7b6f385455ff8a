use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{InterruptionId, StepId};

/// A detected failure, with its repeats. A person's Esc or Ctrl-C is not one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Interruption {
    pub id: InterruptionId,
    #[serde(rename = "type")]
    pub kind: InterruptionKind,
    pub severity: Severity,
    /// When it first showed, and when last.
    pub at: Timestamp,
    pub last_at: Timestamp,
    /// The step at which it first showed.
    pub step: Option<StepId>,
    /// The evidence, in order. Of very many steps, the first and the last.
    pub steps: Vec<StepId>,
    pub count: u64,
    /// `None` where no usage was reported.
    pub wasted_tokens: Option<u64>,
    /// The model or tool that it is about. With the type, it is the cause across sessions.
    pub subject: Option<String>,
    pub summary: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[derive(strum::Display, strum::EnumString, strum::VariantNames, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum InterruptionKind {
    AgentCrash,

    LlmError,
    SseTruncated,
    ContextOverflow,
    TokenLimit,
    AuthError,
    RateLimit,
    NetworkTimeout,
    ServiceUnavailable,
    ResourceExhaustion,
    StateMachineError,
    SafetyFilter,
    EmptyResponse,
    SlowResponse,

    ToolFailure,
    UnauthorizedAction,
    InvalidToolCall,
    MaskedFailure,

    DeadLoop,
    RetryStorm,
    RepeatedError,
    NoProgress,
    TestRegression,
    LowToolSuccess,
    UnverifiedClaim,
    WeakenedCheck,
    StaleContext,
    CostSpike,
    BudgetExceeded,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[derive(strum::Display, strum::EnumString, strum::VariantNames, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Severity {
    Low,
    Medium,
    High,
    Critical,
}

/// What a person made of an interruption.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Resolution {
    #[serde(rename = "as")]
    pub ruling: Ruling,
    pub at: Timestamp,
    pub note: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ruling {
    /// Holds until it happens again.
    Resolved,
    FalseAlarm,
}

impl InterruptionKind {
    pub fn severity(self) -> Severity {
        use InterruptionKind::*;
        match self {
            AgentCrash | DeadLoop | RetryStorm | BudgetExceeded => Severity::Critical,
            LlmError | SseTruncated | ContextOverflow | AuthError | NetworkTimeout
            | ServiceUnavailable | ResourceExhaustion | StateMachineError | UnauthorizedAction
            | MaskedFailure | RepeatedError | UnverifiedClaim | WeakenedCheck => Severity::High,
            TokenLimit | RateLimit | SafetyFilter | EmptyResponse | InvalidToolCall
            | NoProgress | TestRegression | LowToolSuccess | StaleContext | CostSpike => {
                Severity::Medium
            }
            SlowResponse | ToolFailure => Severity::Low,
        }
    }
}
