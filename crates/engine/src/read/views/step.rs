//! A step, as it is printed.

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;
use utoipa::openapi::{ObjectBuilder, RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};
use wakeline_model::{
    Api, CallSummary, Decision, Detail, Details, Digest, ObservationKey, Outcome, Part,
    ProcessView, Source, Step, StepId, StepKind, StepStatus, Task, Thread, ToolCall, ToolUse,
    Totals, Usage,
};

use crate::read::content::{CallContent, Contents};

#[derive(Debug, Serialize, ToSchema)]
pub struct StepView {
    pub id: StepId,
    pub number: usize,
    pub parent_id: Option<StepId>,
    pub kind: StepKind,
    pub name: String,
    pub status: StepStatus,
    pub started_at: Timestamp,
    pub ended_at: Option<Timestamp>,
    pub duration_ms: Option<i64>,
    pub sources: Vec<Source>,
    /// Whether it was read out of a model's text.
    pub derived: bool,
    pub thread: Option<Thread>,
    pub task: Option<Task>,
    /// A failed tool's result, where no source says more.
    pub error: Option<String>,
    /// What could not be decoded, or is amiss though the step may have worked.
    pub problem: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub pid: Option<u32>,
    /// Of a step that the kernel saw.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub process: Option<ProcessView>,
    /// Set for a time (`gap`) or a connection (`unread`) that the tracer could not see into.
    #[serde(rename = "blind_spot", skip_serializing_if = "std::ops::Not::not")]
    pub is_blind_spot: bool,
    #[serde(flatten)]
    pub detail: StepDetail,
    /// Those of a model step are read only when it is shown alone.
    #[serde(flatten)]
    pub details: Details,
    #[serde(skip)]
    pub(in crate::read) aliases: Vec<StepId>,
    #[serde(skip)]
    pub(in crate::read) stored_details: Vec<Digest>,
    /// Of this step alone.
    #[serde(skip)]
    pub totals: Totals,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum StepDetail {
    Model(Box<ModelView>),
    Tool(Box<ToolView>),
    Approval { call_id: Option<String>, decision: Option<Decision> },
    UnknownRequest { http_status: Option<u16> },
    Plain {},
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ModelView {
    pub model: Option<String>,
    pub provider: Option<String>,
    pub api: Option<Api>,
    pub url: Option<String>,
    pub http_status: Option<u16>,
    pub streamed: Option<bool>,
    pub first_token_ms: Option<u64>,
    /// Whether the capture missed some of the reply, so that how the call ended is not known.
    pub incomplete: bool,
    /// Whether a replay served it from a recording, for free.
    pub replayed: bool,
    pub usage: Usage,
    /// Whether the call ended before its final count.
    pub usage_is_partial: bool,
    pub estimated_usage: Option<Usage>,
    pub cost_usd: Option<f64>,
    pub finish_reason: Option<String>,
    pub tool_calls: Vec<ToolCall>,
    pub error_code: Option<String>,
    #[serde(flatten)]
    #[schema(ignore)]
    pub content: Option<CallContent>,
    #[serde(skip)]
    pub(in crate::read) observations: Vec<ObservationKey>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ToolView {
    pub call_id: Option<String>,
    pub arguments: Value,
    pub result: Option<String>,
    #[serde(skip)]
    pub(in crate::read) stored: ToolUse,
}

impl StepView {
    pub(in crate::read) fn new(totals: Totals, step: Step, number: usize) -> Self {
        let (kind, duration) = (step.kind(), step.duration());
        let error = step.error().map(str::to_owned);
        let problem = step.call().and_then(|call| call.problem.clone());
        let (process, is_blind_spot) = (step.process().map(Into::into), step.is_blind_spot());
        let detail = match step.detail {
            Detail::InferredAgent | Detail::Plain(_) => StepDetail::Plain {},
            Detail::Model { call, observations } => {
                StepDetail::Model(Box::new(ModelView::new(*call, observations, totals)))
            }
            Detail::Tool(stored) => StepDetail::Tool(Box::new(ToolView {
                call_id: stored.call_id.clone(),
                arguments: Value::Null,
                result: None,
                stored,
            })),
            Detail::Approval { call_id, decision } => StepDetail::Approval { call_id, decision },
            Detail::UnknownRequest(request) => {
                StepDetail::UnknownRequest { http_status: request.http_status }
            }
        };
        Self {
            id: step.id,
            number,
            parent_id: step.parent_id,
            kind,
            name: step.name,
            status: step.status,
            started_at: step.started_at,
            ended_at: step.ended_at,
            duration_ms: duration.map(|duration| duration.as_millis() as i64),
            sources: step.sources,
            derived: step.remarks.is_derived,
            thread: step.thread,
            task: step.task,
            error,
            problem: problem.or(step.remarks.problem),
            pid: step.remarks.pid,
            process,
            is_blind_spot,
            detail,
            details: Details::default(),
            aliases: step.aliases,
            stored_details: step.remarks.details,
            totals,
        }
    }

    /// The model call that asked for this tool.
    pub(in crate::read) fn caller(&self) -> Option<&StepId> {
        match &self.detail {
            StepDetail::Tool(tool) => tool.stored.caller.as_ref(),
            _ => None,
        }
    }

    /// Returns the call and its place in the reply, if this is a tool step.
    pub(in crate::read) fn fill_in_tool(
        &mut self,
        contents: &Contents<'_>,
    ) -> Result<Option<(usize, ToolCall)>> {
        let StepDetail::Tool(tool) = &mut self.detail else { return Ok(None) };
        tool.arguments = contents.arguments(&tool.stored)?;
        tool.result = tool.stored_result(contents)?;
        if self.status == StepStatus::Error && self.error.is_none() {
            self.error.clone_from(&tool.result);
        }
        let (id, name) = (tool.call_id.clone(), self.name.clone());
        Ok(Some((tool.stored.position, ToolCall { id, name, arguments: tool.arguments.clone() })))
    }
}

impl ToolView {
    pub(in crate::read) fn stored_result(&self, contents: &Contents<'_>) -> Result<Option<String>> {
        let result = contents.result(&self.stored)?;
        let result = result.filter(|result| !result.content.iter().any(Part::is_withheld));
        Ok(result.map(|result| Vec::from_iter(result.content.iter().map(as_text)).join("\n")))
    }
}

/// As one object with the fields of every variant, which is how a client meets it.
impl PartialSchema for StepDetail {
    fn schema() -> RefOr<Schema> {
        let mut all =
            ObjectBuilder::new().property("decision", Option::<Decision>::schema()).build();
        for variant in [ModelView::schema(), ToolView::schema()] {
            if let RefOr::T(Schema::Object(variant)) = variant {
                all.properties.extend(variant.properties);
            }
        }
        all.into()
    }
}

impl ToSchema for StepDetail {
    fn schemas(schemas: &mut Vec<(String, RefOr<Schema>)>) {
        ModelView::schemas(schemas);
        ToolView::schemas(schemas);
    }
}

impl ModelView {
    fn new(call: CallSummary, observations: Vec<ObservationKey>, totals: Totals) -> Self {
        Self {
            usage: totals.usage,
            cost_usd: totals.cost_usd,
            incomplete: call.outcome == Outcome::Incomplete,
            replayed: call.is_replayed,
            usage_is_partial: totals.partial_calls > 0,
            error_code: call.error().and_then(|error| error.code.clone()),
            model: call.model,
            api: call.api,
            url: call.url,
            http_status: call.http_status,
            streamed: call.streamed,
            first_token_ms: call.first_token_ms,
            estimated_usage: call.estimated_usage.filter(|_| !call.is_replayed),
            finish_reason: call.finish_reason,
            provider: call.provider,
            tool_calls: Vec::new(),
            content: None,
            observations,
        }
    }
}

pub(in crate::read) fn as_text(part: &Part) -> String {
    match part {
        Part::Text { text } => text.clone(),
        Part::Media { media_type, .. } => format!("[{}]", media_type.as_deref().unwrap_or("media")),
        Part::Other { value, .. } => value.to_string(),
        other => serde_json::to_string(other).unwrap_or_default(),
    }
}
