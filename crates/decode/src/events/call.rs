//! `model_call` events.

use http::StatusCode;
use serde_json::{Value, json};
use wakeline_model::{
    Api, CallError, CallIds, CallSummary, Outcome, Pass, ReportedCall, StepStatus, Usage,
};

use super::activity::outcome;
use super::clock::Span;
use super::fields::{Fields, Names, Result};
use super::messages;
use super::scope::Scope;
use crate::json::Read;
use crate::providers::parts;
use crate::{failure, read_reply};

/// The words with which providers say that a reply was cut off.
const TOKEN_LIMIT_WORDS: &[&str] = &["length", "max_tokens", "max_output_tokens"];

pub(super) fn read(fields: &mut Fields, span: Span, scope: &Scope<'_>) -> Result<ReportedCall> {
    let ids = CallIds {
        response: fields.text(&["response_id"])?,
        request: fields.text(&["request_id"])?,
        ..CallIds::default()
    };
    Ok(ReportedCall {
        ids,
        input: messages::input(fields, scope)?,
        output: messages::output(fields)?,
        ..summary(fields, span)?.into()
    })
}

pub(super) fn tells_of_token_limit(finish_reason: Option<&str>) -> bool {
    finish_reason.is_some_and(|it| TOKEN_LIMIT_WORDS.contains(&it.to_lowercase().as_str()))
}

fn summary(fields: &mut Fields, span: Span) -> Result<CallSummary> {
    let finish_reason = fields.text(&["finish_reason", "stop_reason"])?;
    let hit_token_limit = fields.parsed(&["hit_token_limit"])?;
    Ok(CallSummary {
        started_at: span.start,
        ended_at: span.last(),
        api: fields.parsed(&["api"])?,
        url: fields.text(&["url"])?,
        provider: fields.text(&["provider"])?,
        model: fields.text(&["model", "name"])?,
        streamed: fields.parsed(&["streamed"])?,
        first_token_ms: fields.parsed(&["first_token_ms"])?,
        http_status: fields.parsed(&["http_status"])?,
        outcome: ending(fields)?,
        hit_token_limit: hit_token_limit
            .unwrap_or_else(|| tells_of_token_limit(finish_reason.as_deref())),
        finish_reason,
        passes: passes(fields)?,
        service_tier: fields.text(&["service_tier"])?,
        estimated_usage: fields.parsed(&["estimated_usage"])?,
        problem: fields.text(&["problem"])?,
        is_replayed: fields.parsed(&["replayed"])?.unwrap_or_default(),
    })
}

fn ending(fields: &mut Fields) -> Result<Outcome> {
    let is_incomplete = fields.parsed(&["incomplete"])?.unwrap_or(false);
    Ok(match outcome(fields)? {
        (Some(StepStatus::Error), message) => {
            let code = fields.text(&["error_code"])?;
            let implied = || failure::kind(&json!({"code": code, "message": message}));
            let kind = fields.parsed(&["error_kind"])?.unwrap_or_else(implied);
            Outcome::Failed(CallError { kind, code, message: message.unwrap_or_default() })
        }
        _ if is_incomplete => Outcome::Incomplete,
        (Some(StepStatus::Cancelled | StepStatus::Unanswered), _) => Outcome::Cancelled,
        (Some(StepStatus::Ok) | None, _) => Outcome::Complete,
    })
}

fn passes(fields: &mut Fields) -> Result<Vec<Pass>> {
    let read = |given: Value| match native_passes(&given) {
        Some(passes) => Ok(passes),
        None => only_pass(&mut Fields::of(given)?),
    };
    let given = fields.read(&["usage"], |it| read(it).map_err(|why| format!("is wrong: {why}")))?;
    let told = given.map_or_else(|| only_pass(fields), Ok)?;
    Ok(fields.parsed(&["passes"])?.unwrap_or(told))
}

/// Of a provider's own `usage`, where that says more than the common counts or names them otherwise.
fn native_passes(usage: &Value) -> Option<Vec<Pass>> {
    let has_any = |names: &[&str]| names.iter().any(|name| !usage[name].is_null());
    let (api, body) = if has_any(&["promptTokenCount", "prompt_token_count"]) {
        (Api::Gemini, json!({"usageMetadata": usage}))
    } else if has_any(&["input_tokens"])
        && has_any(&["cache_creation", "server_tool_use", "iterations"])
    {
        (Api::Anthropic, json!({"usage": usage}))
    } else {
        return None;
    };
    Some(read_reply(api, StatusCode::OK, &body).passes)
}

fn only_pass(fields: &mut Fields) -> Result<Vec<Pass>> {
    Ok(parts::only_pass(Pass { usage: usage(fields)?, ..Pass::default() }))
}

/// In Wakeline's words, or as OpenAI or Anthropic gave it.
fn usage(fields: &mut Fields) -> Result<Usage> {
    let mut detail = |names, name: &str| fields.any(names).and_then(|it: Value| it[name].count());
    let cached = detail(&["prompt_tokens_details", "input_tokens_details"], "cached_tokens");
    let reasoning =
        detail(&["completion_tokens_details", "output_tokens_details"], "reasoning_tokens");
    let mut count = |names: Names| {
        fields.read(names, |it| it.count().ok_or("must be a whole number, 0 or more".to_owned()))
    };
    // Anthropic leaves these two out of `input_tokens`. LiteLLM has them in `prompt_tokens`.
    let (read, written) =
        (count(&["cache_read_input_tokens"])?, count(&["cache_creation_input_tokens"])?);
    let with_cached = |input| read.into_iter().chain(written).fold(input, u64::saturating_add);
    Ok(Usage {
        input_tokens: count(&["input_tokens"])?.map(with_cached).or(count(&["prompt_tokens"])?),
        output_tokens: count(&["output_tokens", "completion_tokens"])?,
        cache_read_tokens: count(&["cache_read_tokens", "cached_tokens"])?.or(cached).or(read),
        cache_write_tokens: count(&["cache_write_tokens"])?.or(written),
        reasoning_tokens: count(&["reasoning_tokens"])?.or(reasoning),
    })
}
