//! Sorts a session's calls into lines of conversation, and those into tasks.

use std::sync::Arc;

use hashlink::LruCache;
use wakeline_model::{Api, Mark, ModelCall, Outcome, Step, StepId, Task, Thread, ThreadKind};

use super::sub_agents::SubAgents;
use crate::MEMORY;

const RECENT_LONE_CALLS: usize = 64;

pub(super) struct Threads {
    /// Each recent reply, with its call and that call's line.
    by_reply: LruCache<Mark, Arc<(StepId, Line)>>,
    by_sub_agent: LruCache<String, Line>,
    by_setup: LruCache<Setup, Line>,
    /// Requests that got no whole reply, by their history.
    to_retry: LruCache<(Option<Mark>, Setup), Line>,
    /// Recent requests, by their history, in case a reply is kept from the agent.
    to_ask_again: LruCache<(Option<Mark>, Setup), Line>,
    /// Calls with no tools that nothing has continued yet, as main steps. Whether such a call is
    /// the conversation or a side call shows only in what comes after it.
    lone: LruCache<StepId, (Setup, Step)>,
    /// The latest main line that has offered tools or been continued.
    conversation: Option<Line>,
    title: Option<String>,
}

/// Where a call stands, which the next call of its conversation inherits.
#[derive(Clone)]
struct Line {
    thread: Thread,
    agent: Option<StepId>,
    task: Option<Task>,
    setup: Setup,
    /// The first task of its thread.
    title: Option<String>,
    is_lone: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Setup {
    system: Option<Mark>,
    tools: Option<Mark>,
}

impl Default for Threads {
    fn default() -> Self {
        Self {
            by_reply: LruCache::new(MEMORY),
            by_sub_agent: LruCache::new(MEMORY),
            by_setup: LruCache::new(MEMORY),
            to_retry: LruCache::new(MEMORY),
            to_ask_again: LruCache::new(MEMORY),
            lone: LruCache::new(RECENT_LONE_CALLS),
            conversation: None,
            title: None,
        }
    }
}

impl Threads {
    /// The first task of the main conversation.
    pub(super) fn title(&self) -> Option<&str> {
        self.title.as_deref()
    }

    /// Sets the thread, task and parent of `step`, and returns the call that it continues.
    /// Earlier steps that it puts in a new light are added to `revised`.
    pub(super) fn place(
        &mut self,
        step: &mut Step,
        call: &ModelCall,
        sub_agents: &mut SubAgents,
        revised: &mut Vec<Step>,
    ) -> Option<StepId> {
        let reply = call.lineage.follows.iter().find_map(|mark| self.by_reply.peek(mark));
        let (previous, line) = reply.map(Arc::as_ref).cloned().unzip();
        let request = (call.lineage.history, Setup::of(call));
        let asked_again = call.lineage.is_asked_again.then(|| self.to_ask_again.remove(&request));
        let retried = self.to_retry.remove(&request).or(asked_again.flatten());
        let line = retried.unwrap_or_else(|| match self.line_to_continue(call, line) {
            Some(line) => self.continue_line(line, step, call, revised),
            None => self.begin_line(step, call, sub_agents, revised),
        });
        line.apply_to(step);
        if line.is_lone {
            self.place_lone(&line, step);
        } else if line.thread.kind == ThreadKind::Main {
            self.establish(&line, revised);
        }
        self.remember(line, step, call);
        previous
    }

    fn line_to_continue(&mut self, call: &ModelCall, by_reply: Option<Line>) -> Option<Line> {
        // A sub-agent may be handed a copy of its parent's history, so its id comes first.
        if let Some(sub_agent) = &call.lineage.sub_agent {
            return self.by_sub_agent.get(sub_agent).cloned();
        }
        // A history that was edited past recognition still comes with the same prompt and tools.
        let has_history = !call.lineage.follows.is_empty();
        by_reply.or_else(|| self.by_setup.get(&Setup::of(call)).filter(|_| has_history).cloned())
    }

