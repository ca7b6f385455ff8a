//! Who talks in a session, and their conversations.

use std::collections::HashMap;
use std::iter::successors;

use anyhow::{Result, ensure};
use hashlink::LinkedHashMap;
use wakeline_decode::dataset::{Actor, Call, Conversation, ToolRun};
use wakeline_model::{SessionId, Step, StepId, StepKind, StepStatus, ThreadKind, ToolResult};

use super::LeftOut;
use super::exchange::{self, Exchange, kept};
use super::strand::Strand;
use crate::read::Reader;
use crate::read::content::Contents;

/// How many conversations of one actor may go on side by side.
const OPEN_STRANDS: usize = 64;

pub(super) struct Cast {
    pub(super) main: Actor,
    /// In order of start.
    pub(super) sub_agents: Vec<Actor>,
}

/// An actor whose calls are still coming.
#[derive(Default)]
struct Speaker {
    actor: Actor,
    strands: Vec<Strand>,
}

struct Tree<'a> {
    by_id: HashMap<&'a StepId, &'a Step>,
    tools_by_place: HashMap<(StepId, usize), &'a Step>,
    /// Those whose model call is not known.
    tools_by_call_id: HashMap<&'a str, &'a Step>,
}

impl Cast {
    /// Fails with a [`LeftOut`] if the session has nothing for a data set. `is_echo` says that
    /// the set has the originals of its replayed calls.
    pub(super) fn read(reader: &Reader, session: &SessionId, is_echo: bool) -> Result<Self> {
        let (steps, contents) = (reader.steps(session)?, reader.contents());
        let (tree, mut speakers) = (Tree::new(&steps), LinkedHashMap::new());
        for (step, summary) in steps.iter().filter_map(|step| Some((step, step.call()?))) {
            let thread = step.thread.as_ref().filter(|it| it.kind == ThreadKind::SubAgent);
            let id = thread.map(|thread| &thread.id);
            if !speakers.contains_key(&id) {
                let actor = id.map(|id| tree.sub_agent(id, step)).unwrap_or_default();
                speakers.insert(id, Speaker { actor, strands: Vec::new() });
            }
            let call = exchange::call(step, summary);
            speakers[&id].add(Exchange::read(reader, &contents, step, &call)?, call)?;
        }
        let mut main = speakers.remove(&None).unwrap_or_default().finish();
        let (mut sub_agents, silent): (Vec<_>, Vec<_>) = speakers
            .into_iter()
            .map(|(_, speaker)| speaker.finish())
            .partition(|it| !it.conversations.is_empty());
        if main.conversations.is_empty() && !sub_agents.is_empty() {
            let Actor { conversations, other_calls, .. } = sub_agents.remove(0);
            main.conversations = conversations;
            main.other_calls.extend(other_calls);
        }
        main.other_calls.extend(silent.into_iter().flat_map(|actor| actor.other_calls));
        let mut cast = Self { main, sub_agents };
        cast.actors_mut().for_each(|it| it.other_calls.sort_by_key(|call| call.summary.started_at));
        cast.complete(&tree, &contents, is_echo)?;
        ensure!(cast.conversations().next().is_some(), LeftOut::NoConversation);
        ensure!(
            cast.conversations().flat_map(Conversation::replies).any(|it| it.is_own()),
            LeftOut::Replay
        );
        Ok(cast)
    }

    pub(super) fn actors_mut(&mut self) -> impl Iterator<Item = &mut Actor> {
        [&mut self.main].into_iter().chain(&mut self.sub_agents)
    }

    pub(super) fn conversations(&self) -> impl Iterator<Item = &Conversation> {
        [&self.main].into_iter().chain(&self.sub_agents).flat_map(|actor| &actor.conversations)
    }

    pub(super) fn conversations_mut(&mut self) -> impl Iterator<Item = &mut Conversation> {
        self.actors_mut().flat_map(|actor| &mut actor.conversations)
    }

