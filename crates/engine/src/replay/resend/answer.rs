use serde::Serialize;
use wakeline_model::{CallSummary, Outcome, Part, SessionStatus, StepStatus, Totals, Usage};

/// How one call was answered. Its JSON has the names that a step's has.
#[derive(Debug, Serialize)]
pub struct Answer {
    pub model: Option<String>,
    pub status: StepStatus,
    pub http_status: Option<u16>,
    pub error: Option<String>,
    pub finish_reason: Option<String>,
    pub output: Vec<Part>,
    pub usage: Usage,
    pub cost_usd: Option<f64>,
    pub duration_ms: i64,
    pub first_token_ms: Option<u64>,
    #[serde(skip)]
    pub totals: Totals,
}

impl Answer {
    pub(super) fn new(call: &CallSummary, output: Vec<Part>, cost_usd: Option<f64>) -> Self {
        let totals = Totals::of(call, cost_usd);
        Self {
            model: call.model.clone(),
            status: match call.outcome {
                Outcome::Complete | Outcome::Incomplete => StepStatus::Ok,
                Outcome::Cancelled => StepStatus::Cancelled,
                Outcome::Failed(_) => StepStatus::Error,
            },
            http_status: call.http_status,
            error: call.error().map(|error| error.message.clone()),
            finish_reason: call.finish_reason.clone(),
            output,
            usage: totals.usage,
            cost_usd,
            duration_ms: call.ended_at.duration_since(call.started_at).as_millis() as i64,
            first_token_ms: call.first_token_ms,
            totals,
        }
    }

    /// Of a session that is this call alone.
    pub(super) fn verdict(&self) -> SessionStatus {
        match self.status {
            StepStatus::Ok => SessionStatus::Succeeded,
            StepStatus::Error => SessionStatus::Failed,
            StepStatus::Cancelled | StepStatus::Unanswered => SessionStatus::Stopped,
        }
    }
}
