//! One observed model call. It holds digests and marks in place of content, so the fold never
//! reads a message, and works the same where none is kept.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    Api, CallError, Context, Digest, Intent, Mark, PartRef, Pass, ReplySigns, ResultSigns, Usage,
    is_default,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ModelCall {
    pub summary: CallSummary,
    pub ids: CallIds,
    /// `None` when the request could not be decoded.
    pub context: Option<Context>,
    /// The provider's whole reply, assembled if it was streamed.
    pub reply: Option<Digest>,
    /// The few that are known to hold no credential.
    pub response_headers: BTreeMap<String, String>,
    /// The request's `anthropic-beta` header, without which it may not be accepted again.
    #[serde(default, skip_serializing_if = "is_default")]
    pub betas: Option<String>,
    pub lineage: Lineage,
    pub tool_calls: Vec<CalledTool>,
    pub tool_results: Vec<ReturnedResult>,
    /// See [`ReportedCall::is_fragment`](crate::ReportedCall::is_fragment).
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_fragment: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub thought: Option<Thought>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub signs: Option<Arc<ReplySigns>>,
}

/// Thinking that a model wrote into its text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Thought {
    /// A [`Document::Details`](crate::Document::Details), unless the payload policy withholds it.
    pub details: Option<Digest>,
}

/// What a model step keeps of its call.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CallSummary {
    pub started_at: Timestamp,
    pub ended_at: Timestamp,
    /// Other sources than the wire give it only for embeddings.
    pub api: Option<Api>,
    /// Without credentials.
    pub url: Option<String>,
    /// As the source names it, such as `openai` or `aws.bedrock`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub provider: Option<String>,
    pub model: Option<String>,
    pub streamed: Option<bool>,
    pub first_token_ms: Option<u64>,
    pub http_status: Option<u16>,
    pub outcome: Outcome,
    pub finish_reason: Option<String>,
    pub hit_token_limit: bool,
    /// As reported. If the call did not complete, its output is only what was reported by then.
    pub passes: Vec<Pass>,
    pub service_tier: Option<String>,
    /// Guessed from the text, where the provider reported nothing or did not finish reporting.
    pub estimated_usage: Option<Usage>,
    /// What could not be decoded.
    pub problem: Option<String>,
    /// Whether a replay answered it. Its `passes` then repeat the original's, and were not billed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_replayed: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Complete,
    /// The agent hung up, or died, before the reply was whole.
    Cancelled,
    Failed(CallError),
    /// The capture missed some of the reply, so how the call ended is not known.
    Incomplete,
}

/// The ids by which another source may know the same call.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct CallIds {
    pub response: Option<String>,
    pub request: Option<String>,
    pub trace: Option<String>,
    pub span: Option<String>,
}

/// How a call relates to the others of its conversation.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lineage {
    /// The reply that this call's history ends in, the strictest match first.
    pub follows: Vec<Mark>,
    /// What a call that continues from this reply will follow.
    pub offers: Vec<Mark>,
    /// The messages as a whole, which a retry repeats.
    pub history: Option<Mark>,
    pub system: Option<Mark>,
    pub tools: Option<Mark>,
    /// Whether the request names the one tool to call, which is how structured output is asked for.
    pub forces_tool: bool,
    /// The first lines of the prompt that opens a conversation.
    pub opening: Vec<Mark>,
    /// The sub-agent that made the call, where the agent says.
    pub sub_agent: Option<String>,
    /// Whether the agent says that this is a side call.
    pub is_side: bool,
    /// Whether Wakeline sent this history again, as it had kept the last reply from the agent.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub is_asked_again: bool,
    /// Set when the request ends in new words from the user.
    pub turn: Option<Turn>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Turn {
    /// The start of those words, unless the payload policy withholds them.
    pub prompt: Option<String>,
}

/// A tool call in a reply.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct CalledTool {
    pub id: Option<String>,
    pub name: String,
    pub arguments: Mark,
    /// Its id, and the first line of each text argument, which a sub-agent's `opening` repeats.
    pub prompts: Vec<Mark>,
    /// The kind of sub-agent, if this is a tool that is known to start one.
    pub delegates_to: Option<String>,
    /// Where its arguments are kept, if it was read out of the text of the reply.
    #[serde(default, skip_serializing_if = "is_default")]
    pub derived: Option<PartRef>,
    /// Why the tools on offer cannot take it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub problem: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub intent: Option<Arc<Intent>>,
}

/// A tool result that a request brings for the last reply in its history.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReturnedResult {
    pub call_id: Option<String>,
    pub name: Option<String>,
    pub is_error: bool,
    pub stored_at: PartRef,
    #[serde(default, skip_serializing_if = "is_default")]
    pub signs: Option<Arc<ResultSigns>>,
}

impl ModelCall {
    pub fn uses_tools(&self) -> bool {
        !self.lineage.forces_tool && (self.lineage.tools.is_some() || !self.tool_calls.is_empty())
    }
}

impl CallSummary {
    /// A complete call of which nothing else is known.
    pub fn between(started_at: Timestamp, ended_at: Timestamp) -> Self {
        Self {
            started_at,
            ended_at,
            api: None,
            url: None,
            provider: None,
            model: None,
            streamed: None,
            first_token_ms: None,
            http_status: None,
            outcome: Outcome::Complete,
            finish_reason: None,
            hit_token_limit: false,
            passes: Vec::new(),
            service_tier: None,
            estimated_usage: None,
            problem: None,
            is_replayed: false,
        }
    }

    pub fn name(&self) -> &str {
        self.model.as_deref().unwrap_or("unknown model")
    }

    /// Everything billed, or `None` if the provider did not say.
    pub fn usage(&self) -> Option<Usage> {
        (!self.passes.is_empty()).then(|| self.passes.iter().map(|pass| pass.usage).sum())
    }

    /// Whether [`Self::usage`] says all that its passes do.
    pub fn is_told_by_usage(&self) -> bool {
        let [only] = &self.passes[..] else { return false };
        only.usage != Usage::default() && *only == Pass { usage: only.usage, ..Pass::default() }
    }

    /// Whether usage was reported, but the call ended before its final count.
    pub fn usage_is_partial(&self) -> bool {
        !self.passes.is_empty() && self.outcome != Outcome::Complete
    }

    pub fn error(&self) -> Option<&CallError> {
        match &self.outcome {
            Outcome::Failed(error) => Some(error),
            _ => None,
        }
    }
}