    fn continue_line(
        &mut self,
        line: Line,
        step: &Step,
        call: &ModelCall,
        revised: &mut Vec<Step>,
    ) -> Line {
        let setup = Setup::of(call);
        let only_reads_history = line.setup.tools.is_some()
            && !call.uses_tools()
            && setup.system != line.setup.system
            && call.tool_results.is_empty();
        if only_reads_history || call.lineage.is_side {
            return Line { thread: Thread::side(&step.id), setup, ..line };
        }
        if line.is_lone {
            revised.extend(self.lone.remove(&line.thread.id).map(|(_, first)| first));
        }
        let begins_task = line.thread.kind == ThreadKind::Main && call.lineage.turn.is_some();
        let task = if begins_task { Some(new_task(step, call)) } else { line.task };
        Line { task, setup, is_lone: false, ..line }
    }

    fn begin_line(
        &self,
        step: &Step,
        call: &ModelCall,
        sub_agents: &mut SubAgents,
        revised: &mut Vec<Step>,
    ) -> Line {
        let current_task = self.conversation.as_ref().and_then(|line| line.task.as_ref());
        let line = |kind, task| Line {
            thread: Thread { id: step.id.clone(), kind },
            agent: None,
            task,
            setup: Setup::of(call),
            title: None,
            is_lone: false,
        };
        if call.summary.api == Some(Api::Embeddings) || call.lineage.is_side {
            return line(ThreadKind::Side, current_task.cloned());
        }
        if let Some(agent) = sub_agents.begin(step, call, current_task, revised) {
            return Line {
                agent: Some(agent.id.clone()),
                ..line(ThreadKind::SubAgent, agent.task.clone())
            };
        }
        let task = new_task(step, call);
        let title = task.title.clone();
        Line { title, is_lone: !call.uses_tools(), ..line(ThreadKind::Main, Some(task)) }
    }

    fn place_lone(&mut self, line: &Line, step: &mut Step) {
        self.lone.insert(step.id.clone(), (line.setup, step.clone()));
        match &self.conversation {
            Some(conversation) => {
                conversation.set_aside(line.setup, step);
            }
            None if self.title.is_none() => self.title.clone_from(&line.title),
            None => {}
        }
    }

    /// The first real conversation shows what the lone calls before it were.
    fn establish(&mut self, line: &Line, revised: &mut Vec<Step>) {
        if self.conversation.is_none() {
            for (setup, lone) in self.lone.iter().map(|(_, lone)| lone) {
                let mut step = lone.clone();
                if line.set_aside(*setup, &mut step) {
                    revised.push(step);
                }
            }
            self.title = None;
        }
        if self.title.is_none() {
            let current = || line.task.as_ref()?.title.clone();
            self.title = line.title.clone().or_else(current);
        }
        self.conversation = Some(line.clone());
    }

    fn remember(&mut self, line: Line, step: &Step, call: &ModelCall) {
        let reply = Arc::new((step.id.clone(), line.clone()));
        for &mark in &call.lineage.offers {
            self.by_reply.insert(mark, Arc::clone(&reply));
        }
        self.to_ask_again.insert((call.lineage.history, line.setup), line.clone());
        if call.summary.outcome != Outcome::Complete && call.lineage.history.is_some() {
            self.to_retry.insert((call.lineage.history, line.setup), line.clone());
        }
        if line.is_lone || line.thread.kind == ThreadKind::Side {
            return;
        }
        match &call.lineage.sub_agent {
            Some(sub_agent) => self.by_sub_agent.insert(sub_agent.clone(), line),
            None => self.by_setup.insert(line.setup, line),
        };
    }
}

impl Line {
    fn apply_to(&self, step: &mut Step) {
        step.parent_id.clone_from(&self.agent);
        step.thread = Some(self.thread.clone());
        step.task.clone_from(&self.task);
    }

    /// Makes `lone` a side call of this line, unless it is set up just like it.
    fn set_aside(&self, setup: Setup, lone: &mut Step) -> bool {
        let is_side_call = setup != self.setup;
        if is_side_call {
            lone.thread = lone.thread.as_ref().map(|thread| Thread::side(&thread.id));
            lone.task.clone_from(&self.task);
        }
        is_side_call
    }
}

impl Setup {
    fn of(call: &ModelCall) -> Self {
        Self { system: call.lineage.system, tools: call.lineage.tools }
    }
}

fn new_task(step: &Step, call: &ModelCall) -> Task {
    let title = call.lineage.turn.as_ref().and_then(|turn| turn.prompt.clone());
    Task { id: step.id.clone(), title }
}
