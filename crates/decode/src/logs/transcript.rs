//! One line of conversation in a log that writes each message once. Every format builds on it.

use std::collections::HashMap;
use std::mem;

use jiff::{SignedDuration, Timestamp};
use wakeline_model::{
    ActivitySummary, CallSummary, Input, Labels, Message, NameOrigin, Note, ObservationKey, Part,
    Pass, Phase, Prompt, Report, ReportedActivity, ReportedCall, Role, SessionId, Source, StepKind,
    StepStatus, SubAgent, Subject, ToolResult, Usage,
};

use crate::providers::parts::only_pass;
use crate::time::tick_after;

/// A tool ends when the next call begins, unless its result came more than this much earlier.
const PROMPTLY: SignedDuration = SignedDuration::from_secs(1);

pub(super) struct Transcript {
    pub(super) session: SessionId,
    /// A further name of the session: that of a sub-agent whose own sub-agents know no other.
    pub(super) alias: Option<SessionId>,
    pub(super) labels: Labels,
    pub(super) sub_agent: Option<SubAgent>,
    pub(super) is_side: bool,
    /// What the next call is sent beyond the history.
    pub(super) prompt: Prompt,
    /// The latest call, which is held back as the log may say more of it.
    pub(super) draft: Option<Draft>,
    /// When each tool result came, with its place in the prompt.
    results: Vec<(Timestamp, usize)>,
    /// The call before the draft.
    after: Option<ObservationKey>,
    keeps_history: bool,
    now: Timestamp,
    last_reply_at: Timestamp,
}

#[derive(Clone)]
pub(super) struct Draft {
    pub(super) key: ObservationKey,
    /// Must rise with every change.
    pub(super) revision: u32,
    pub(super) call: ReportedCall,
}

/// By the id that a result gives, the name of the first tool that it may answer.
type ToolNames = HashMap<Option<String>, String>;

impl Transcript {
    pub(super) fn new(agent: Option<&str>, session: impl Into<SessionId>, now: Timestamp) -> Self {
        Self {
            session: session.into(),
            alias: None,
            labels: Labels { agent: agent.map(str::to_owned), ..Labels::default() },
            sub_agent: None,
            is_side: false,
            prompt: Prompt::default(),
            draft: None,
            results: Vec::new(),
            after: None,
            keeps_history: true,
            now,
            last_reply_at: Timestamp::MIN,
        }
    }

    pub(super) fn now(&self) -> Timestamp {
        self.now
    }

    /// For a source that says when the next call began.
    pub(super) fn set_clock(&mut self, time: Timestamp) {
        self.now = time;
    }

    pub(super) fn wait_until(&mut self, time: Timestamp) {
        self.now = self.now.max(time);
    }

    pub(super) fn latest_call(&self) -> Option<&ObservationKey> {
        self.draft.as_ref().map(|draft| &draft.key).or(self.after.as_ref())
    }

    /// Whether anything was said to the model since its last reply began.
    pub(super) fn has_heard(&self) -> bool {
        !self.prompt.messages.is_empty()
    }

    /// Adds a message to the next call's prompt.
    pub(super) fn hear(&mut self, message: Message, at: Option<Timestamp>) {
        self.now = at.unwrap_or_else(|| tick_after(self.now));
        let (results, parts): (Vec<_>, Vec<_>) =
            message.parts.into_iter().partition(|part| part.as_tool_result().is_some());
        for result in results {
            self.results.push((self.now, self.prompt.messages.len()));
            self.prompt.messages.push(Message { role: Role::Tool, parts: vec![result] });
        }
        if !parts.is_empty() {
            self.prompt.messages.push(Message { role: message.role, parts });
        }
    }

    pub(super) fn hear_result(&mut self, result: ToolResult, at: Option<Timestamp>) {
        self.hear(Message { role: Role::Tool, parts: vec![Part::ToolResult(result)] }, at);
    }

    /// Begins a call whose reply was logged `at`, and reports the one before.
    pub(super) fn begin(
        &mut self,
        key: impl Into<ObservationKey>,
        at: Option<Timestamp>,
        out: &mut Vec<Report>,
    ) -> &mut Draft {
        let started_at = self.now;
        self.close(Some(started_at), out);
        // Calls fold in the order of their ends, so no two may end together.
        self.now = at.unwrap_or_else(|| tick_after(self.now)).max(tick_after(self.last_reply_at));
        self.last_reply_at = self.now;
        let call = ReportedCall {
            input: Input::Continued {
                after: self.after.clone(),
                keeps_history: mem::replace(&mut self.keeps_history, true),
                prompt: mem::take(&mut self.prompt),
            },
            sub_agent: self.sub_agent.clone(),
            is_side: self.is_side,
            ..CallSummary::between(started_at.min(self.now), self.now).into()
        };
        self.draft.insert(Draft { key: key.into(), revision: 0, call })
    }

