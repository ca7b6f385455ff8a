//! The fields of a `model_call`.

use serde_json::{Value, json};
use wakeline_model::{
    CallIds, CallSummary, NativeCall, Outcome, Part, Splice, SplicedPrompt, StepId,
};

use super::Draft;
use crate::events::call::tells_of_token_limit;

#[derive(Default)]
pub struct CallContent {
    pub ids: CallIds,
    pub cost_usd: Option<f64>,
    /// The step whose prompt this one is spliced from.
    pub after: Option<StepId>,
    pub prompt: Option<SplicedPrompt>,
    pub output: Vec<Part>,
    pub native: Option<Box<NativeCall>>,
}

pub(super) fn fields(draft: Draft, call: &CallSummary, content: CallContent) -> Draft {
    let is_implied = call.hit_token_limit == tells_of_token_limit(call.finish_reason.as_deref());
    let error = call.error();
    let draft = draft
        .with("model", &call.model)
        .with("provider", &call.provider)
        .with("api", call.api)
        .with("url", &call.url)
        .with("response_id", &content.ids.response)
        .with("request_id", &content.ids.request)
        .with("streamed", call.streamed)
        .with("first_token_ms", call.first_token_ms)
        .with("http_status", call.http_status)
        .with("error", error.map(|error| &error.message))
        .with("error_kind", error.map(|error| error.kind))
        .with("error_code", error.map(|error| &error.code))
        .with_any("incomplete", call.outcome == Outcome::Incomplete)
        .with("problem", &call.problem)
        .with("finish_reason", &call.finish_reason)
        .with("hit_token_limit", (!is_implied).then_some(call.hit_token_limit))
        .with_any("replayed", call.is_replayed)
        // Other readers would add up a replayed call's `usage`.
        .with("usage", call.usage().filter(|_| !call.is_replayed))
        .with_any("passes", (call.is_replayed || !call.is_told_by_usage()).then_some(&call.passes))
        .with("estimated_usage", call.estimated_usage)
        .with("service_tier", &call.service_tier)
        .with("cost_usd", content.cost_usd);
    let draft = match &content.prompt {
        Some(prompt) => with_prompt(draft, content.after.as_ref(), prompt),
        None => draft,
    };
    draft.with_any("output", content.output)
}

fn with_prompt(draft: Draft, after: Option<&StepId>, prompt: &SplicedPrompt) -> Draft {
    let item = |splice: &Splice| match splice {
        Splice::New(message) => json!(message),
        Splice::Repeat(range) => json!({ "repeat": [range.start, range.end] }),
    };
    // With no word on what is repeated, all of it would be.
    let repeats_nothing = after.is_some() && prompt.messages.iter().all(|it| it.as_new().is_some());
    let nothing = repeats_nothing.then_some(Splice::Repeat(0..0));
    let messages: Value = nothing.iter().chain(&prompt.messages).map(item).collect();
    draft
        .with("after", after)
        .with("system", &prompt.system)
        .with("tools", &prompt.tools)
        .with_any("tools_withheld", prompt.has_withheld_tools)
        .with("messages", messages)
}
