//! The recorded calls of one run, with each message once. A suite holds this as JSON: only add to it.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use wakeline_model::Api;
use wakeline_model::redact::Redaction;

use super::mcp::Exchange;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Tape {
    /// In order of start.
    #[serde(rename = "calls")]
    pub(super) takes: Vec<Take>,
    /// Messages, system prompts and lists of tools, in the provider's own JSON.
    pub(super) pieces: Vec<Value>,
    #[serde(rename = "mcp", default)]
    pub(super) exchanges: Vec<Exchange>,
    /// Whether the run was stopped or crashed, so that its agent had more to ask.
    pub(super) is_cut_short: bool,
}

/// One model call. Its pieces are places in [`Tape::pieces`].
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Take {
    pub(super) step: usize,
    pub(super) api: Api,
    pub(super) model: Option<String>,
    /// Whether a run is whole without it, as without a call for a title.
    pub(super) is_optional: bool,
    /// The step of the last call that began before this one ended.
    pub(super) overlaps: usize,
    /// The id of a reply whose history the provider keeps.
    pub(super) continues: Option<String>,
    pub(super) system: Vec<usize>,
    pub(super) tools: Vec<usize>,
    pub(super) inherits: Option<Inheritance>,
    /// Those after the inherited ones.
    pub(super) messages: Vec<usize>,
    pub(super) answer: Answer,
    /// Those of the tools that its reply calls, in order.
    pub(super) tool_steps: Vec<usize>,
}

/// The first messages of an earlier call.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Inheritance {
    /// A place in [`Tape::takes`].
    pub(super) call: usize,
    pub(super) messages: usize,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Answer {
    Reply(Value),
    Refusal {
        status: u16,
        body: Value,
    },
    /// The provider was not reached, or broke off.
    Failure(String),
    /// The agent never got it: it hung up, or a person denied one of its tool calls.
    Undelivered,
}

impl Tape {
    /// All the messages of a call.
    pub(super) fn history(&self, take: &Take) -> Vec<usize> {
        let (mut stretches, mut next) = (vec![take.messages.as_slice()], take.inherits);
        let mut wanted = usize::MAX;
        while let Some(Inheritance { call, messages }) = next {
            let earlier = &self.takes[call];
            wanted = wanted.min(messages);
            let own = wanted.saturating_sub(earlier.inherits.map_or(0, |it| it.messages));
            stretches.push(&earlier.messages[..own.min(earlier.messages.len())]);
            next = earlier.inherits;
        }
        stretches.into_iter().rev().flatten().copied().collect()
    }

    pub(super) fn redact(&mut self, redaction: Redaction<'_>) {
        self.pieces.iter_mut().for_each(|piece| redaction.json(piece));
        self.exchanges.iter_mut().for_each(|exchange| exchange.redact(redaction));
        for take in &mut self.takes {
            match &mut take.answer {
                Answer::Reply(body) | Answer::Refusal { body, .. } => redaction.json(body),
                Answer::Failure(message) => redaction.in_place(message),
                Answer::Undelivered => {}
            }
        }
    }

    /// For one that was read from a file.
    pub(super) fn validate(&self) -> Result<()> {
        for (place, take) in self.takes.iter().enumerate() {
            let mut pieces = take.system.iter().chain(&take.tools).chain(&take.messages);
            ensure!(
                pieces.all(|piece| *piece < self.pieces.len())
                    && take.inherits.is_none_or(|it| it.call < place),
                "the call of step {} refers to something that is not there",
                take.step
            );
        }
        Ok(())
    }
}
