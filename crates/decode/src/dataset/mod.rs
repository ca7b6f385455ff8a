//! A session as whole conversations, and the formats of data sets that are made of them.

pub mod atif;
mod fingerprint;
pub mod openai;
mod pieces;

use jiff::Timestamp;
use wakeline_model::{CallSummary, Message, Part, StepId, ToolCall, ToolDefinition, ToolResult};

pub(crate) use self::pieces::FREE_FORM;

/// A session's own agent, or one of its sub-agents.
#[derive(Default)]
pub struct Actor {
    /// Of a sub-agent.
    pub id: Option<StepId>,
    pub name: Option<String>,
    /// The tool step that started it.
    pub caller: Option<StepId>,
    /// It has another after each compaction, and wherever else its history starts anew.
    pub conversations: Vec<Conversation>,
    /// Those that left no reply in a conversation, in order: side calls, failures, replaced tries.
    pub other_calls: Vec<Call>,
}

#[derive(Default)]
pub struct Conversation {
    pub system: Vec<Part>,
    pub tools: Vec<ToolDefinition>,
    pub turns: Vec<Turn>,
}

pub enum Turn {
    /// What the user or the harness said, apart from tools' results.
    Heard(Message),
    Reply(Reply),
}

#[derive(Default)]
pub struct Reply {
    /// All but its tool calls.
    pub parts: Vec<Part>,
    pub tools: Vec<ToolRun>,
    /// `None` if it is known only from the history that a later call was sent.
    pub call: Option<Box<Call>>,
    /// Whether a replay served it, and the data set has the original.
    pub is_repeat: bool,
}

pub struct ToolRun {
    pub call: ToolCall,
    pub result: Option<ToolResult>,
    pub step: Option<StepId>,
    pub ended_at: Option<Timestamp>,
}

pub struct Call {
    pub step: StepId,
    pub summary: CallSummary,
    pub is_side: bool,
}

impl Conversation {
    pub fn replies(&self) -> impl DoubleEndedIterator<Item = &Reply> {
        self.turns.iter().filter_map(Turn::as_reply)
    }

    pub fn replies_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut Reply> {
        self.turns.iter_mut().filter_map(|turn| match turn {
            Turn::Reply(reply) => Some(reply),
            Turn::Heard(_) => None,
        })
    }
}

impl Turn {
    pub fn as_reply(&self) -> Option<&Reply> {
        match self {
            Self::Reply(reply) => Some(reply),
            Self::Heard(_) => None,
        }
    }
}

impl Reply {
    /// Whether it is one to learn from, and not only context for those.
    pub fn is_own(&self) -> bool {
        self.call.is_some() && !self.is_repeat
    }

    pub fn extend(&mut self, parts: Vec<Part>) {
        for part in parts {
            match part {
                Part::ToolCall(call) => {
                    self.tools.push(ToolRun { call, result: None, step: None, ended_at: None });
                }
                part => self.parts.push(part),
            }
        }
    }
}
