use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;
use wakeline_model::{Interruption, InterruptionId, InterruptionKind, Severity, StepId};

/// A detected failure, with its repeats. A person's Esc or Ctrl-C is not one.
// The JSON of `Interruption` itself is what is stored.
#[derive(Serialize, ToSchema)]
#[serde(remote = "Interruption")]
#[schema(as = Interruption)]
pub(crate) struct ShownInterruption {
    id: InterruptionId,
    #[serde(rename = "type")]
    kind: InterruptionKind,
    severity: Severity,
    /// When it first showed, and when last.
    at: Timestamp,
    last_at: Timestamp,
    /// The step at which it first showed.
    #[serde(rename = "step_id")]
    step: Option<StepId>,
    /// The evidence, in order. Of very many steps, the first and the last.
    steps: Vec<StepId>,
    count: u64,
    /// Null where no usage was reported.
    wasted_tokens: Option<u64>,
    /// The model or tool that it is about. With the type, it is the cause across sessions.
    subject: Option<String>,
    summary: String,
}