    fn complete(&mut self, tree: &Tree<'_>, contents: &Contents<'_>, is_echo: bool) -> Result<()> {
        for reply in self.conversations_mut().flat_map(Conversation::replies_mut) {
            let Some(call) = &reply.call else { continue };
            reply.is_repeat = is_echo && call.summary.is_replayed;
            for (position, tool) in reply.tools.iter_mut().enumerate() {
                if let Some(step) = tree.tool(&call.step, position, tool) {
                    complete_tool(tool, step, contents)?;
                }
            }
        }
        Ok(())
    }
}

impl Speaker {
    fn add(&mut self, exchange: Option<Exchange<'_>>, call: Call) -> Result<()> {
        let Some(exchange) = exchange else {
            self.actor.other_calls.push(call);
            return Ok(());
        };
        let (strand, from) = match self.find(&exchange)? {
            Some(found) => found,
            None => {
                self.strands.push(Strand::begin(&exchange)?);
                (self.strands.len() - 1, 0)
            }
        };
        self.strands[strand].add(exchange, from, call)
    }

    /// The strand that the call goes on with, and where its new messages begin.
    fn find(&mut self, exchange: &Exchange<'_>) -> Result<Option<(usize, usize)>> {
        let open = (0..self.strands.len()).rev().take(OPEN_STRANDS);
        for place in open.clone() {
            let strand = &mut self.strands[place];
            if strand.is_retried_by(exchange) {
                self.actor.other_calls.extend(strand.retract());
                return Ok(Some((place, exchange.sent.messages.len())));
            }
            if let Some(from) = strand.extended_by(exchange)? {
                return Ok(Some((place, from)));
            }
        }
        let resent = if self.strands.is_empty() { None } else { exchange.last_reply()? };
        for place in open {
            if let Some(from) = self.strands[place].resumed_by(exchange, &resent)? {
                return Ok(Some((place, from)));
            }
        }
        Ok(None)
    }

    fn finish(self) -> Actor {
        let conversations = self.strands.into_iter().map(|strand| strand.conversation).collect();
        Actor { conversations, ..self.actor }
    }
}

impl<'a> Tree<'a> {
    fn new(steps: &'a [Step]) -> Self {
        let (mut tools_by_place, mut tools_by_call_id) = (HashMap::new(), HashMap::new());
        for step in steps.iter().filter(|step| !step.remarks.is_derived) {
            let Some(tool) = step.tool_use() else { continue };
            match (&tool.caller, &tool.call_id) {
                (Some(caller), _) => tools_by_place.insert((caller.clone(), tool.position), step),
                (None, Some(id)) => tools_by_call_id.insert(id.as_str(), step),
                (None, None) => None,
            };
        }
        let by_id = steps.iter().map(|step| (&step.id, step)).collect();
        Self { by_id, tools_by_place, tools_by_call_id }
    }

    fn sub_agent(&self, id: &StepId, first_call: &'a Step) -> Actor {
        let parent = |step: &&'a Step| self.by_id.get(step.parent_id.as_ref()?).copied();
        let nearest = |kind| successors(Some(first_call), parent).find(|step| step.kind() == kind);
        Actor {
            id: Some(id.clone()),
            name: nearest(StepKind::Agent).map(|agent| agent.name.clone()),
            caller: nearest(StepKind::Tool).map(|tool| tool.id.clone()),
            ..Actor::default()
        }
    }

    fn tool(&self, caller: &StepId, position: usize, tool: &ToolRun) -> Option<&'a Step> {
        let by_id = || self.tools_by_call_id.get(tool.call.id.as_deref()?);
        self.tools_by_place.get(&(caller.clone(), position)).or_else(by_id).copied()
    }
}

/// Its step may know of a result that no call was sent, or of an end or a failure that no API shows.
fn complete_tool(tool: &mut ToolRun, step: &Step, contents: &Contents<'_>) -> Result<()> {
    (tool.step, tool.ended_at) = (Some(step.id.clone()), step.ended_at);
    if tool.result.is_none()
        && let Some(stored) = step.tool_use()
        && let Some(result) = contents.result(stored)?
    {
        tool.result = Some(ToolResult { content: kept(result.content)?, ..result });
    }
    if matches!(step.status, StepStatus::Ok | StepStatus::Error) {
        tool.result.get_or_insert_default().is_error |= step.status == StepStatus::Error;
    }
    Ok(())
}