    /// The latest call, for more of its reply, which was logged `at`.
    pub(super) fn extend(&mut self, at: Option<Timestamp>) -> Option<&mut Draft> {
        let draft = self.draft.as_mut()?;
        self.last_reply_at = self.last_reply_at.max(at.unwrap_or(Timestamp::MIN));
        self.now = self.now.max(self.last_reply_at);
        draft.call.summary.ended_at = self.last_reply_at;
        draft.revision += 1;
        Some(draft)
    }

    /// The history starts again from these messages, as after a compaction.
    pub(super) fn restart(&mut self, history: Vec<Message>, out: &mut Vec<Report>) {
        self.close(None, out);
        (self.prompt.messages, self.keeps_history) = (history, false);
    }

    /// The history goes on from this call, and all since is dropped from it.
    pub(super) fn rewind(&mut self, call: Option<ObservationKey>, out: &mut Vec<Report>) {
        self.close(None, out);
        self.prompt.messages.clear();
        (self.after, self.keeps_history) = (call, true);
    }

    pub(super) fn flush(&self, out: &mut Vec<Report>) {
        let ends = self.tool_ends(None);
        out.extend(self.draft.clone().map(|draft| self.call_report(draft)));
        out.extend(ends);
    }

    /// Reports all that is left, of a conversation that will not go on.
    pub(super) fn finish(&mut self, out: &mut Vec<Report>) {
        self.close(None, out);
    }

    /// `topic` sets it apart from the session's other notes.
    pub(super) fn note(&self, topic: &str, note: Note) -> Report {
        let key = format!("log:{}:{topic}", self.session);
        self.report(key.into(), Subject::Note(self.now, note))
    }

    fn close(&mut self, next_call_at: Option<Timestamp>, out: &mut Vec<Report>) {
        let ends = self.tool_ends(next_call_at);
        self.results.clear();
        if let Some(draft) = self.draft.take() {
            self.after = Some(draft.key.clone());
            out.push(self.call_report(draft));
        }
        out.extend(ends);
    }

    /// The next call tells of the results that it follows promptly. The others are told here.
    fn tool_ends(&self, next_call_at: Option<Timestamp>) -> Vec<Report> {
        let is_early = |at| next_call_at.is_none_or(|next| next.duration_since(at) > PROMPTLY);
        let mut early = self.results.iter().filter(|(at, _)| is_early(*at)).peekable();
        let (Some(draft), Some(_)) = (&self.draft, early.peek()) else { return Vec::new() };
        let tools = draft.tool_names();
        early.filter_map(|&(at, place)| self.tool_end(at, place, &draft.key, &tools)).collect()
    }

    fn tool_end(
        &self,
        at: Timestamp,
        place: usize,
        key: &ObservationKey,
        tools: &ToolNames,
    ) -> Option<Report> {
        let result = self.prompt.messages.get(place)?.parts.first()?.as_tool_result()?;
        let called = tools.get(&result.call_id)?;
        let name = result.name.as_ref().unwrap_or(called).clone();
        let summary = ActivitySummary {
            phase: Phase::End,
            status: if result.is_error { StepStatus::Error } else { StepStatus::Ok },
            call_id: result.call_id.clone(),
            ..ActivitySummary::new(StepKind::Tool, Some(name), at, at)
        };
        let end = ReportedActivity { summary, arguments: None, result: Some(result.clone()) };
        let which = result.call_id.clone().unwrap_or_else(|| place.to_string());
        Some(self.report(format!("{key}:{which}").into(), end.into()))
    }

    fn call_report(&self, Draft { key, revision, call }: Draft) -> Report {
        Report { revision, ..self.report(key, call.into()) }
    }

    fn report(&self, key: ObservationKey, subject: Subject) -> Report {
        let report =
            Report { labels: self.labels.clone(), ..Report::new(Source::Log, key, subject) };
        let names = [&self.session].into_iter().chain(&self.alias);
        names.fold(report, |report, name| report.named(NameOrigin::Agent, name.clone()))
    }
}

impl Draft {
    /// Sets the usage of a call that has one pass.
    pub(super) fn bill(&mut self, usage: Usage) {
        self.call.summary.passes = only_pass(Pass { usage, ..Pass::default() });
    }

    fn tool_names(&self) -> ToolNames {
        let mut names = ToolNames::new();
        for tool in self.call.output.iter().filter_map(Part::as_tool_call) {
            for id in [tool.id.clone(), None] {
                names.entry(id).or_insert_with(|| tool.name.clone());
            }
        }
        names
    }
}
