//! What a session's steps say without their content: which calls go before which, and which tool
//! a result belongs to.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use wakeline_model::{
    Api, CallSummary, Digest, PartRef, SessionId, Step, StepId, StepKind, ThreadKind, ToolUse,
};

use super::cache::Habits;
use crate::ancestry::upwards;
use crate::metrics::tries::Denials;

/// Steps are named by their index in `steps`.
pub struct Outline<'a> {
    session: &'a SessionId,
    pub steps: &'a [Step],
    pub(super) denials: Denials<'a>,
    by_id: HashMap<&'a StepId, usize>,
    by_result: HashMap<(Digest, usize), usize>,
    /// `None` for an id that several tools have.
    by_call_id: HashMap<&'a str, Option<usize>>,
    forebears: HashMap<usize, Forebears<usize>>,
    habits: HashMap<&'a str, Habits>,
}

/// The step that an insight rests on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Link {
    pub session_id: SessionId,
    pub id: StepId,
    pub number: usize,
}

/// The earlier calls that a call may be measured against: the latest of each sort.
#[derive(Debug, Clone, Copy)]
pub struct Forebears<T> {
    pub in_thread: Option<T>,
    /// In its thread, with a count of its input.
    pub(super) counted: Option<T>,
    /// By the same agent to the same model, in any main thread.
    pub(super) alike: Option<T>,
    pub(super) in_session: Option<T>,
}

/// A thread and an agent, as a tree of spans has one thread for all of its agents.
pub(super) type Line<'a> = (Option<&'a StepId>, Option<&'a StepId>);

impl<'a> Outline<'a> {
    pub fn new(session: &'a SessionId, steps: &'a [Step]) -> Self {
        let mut outline = Self {
            session,
            steps,
            denials: Denials::among(steps),
            by_id: steps.iter().zip(0..).map(|(step, index)| (&step.id, index)).collect(),
            by_result: HashMap::new(),
            by_call_id: HashMap::new(),
            forebears: HashMap::new(),
            habits: HashMap::new(),
        };
        outline.index_tools();
        outline.index_calls();
        outline
    }

    /// `None` for a step with no context of its own: embeddings, a sum of calls, or no call at all.
    pub fn forebears(&self, step: usize) -> Option<Forebears<usize>> {
        self.forebears.get(&step).copied()
    }

    /// Whether a replay served the reply that called it.
    pub fn is_replayed(&self, tool: &ToolUse) -> bool {
        let caller = tool.caller.as_ref().and_then(|id| self.by_id.get(id));
        caller.is_some_and(|caller| self.steps[*caller].is_replayed())
    }

    pub fn link(&self, step: usize) -> Link {
        Link { session_id: self.session.clone(), id: self.steps[step].id.clone(), number: step + 1 }
    }

    /// The tool step whose result this is.
    pub(super) fn tool_of(&self, result: PartRef, call_id: Option<&str>) -> Option<usize> {
        let stored = self.by_result.get(&(result.document, result.position)).copied();
        stored.or_else(|| *self.by_call_id.get(call_id?)?)
    }

    pub(super) fn line(&self, step: usize) -> Line<'a> {
        let thread = self.steps[step].thread.as_ref().map(|thread| &thread.id);
        (thread, self.agent(step).map(|agent| &agent.id))
    }

    pub(super) fn agent(&self, step: usize) -> Option<&'a Step> {
        let steps = self.steps;
        let parent = |step: &&Step| Some(&steps[*self.by_id.get(step.parent_id.as_ref()?)?]);
        upwards(Some(&steps[step]), parent).find(|step| step.kind() == StepKind::Agent)
    }

    pub(super) fn is_in(&self, step: usize, kind: ThreadKind) -> bool {
        self.steps[step].thread.as_ref().map_or(ThreadKind::Main, |thread| thread.kind) == kind
    }

    pub(super) fn habits(&self, call: &CallSummary) -> Habits {
        self.habits.get(call.name()).copied().unwrap_or_default()
    }

    fn index_tools(&mut self) {
        for (index, step) in self.steps.iter().enumerate() {
            let Some(tool) = step.tool_use() else { continue };
            if let Some(PartRef { document, position }) = tool.result {
                self.by_result.entry((document, position)).or_insert(index);
            }
            if let Some(id) = &tool.call_id {
                self.by_call_id.entry(id).and_modify(|it| *it = None).or_insert(Some(index));
            }
        }
    }

    fn index_calls(&mut self) {
        let (mut in_thread, mut counted, mut alike) =
            (HashMap::new(), HashMap::new(), HashMap::new());
        let mut in_session = None;
        for (index, step) in self.steps.iter().enumerate() {
            let Some(call) = step.call() else { continue };
            if call.api == Some(Api::Embeddings) || step.observations().is_empty() {
                continue;
            }
            let line = self.line(index);
            let likeness = (self.is_in(index, ThreadKind::Main))
                .then(|| (self.agent(index).map(|agent| &agent.name), call.name()));
            let forebears = Forebears {
                in_thread: in_thread.insert(line, index),
                counted: counted.get(&line).copied(),
                alike: likeness.and_then(|likeness| alike.insert(likeness, index)),
                in_session: in_session.replace(index),
            };
            self.forebears.insert(index, forebears);
            if let Some(pass) = call.passes.first().filter(|it| it.usage.input_tokens.is_some()) {
                counted.insert(line, index);
                self.habits.entry(call.name()).or_default().learn(pass);
            }
        }
    }
}

impl<T> Forebears<T> {
    pub fn try_map<U, E>(self, mut map: impl FnMut(T) -> Result<U, E>) -> Result<Forebears<U>, E> {
        let mut map = |forebear: Option<T>| forebear.map(&mut map).transpose();
        Ok(Forebears {
            in_thread: map(self.in_thread)?,
            counted: map(self.counted)?,
            alike: map(self.alike)?,
            in_session: map(self.in_session)?,
        })
    }
}
