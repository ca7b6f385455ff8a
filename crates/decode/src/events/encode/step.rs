//! The events of one step.

use serde_json::Value;
use wakeline_model::{Detail, Details, Part, ProcessView, SessionId, Step, StepKind};

use super::{CallContent, Draft, call};
use crate::events::activity::Layout;
use crate::events::kind::Kind;
use crate::events::scope::Exported;

/// All that a step refers to.
pub struct StepContent {
    pub details: Details,
    pub content: Content,
}

pub enum Content {
    None,
    Call(Box<CallContent>),
    Tool { arguments: Value, result: Option<Vec<Part>> },
}

/// A tool that has ended gives two events, and any other step one.
pub fn step(session: &SessionId, step: &Step, content: StepContent) -> Vec<Value> {
    let StepContent { details, content } = content;
    let mut exported = Exported {
        thread: step.thread.clone(),
        aliases: step.aliases.clone(),
        caller: step.tool_use().and_then(|tool| Some((tool.caller.clone()?, tool.position))),
        derived: step.remarks.is_derived,
        ..Exported::seen_by(&step.sources)
    };
    let kind = match step.detail {
        Detail::UnknownRequest(_) => Kind::HttpRequest,
        _ => Kind::Step(step.kind()),
    };
    let draft =
        head(kind, session, step).with("parent_id", &step.parent_id).with("time", step.started_at);
    let mut answer = None;
    let draft = match (&step.detail, content) {
        (Detail::Model { call, .. }, Content::Call(mut content)) => {
            exported.native = content.native.take();
            call::fields(outcome(draft, step), call, *content)
        }
        (_, Content::Tool { arguments, result }) => {
            answer = tool_result(session, step, result);
            named(draft, step).with("arguments", arguments)
        }
        (Detail::UnknownRequest(request), _) => draft
            .with("ended_at", request.ended_at)
            .with("method", &request.method)
            .with("url", &request.url)
            .with("http_status", request.http_status),
        (Detail::Approval { decision, .. }, _) => {
            outcome(named(draft, step), step).with("decision", decision)
        }
        _ => outcome(named(draft, step), step),
    };
    let draft = with_details(draft, step.kind(), details)
        .with("problem", &step.remarks.problem)
        .with("pid", step.remarks.pid)
        .with("process", step.process().map(ProcessView::from))
        .with("task", &step.task);
    [draft.finish(exported)].into_iter().chain(answer).collect()
}

fn head(kind: Kind, session: &SessionId, step: &Step) -> Draft {
    Draft::new(kind, session).with("id", &step.id).with_any("revision", revision(step))
}

/// Rises as more becomes known, so that a later export replaces an earlier one.
fn revision(step: &Step) -> u32 {
    let growing = step.duration().filter(|_| step.kind() == StepKind::Agent);
    let milliseconds = growing.map_or(0, |duration| duration.as_millis());
    u32::try_from(milliseconds + step.sources.len() as i128 - 1).unwrap_or(u32::MAX)
}

fn named(draft: Draft, step: &Step) -> Draft {
    let kind: &str = step.kind().into();
    let name = if step.name.trim().is_empty() { kind } else { &step.name };
    let needs_one = matches!(step.kind(), StepKind::Tool | StepKind::Other);
    draft.with("name", (needs_one || name != kind).then_some(name)).with("call_id", step.call_id())
}

fn outcome(draft: Draft, step: &Step) -> Draft {
    (draft.with("ended_at", step.ended_at))
        .with("status", step.status)
        .with("error", &step.remarks.error)
}

fn tool_result(session: &SessionId, step: &Step, result: Option<Vec<Part>>) -> Option<Value> {
    let draft = named(head(Kind::ToolResult, session, step).with("time", step.ended_at?), step)
        .with("status", step.status)
        .with("error", &step.remarks.error);
    let draft = match result.as_deref() {
        Some([Part::Text { text }]) => draft.with("result", text),
        parts => draft.with("parts", parts),
    };
    Some(draft.finish(Exported::seen_by(&step.sources)))
}

fn with_details(draft: Draft, kind: StepKind, details: Details) -> Draft {
    let Details { input, output, mut attributes } = details;
    let layout = Layout::of(kind);
    let mut draft = draft.with(layout.input[0], input).with(layout.output[0], output);
    for name in ["alternatives", "reason"].into_iter().filter(|_| kind == StepKind::Decision) {
        draft = draft.with(name, attributes.shift_remove(name));
    }
    draft.with_any("attributes", attributes)
}
