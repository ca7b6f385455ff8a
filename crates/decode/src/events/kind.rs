//! The types of event.

use wakeline_model::StepKind;

use super::fields::{Names, Words, meaning};

pub(super) const TYPE: Names = &["type", "event_type", "event", "kind"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// The step of this kind, or for a tool its beginning.
    Step(StepKind),
    ToolResult,
    /// An action that must give the size of a context before and after it.
    Compression,
    HttpRequest,
    Tags,
    Marks,
    SessionStart,
    SessionEnd,
}

pub(super) const KINDS: &Words<Kind> = &[
    (Kind::Step(StepKind::Thought), &["thought", "thinking", "reasoning"]),
    (Kind::Step(StepKind::Tool), &["tool_call", "tool_use", "tool"]),
    (Kind::ToolResult, &["tool_result", "tool_response", "tool_output"]),
    (Kind::Step(StepKind::StateChange), &["state_change", "state"]),
    (Kind::Step(StepKind::Decision), &["decision"]),
    (Kind::Step(StepKind::Other), &["action", "custom", "custom_action"]),
    (Kind::Compression, &["compression", "context_compression", "compress"]),
    (Kind::Step(StepKind::Approval), &["approval", "tool_approval"]),
    (Kind::Step(StepKind::Model), &["model_call", "llm_call"]),
    (Kind::Step(StepKind::Agent), &["agent", "sub_agent"]),
    (Kind::Step(StepKind::Process), &["process"]),
    (Kind::Step(StepKind::Check), &["check"]),
    (Kind::Step(StepKind::Heal), &["heal"]),
    (Kind::HttpRequest, &["http_request"]),
    (Kind::Tags, &["tags"]),
    (Kind::Marks, &["marks"]),
    (Kind::SessionStart, &["session_start", "start_session"]),
    (Kind::SessionEnd, &["session_end", "end_session"]),
];

impl Kind {
    pub(super) fn name(self) -> &'static str {
        KINDS.iter().find(|(kind, _)| *kind == self).map_or("action", |(_, names)| names[0])
    }

    pub(super) fn named(name: &str) -> Option<Self> {
        meaning(KINDS, name)
    }
}
