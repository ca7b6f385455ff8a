//! A record that is any other step than a model call.

use wakeline_model::{ActivitySummary, Outcome, ReportedActivity, StepKind, StepStatus};

use super::{call, failure, tool};
use crate::otlp::draft::{Draft, Kind};
use crate::otlp::field::Field;

pub(super) fn of(draft: &mut Draft<'_>, kind: Kind) -> ReportedActivity {
    let step_kind = match kind {
        Kind::Agent => StepKind::Agent,
        Kind::Tool => StepKind::Tool,
        Kind::Approval => StepKind::Approval,
        _ => StepKind::Other,
    };
    let name = name(draft, kind);
    let (started_at, ended_at) = (draft.record.started_at, draft.record.ended_at);
    let mut summary = ActivitySummary::new(step_kind, name, started_at, ended_at);
    match failure::outcome(draft, None) {
        Outcome::Complete => {}
        Outcome::Cancelled | Outcome::Incomplete => summary.status = StepStatus::Cancelled,
        Outcome::Failed(error) => {
            (summary.status, summary.error) = (StepStatus::Error, Some(error.message));
        }
    }
    if draft.has(Field::InputTokens) || draft.has(Field::OutputTokens) {
        let sum = call::summary(draft);
        // A framework that saw no calls writes zeros.
        let is_counted = sum.usage().and_then(|usage| usage.total_tokens()) > Some(0);
        summary.roll_up = is_counted.then(|| Box::new(sum));
    }
    if matches!(kind, Kind::Tool | Kind::Approval) {
        summary.call_id = draft.take_text(Field::ToolCallId);
    }
    (summary.phase, summary.decision) = (draft.phase, draft.decision);
    if kind == Kind::Tool { tool::of(draft, summary) } else { summary.into() }
}

fn name(draft: &mut Draft<'_>, kind: Kind) -> Option<String> {
    let is_of_tool = matches!(kind, Kind::Tool | Kind::Approval);
    let tool = is_of_tool.then(|| draft.take_text(Field::ToolName)).flatten();
    let own = draft.take_text(Field::Name);
    let record = &draft.record;
    let operations = ["execute_tool ", "invoke_agent ", "tool_approval ", "tools/call "];
    let target = operations.iter().find_map(|operation| record.name.strip_prefix(operation));
    let spans = match kind {
        Kind::Approval => target,
        Kind::Tool | Kind::Agent => target.or(Some(&record.name)),
        // A log line's own words are content, which a payload policy may withhold.
        _ if record.name.is_empty() && !record.is_span => Some("log"),
        _ => Some(record.name.as_str()),
    };
    tool.or(own).or(spans.map(str::to_owned)).filter(|name| !name.is_empty())
}
