//! A request between its sending and its outcome.

use jiff::Timestamp;
use serde_json::Value;
use wakeline_model::StepId;

use super::Side;
use super::message::{Answer, Id};

/// The HTTP exchange that carried a message. Standard input and output have none.
pub(super) type Stream = Option<u64>;

pub(super) struct Request {
    pub(super) step: StepId,
    pub(super) parent: Option<StepId>,
    pub(super) from: Side,
    pub(super) id: Id,
    pub(super) stream: Stream,
    pub(super) method: String,
    pub(super) params: Value,
    pub(super) sent_at: Timestamp,
    pub(super) awaits: Awaits,
    pub(super) progress_updates: u64,
    /// Whether its response came from a recording.
    pub(super) is_replayed: bool,
}

/// A response need not be the outcome: it may only say how that will come.
pub(super) enum Awaits {
    Response,
    /// The end of the task with this id, which the sender polls.
    Task(String),
    /// To be sent again under a new id, with answers to the questions that came at this time.
    Retry {
        questions: Value,
        asked_at: Timestamp,
    },
}

#[derive(Clone)]
pub(super) enum Outcome {
    Answered(Answer),
    /// With the reason, if one was given.
    Cancelled(Option<String>),
    /// The transport or the server's process failed.
    Failed(String),
    Unanswered,
}

impl Request {
    pub(super) fn is_tool_call(&self) -> bool {
        self.method == "tools/call"
    }

    /// Whether it is about the connection, and no part of the agent's work.
    pub(super) fn is_housekeeping(&self) -> bool {
        let is_work = ["tools/call", "resources/read", "prompts/get"].contains(&&*self.method);
        !is_work && !is_question(&self.method)
    }

    pub(super) fn is_awaiting_response(&self) -> bool {
        matches!(self.awaits, Awaits::Response)
    }

    /// Whether the client sent it in this exchange, and has had no response.
    pub(super) fn is_sent_on(&self, stream: u64) -> bool {
        self.from == Side::Client && self.stream == Some(stream) && self.is_awaiting_response()
    }

    pub(super) fn is_awaiting_task(&self, task: &Value) -> bool {
        matches!(&self.awaits, Awaits::Task(id) if task["taskId"] == **id)
    }

    pub(super) fn is_retried_by(&self, method: &str, params: &Value) -> bool {
        let is_same = |field| self.params.get(field) == params.get(field);
        matches!(self.awaits, Awaits::Retry { .. })
            && self.method == method
            && ["inputResponses", "requestState"].iter().any(|it| params.get(it).is_some())
            && ["name", "uri", "arguments"].into_iter().all(is_same)
    }
}

/// Whether a server needs its answer to go on with a call.
pub(super) fn is_question(method: &str) -> bool {
    ["sampling/createMessage", "elicitation/create"].contains(&method)
}

impl Awaits {
    /// `None` if `result` is the outcome.
    pub(super) fn after(result: &Value, request: &Request, at: Timestamp) -> Option<Self> {
        let task = |task: &Value| Some(Self::Task(task["taskId"].as_str()?.to_owned()));
        match result["resultType"].as_str() {
            Some("input_required") => {
                Some(Self::Retry { questions: result["inputRequests"].clone(), asked_at: at })
            }
            Some("task") => task(result),
            // Before 2026-07-28, the sender asks for a task.
            _ => request.params.get("task").and_then(|_| task(&result["task"])),
        }
    }
}

impl Outcome {
    /// `None` while the task goes on, or its result has yet to be fetched.
    pub(super) fn of_task(task: &Value) -> Option<Self> {
        let message = task["statusMessage"].as_str().map(str::to_owned);
        match (task["status"].as_str()?, task.get("result"), task.get("error")) {
            ("completed", result, _) => Some(Self::Answered(Ok(result?.clone()))),
            ("failed", _, Some(error)) => Some(Self::Answered(Err(error.clone()))),
            ("failed", ..) => Some(Self::Failed(message.unwrap_or("its task failed".to_owned()))),
            ("cancelled", ..) => Some(Self::Cancelled(message)),
            _ => None,
        }
    }
}
