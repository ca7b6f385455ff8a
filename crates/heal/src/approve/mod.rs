//! Which tool calls wait for a person, and what the model is told of one that is denied.

mod plain_text;
mod rule;
#[cfg(test)]
mod tests;

use std::fmt::Write;
use std::num::NonZeroU8;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use wakeline_model::{Part, Reply, ToolCall};

pub use self::rule::Rule;
use crate::Length;

/// Of a command or a reason in a note, in characters.
const LONGEST_QUOTE: usize = 500;

/// The table `[heal.approve]`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    pub enabled: bool,
    /// After which a call is denied. Agents give up on a silent model after five minutes.
    pub timeout: Length,
    /// How many replies to one request may be denied before the session is handed over.
    pub denials: NonZeroU8,
    pub rules: Vec<Rule>,
}

/// A call that may not run until a person allows it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Doubt {
    pub tool: String,
    pub call_id: Option<String>,
    /// All of it, or else the arguments as JSON.
    pub command: String,
    pub rule: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Ruling {
    Approved {
        reason: Option<String>,
    },
    Denied {
        reason: Option<String>,
    },
    TimedOut,
    /// The session was stopped first.
    Withdrawn,
}

impl Default for Policy {
    fn default() -> Self {
        let denials = const { NonZeroU8::new(3).expect("it is not zero") };
        Self { enabled: true, timeout: Length::from_secs(120), denials, rules: Vec::new() }
    }
}

impl Policy {
    pub fn has_rules(&self) -> bool {
        self.enabled && !self.rules.is_empty()
    }

    /// `offers_no_tools` is asked only of a reply without tool calls: if so, any of its text may
    /// be what the agent runs.
    pub fn doubts(&self, reply: &Reply, offers_no_tools: impl FnOnce() -> bool) -> Vec<Doubt> {
        let doubt = |call: &ToolCall| self.rules.iter().find_map(|rule| rule.doubt(call));
        if reply.tool_calls().next().is_some() {
            return reply.tool_calls().filter_map(doubt).collect();
        }
        let text = String::from_iter(reply.parts.iter().filter_map(Part::as_text));
        let action = wakeline_decode::prose::turn(&text).action;
        let mut doubts = Vec::from_iter(action.as_ref().and_then(doubt));
        if offers_no_tools() {
            doubts.extend(plain_text::blocks(&text).filter_map(|block| doubt(&block)));
            doubts.dedup_by(|later, earlier| later.command == earlier.command);
            if doubts.is_empty() {
                let whole = plain_text::whole(&text);
                let mut by_pattern = self.rules.iter().filter(|rule| rule.has_pattern());
                doubts.extend(by_pattern.find_map(|rule| rule.doubt(&whole)));
            }
        }
        doubts
    }
}

/// What an agent may do on a reply: its tool calls, or else what its text asks for.
pub fn deeds(reply: &Reply, reads_blocks: bool) -> Vec<ToolCall> {
    if reply.tool_calls().next().is_some() {
        return reply.tool_calls().cloned().collect();
    }
    let text = String::from_iter(reply.parts.iter().filter_map(Part::as_text));
    let blocks = plain_text::blocks(&text).filter(|_| reads_blocks);
    wakeline_decode::prose::turn(&text).action.into_iter().chain(blocks).collect()
}

impl Doubt {
    /// For a reply in which no rule could have found a call.
    pub fn of_unreadable(why: &str, body: &str) -> Self {
        let rule = format!("the reply cannot be read: {why}");
        Self { tool: "unreadable reply".to_owned(), call_id: None, command: body.to_owned(), rule }
    }
}

impl Ruling {
    pub fn sentence(&self) -> String {
        let (sentence, reason) = match self {
            Self::Approved { reason } => ("A person approved it", reason),
            Self::Denied { reason } => ("A person denied it", reason),
            Self::TimedOut => ("Nobody approved it in time", &None),
            Self::Withdrawn => ("The session was stopped first", &None),
        };
        match reason {
            Some(reason) => format!("{sentence}, with the reason {}", quote(reason)),
            None => sentence.to_owned(),
        }
    }

    /// For the model, whose reply is not in the conversation that it is sent.
    pub fn note(&self, doubts: &[Doubt]) -> String {
        let mut note = "[Wakeline] An earlier reply of yours at this point was not run, and no \
                        call in it was. It needed a person's approval for:"
            .to_owned();
        for Doubt { tool, command, .. } in doubts {
            let _ = write!(note, "\n- the tool {} with {}", quote(tool), quote(command));
        }
        format!("{note}\n{}.", self.sentence())
    }
}

fn quote(text: &str) -> Value {
    match text.char_indices().nth(LONGEST_QUOTE) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}
