//! Events that are a step other than a model call.

use wakeline_model::{
    ActivitySummary, Decision, Details, Part, Phase, ReportedActivity, StepKind, StepStatus,
    Subject, ToolResult, UnknownRequest,
};

use super::clock::Span;
use super::fields::{EventError, Fields, Names, Result, Words};
use super::kind::Kind;
use crate::json::Read;

const TOOL: Names = &["name", "tool", "tool_name"];
pub(super) const CALL_ID: Names = &["call_id", "tool_call_id", "tool_use_id"];

const STATUSES: &Words<StepStatus> = &[
    (StepStatus::Ok, &["ok", "success", "succeeded", "done", "completed"]),
    (StepStatus::Error, &["error", "failed", "failure", "fail"]),
    (StepStatus::Cancelled, &["cancelled", "canceled"]),
    (StepStatus::Unanswered, &["unanswered", "pending", "running", "started"]),
];
const DECISIONS: &Words<Decision> = &[
    (Decision::Approved, &["approved", "approve", "allowed", "allow", "granted", "yes", "true"]),
    (Decision::Denied, &["denied", "deny", "rejected", "reject", "no", "false"]),
];

/// The fields that hold a step's name, input and output.
pub(super) struct Layout {
    pub(super) name: Names,
    pub(super) input: Names,
    pub(super) output: Names,
}

impl Layout {
    pub(super) fn of(kind: StepKind) -> Self {
        let plain = Self { name: &["name"], input: &["input"], output: &["output"] };
        match kind {
            StepKind::Thought => {
                Self { output: &["text", "content", "thought", "message", "output"], ..plain }
            }
            StepKind::StateChange => Self {
                name: &["name", "key", "field"],
                input: &["from", "old", "old_value", "old_state", "from_state", "before"],
                output: &[
                    "to",
                    "new",
                    "new_value",
                    "new_state",
                    "to_state",
                    "after",
                    "value",
                    "state",
                ],
            },
            StepKind::Decision => Self {
                name: &["name", "question"],
                output: &["chosen", "choice", "selected", "decision"],
                ..plain
            },
            // `input` and `output` are what people call a tool's arguments and its result.
            StepKind::Tool => Self { name: TOOL, input: &["span_input"], output: &["span_output"] },
            StepKind::Approval => Self { name: TOOL, ..plain },
            StepKind::Other
            | StepKind::Agent
            | StepKind::Process
            | StepKind::Model
            | StepKind::Check
            | StepKind::Heal => Self {
                name: &["name", "action", "action_type"],
                input: &["input", "arguments", "args", "params"],
                output: &["output", "result", "returns"],
            },
        }
    }
}

pub(super) fn read(
    fields: &mut Fields,
    kind: Kind,
    span: Span,
    details: &mut Details,
) -> Result<ReportedActivity> {
    let step = if let Kind::Step(step) = kind { step } else { StepKind::Tool };
    let layout = Layout::of(step);
    let name = match kind {
        Kind::Step(StepKind::Tool | StepKind::Other) => Some(fields.required(layout.name)?),
        _ => fields.text(layout.name)?,
    };
    let (status, error) = outcome(fields)?;
    let is_open = status == Some(StepStatus::Unanswered) && span.end.is_none();
    let mut activity = ReportedActivity::from(ActivitySummary {
        phase: if is_open { Phase::Begin } else { Phase::Whole },
        status: status.unwrap_or(StepStatus::Ok),
        error,
        problem: fields.text(&["problem"])?,
        pid: fields.parsed(&["pid"])?,
        ..ActivitySummary::new(step, name, span.start, span.last())
    });
    let has_ended = status.is_some() || span.end.is_some();
    match kind {
        Kind::Step(StepKind::Tool) => tool_call(fields, &mut activity, has_ended)?,
        Kind::ToolResult => tool_result(fields, &mut activity)?,
        Kind::Step(StepKind::Approval) => approval(fields, &mut activity.summary, has_ended)?,
        Kind::Step(StepKind::Decision) => {
            fields.rename(&["alternatives", "options"]);
            fields.rename(&["reason", "reasoning", "rationale", "why"]);
        }
        _ => {}
    }
    details.input = fields.any(layout.input).unwrap_or_default();
    details.output = fields.any(layout.output).unwrap_or_default();
    Ok(activity)
}

pub(super) fn http_request(fields: &mut Fields, span: Span) -> Result<Subject> {
    Ok(Subject::Request(UnknownRequest {
        started_at: span.start,
        ended_at: span.last(),
        method: fields.text(&["method"])?.unwrap_or_else(|| "GET".to_owned()),
        url: fields.required(&["url"])?,
        http_status: fields.parsed(&["http_status", "status_code", "status"])?,
    }))
}

/// The status if any field tells it, and the error's message.
pub(super) fn outcome(fields: &mut Fields) -> Result<(Option<StepStatus>, Option<String>)> {
    let error = fields.any(&["error"]).filter(|it| !it.is_blank() && *it != false);
    let is_error = fields.parsed::<bool>(&["is_error"])?;
    let is_error = is_error.or(fields.parsed::<bool>(&["success", "ok"])?.map(|is_ok| !is_ok));
    let is_error = error.as_ref().map(|_| true).or(is_error);
    let implied = is_error.map(|it| if it { StepStatus::Error } else { StepStatus::Ok });
    let message = error.filter(|it| *it != true).map(|it| it["message"].or(&it).to_text());
    Ok((fields.known_word(&["status"], STATUSES).or(implied), message))
}

fn tool_call(fields: &mut Fields, tool: &mut ReportedActivity, has_ended: bool) -> Result<()> {
    tool.summary.call_id = fields.text(CALL_ID)?;
    tool.arguments = fields.any(&["arguments", "args", "input", "params", "parameters"]);
    tool.result = result(fields, &tool.summary, &["result", "output"])?;
    if !has_ended && tool.result.is_none() {
        tool.summary.phase = Phase::Begin;
    }
    Ok(())
}

fn tool_result(fields: &mut Fields, tool: &mut ReportedActivity) -> Result<()> {
    tool.summary.phase = Phase::End;
    tool.summary.call_id = fields.text(CALL_ID)?;
    if tool.summary.call_id.is_none() && tool.summary.name.is_none() {
        return Err(EventError::Missing(CALL_ID[0]));
    }
    tool.result = result(fields, &tool.summary, &["result", "output", "content", "response"])?;
    Ok(())
}

fn result(fields: &mut Fields, tool: &ActivitySummary, names: Names) -> Result<Option<ToolResult>> {
    let parts = fields.parsed(&["parts"])?;
    let content = parts.or_else(|| Some(vec![Part::text(fields.any(names)?.to_text())]));
    Ok(content.map(|content| ToolResult {
        call_id: tool.call_id.clone(),
        name: None,
        content,
        is_error: tool.status == StepStatus::Error,
    }))
}

fn approval(fields: &mut Fields, approval: &mut ActivitySummary, has_ended: bool) -> Result<()> {
    approval.call_id = fields.text(CALL_ID)?;
    approval.decision = (fields.word(&["decision", "approved"], DECISIONS)?)
        .or_else(|| fields.known_word(&["status"], DECISIONS));
    if !has_ended {
        approval.phase = if approval.decision.is_some() { Phase::End } else { Phase::Begin };
    }
    Ok(())
}
