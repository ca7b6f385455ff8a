//! What the model will say.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Request;

/// The model's part in a scenario.
#[derive(Clone)]
pub(crate) struct Script {
    conversations: Vec<Conversation>,
    aside: String,
    pages: Vec<(&'static str, Value)>,
    outage: usize,
}

#[derive(Clone)]
struct Conversation {
    speaker: Speaker,
    /// What each of its requests holds.
    cues: Vec<&'static str>,
    turns: VecDeque<Turn>,
}

/// On whose behalf a request was made. The names are those of Wakeline's threads.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Speaker {
    Main,
    SubAgent,
    Side,
}

/// One reply of the model.
#[derive(Debug, Clone, Serialize)]
pub(crate) enum Turn {
    Say(String),
    Call(ToolCall),
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct ToolCall {
    /// The group that the tool belongs to, in OpenAI's Responses API.
    pub(crate) namespace: Option<&'static str>,
    pub(crate) name: &'static str,
    /// An object, or a string for a tool that takes free text.
    pub(crate) arguments: Value,
    /// More calls in the same reply, in OpenAI's Chat Completions API.
    pub(crate) beside: Vec<ToolCall>,
}

impl ToolCall {
    pub(crate) fn new(name: &'static str, arguments: Value) -> Self {
        Self { namespace: None, name, arguments, beside: Vec::new() }
    }

    /// This call, and those beside it.
    pub(crate) fn all(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(&self.beside)
    }
}

impl Turn {
    pub(crate) fn say(text: &str) -> Self {
        Self::Say(text.to_owned())
    }

    pub(crate) fn call(name: &'static str, arguments: Value) -> Self {
        Self::Call(ToolCall::new(name, arguments))
    }
}

impl Script {
    /// Plays `turns` to the agent that was given `prompt`.
    pub(crate) fn new(prompt: &'static str, turns: impl Into<VecDeque<Turn>>) -> Self {
        let main = Conversation { speaker: Speaker::Main, cues: vec![prompt], turns: turns.into() };
        Self { conversations: vec![main], ..Self::asides_only() }
    }

    /// For a client that offers no tools, and so only ever gets the reply to side calls.
    pub(crate) fn asides_only() -> Self {
        Self {
            conversations: Vec::new(),
            aside: "An aside".to_owned(),
            pages: Vec::new(),
            outage: 0,
        }
    }

    /// Plays `turns` to the sub-agent that was given `prompt`.
    pub(crate) fn with_sub_agent(
        mut self,
        prompt: &'static str,
        turns: impl Into<VecDeque<Turn>>,
    ) -> Self {
        let (cues, turns) = (vec![prompt], turns.into());
        self.conversations.push(Conversation { speaker: Speaker::SubAgent, cues, turns });
        self
    }

    /// Plays `turns`, and no others, to requests that hold all of `cues`.
    pub(crate) fn with_sequel(
        mut self,
        cues: &[&'static str],
        turns: impl Into<VecDeque<Turn>>,
    ) -> Self {
        let (cues, turns) = (cues.to_vec(), turns.into());
        self.conversations.insert(0, Conversation { speaker: Speaker::Main, cues, turns });
        self
    }

    /// Sets the reply to side calls, which are those that offer no tools.
    pub(crate) fn with_aside(mut self, reply: &Value) -> Self {
        self.aside = reply.to_string();
        self
    }

    /// Serves `page` at the paths that end in `path`.
    pub(crate) fn with_page(mut self, path: &'static str, page: Value) -> Self {
        self.pages.push((path, page));
        self
    }

    /// Is overloaded for the first so many `requests` that offer tools.
    pub(crate) fn with_outage(self, requests: usize) -> Self {
        Self { outage: requests, ..self }
    }

    pub(super) fn is_overloaded(&mut self, request: &Request) -> bool {
        let is_overloaded = self.outage > 0 && request.offers_tools();
        self.outage -= usize::from(is_overloaded);
        is_overloaded
    }

    pub(super) fn page(&self, path: &str) -> Option<&Value> {
        self.pages.iter().find(|(ending, _)| path.ends_with(ending)).map(|(_, page)| page)
    }

    /// `None` when the script has nothing (more) to say to this request.
    pub(super) fn next_turn(&mut self, request: &Request) -> Option<(Speaker, Turn)> {
        // Codex offers tools even as it asks for a title.
        let turn = request.header("x-codex-turn-metadata").unwrap_or_default();
        if !request.offers_tools() || turn.contains("thread_title") {
            return Some((Speaker::Side, Turn::say(&self.aside)));
        }
        // A parent's history quotes its sub-agent's prompt, so the parent is tried first. A fork's
        // history quotes its parent's prompt too, and only a header tells the two apart.
        let parents_to_skip = usize::from(request.header("x-openai-subagent").is_some());
        let text = request.body.to_string();
        let mut candidates = self.conversations.iter_mut().skip(parents_to_skip);
        let conversation = candidates.find(|it| it.cues.iter().all(|cue| text.contains(cue)))?;
        Some((conversation.speaker, conversation.turns.pop_front()?))
    }
}
