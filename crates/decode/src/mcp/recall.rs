//! The way back from a recorded step to the request that it was, and its answer.

use serde_json::{Value, json};
use wakeline_model::{Details, Phase, ReportedActivity, StepKind, StepStatus};

use super::attributes::{ERROR_CODE, LOCATOR, METHOD, SENDER};
use super::{Side, content};

/// As the official SDKs report a connection that has closed.
const NO_CONNECTION: i64 = -32_000;

pub struct Recalled {
    /// See [`Server::locator`](super::Server::locator). Early recordings have none.
    pub locator: Option<String>,
    pub method: String,
    pub params: Value,
    /// A result or an error object. `None` if neither came.
    pub answer: Option<Result<Value, Value>>,
}

/// `None` for a step that was no request of the client's.
pub fn recall(activity: ReportedActivity, details: Details) -> Option<Recalled> {
    let text = |name| details.attributes.get(name)?.as_str().map(str::to_owned);
    let method = text(METHOD).filter(|_| text(SENDER).as_deref() == Some(Side::Client.name()))?;
    let params = match activity.summary.kind {
        StepKind::Tool => json!({"name": activity.summary.name, "arguments": activity.arguments}),
        _ => details.input.clone(),
    };
    Some(Recalled { locator: text(LOCATOR), method, params, answer: answer(activity, details) })
}

fn answer(activity: ReportedActivity, details: Details) -> Option<Result<Value, Value>> {
    let (ReportedActivity { summary, result, .. }, Details { output, attributes, .. }) =
        (activity, details);
    if let Some(result) = result {
        return Some(Ok(content::call_result(result, output, &attributes)));
    }
    match (summary.phase, summary.status, summary.error) {
        (_, _, Some(message)) => {
            let code = attributes.get(ERROR_CODE).and_then(Value::as_i64).unwrap_or(NO_CONNECTION);
            Some(Err(content::error_object(code, &message, output)))
        }
        // A refusal of `server/discover` is recorded as its result.
        (Phase::Whole, StepStatus::Ok, _) if output["code"].is_i64() => Some(Err(output)),
        (Phase::Whole, StepStatus::Ok, _) => Some(Ok(output)),
        _ => None,
    }
}
