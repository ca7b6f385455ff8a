//! The fields of one step.

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use serde_json::Value;
use wakeline_model::{CallSummary, Outcome, Part, Pass, Usage};

use crate::dataset::FREE_FORM;
use crate::json::Read;
use crate::logs::{Origin, time};
use crate::providers::parts;

pub(super) fn start(step: &Value) -> Option<Timestamp> {
    time(step["extra"]["started_at"].or(&step["timestamp"]))
}

pub(super) fn describe(step: &Value, call: &mut CallSummary) {
    let extra = &step["extra"];
    call.model = step["model_name"].string();
    let only = || parts::only_pass(Pass { usage: usage(&step["metrics"]), ..Pass::default() });
    call.passes = serde_json::from_value(extra["passes"].clone()).unwrap_or_else(|_| only());
    call.provider = extra["provider"].string();
    call.service_tier = extra["service_tier"].string();
    call.finish_reason = extra["finish_reason"].string();
    call.hit_token_limit = extra["hit_token_limit"] == true;
    call.outcome = serde_json::from_value(extra["outcome"].clone()).unwrap_or(Outcome::Complete);
    call.is_replayed = extra["replayed"] == true;
}

pub(super) fn output(step: &Value, said: Vec<Part>) -> Vec<Part> {
    let reasoning = step["reasoning_content"].filled().map(parts::reasoning);
    let calls = step["tool_calls"].items().iter().map(tool_call);
    reasoning.into_iter().chain(said).chain(calls).collect()
}

fn tool_call(call: &Value) -> Part {
    let (id, name, arguments) = (&call["tool_call_id"], &call["function_name"], &call["arguments"]);
    if call["extra"]["is_free_form"] == true {
        return parts::free_form_call(id, name, arguments[FREE_FORM].clone());
    }
    parts::tool_call(id, name, arguments)
}

pub(super) fn content(content: &Value, origin: &Origin) -> Vec<Part> {
    parts::content(content, |part| match &part["source"] {
        _ if part["type"] == "text" => parts::text(&part["text"]),
        Value::Null => Some(parts::other(part)),
        source => media(source, origin),
    })
}

/// A file that cannot be had stays a path.
fn media(source: &Value, origin: &Origin) -> Option<Part> {
    let (media_type, path) = (source["media_type"].string(), source["path"].text()?);
    let bytes = origin.media_beside.as_ref().and_then(|read| read(path));
    let source = match media_type.as_ref().zip(bytes) {
        Some((kind, bytes)) => format!("data:{kind};base64,{}", BASE64_STANDARD.encode(bytes)),
        None => path.to_owned(),
    };
    parts::media(media_type, &source.into())
}

fn usage(metrics: &Value) -> Usage {
    let usage = Usage {
        input_tokens: metrics["prompt_tokens"].count(),
        output_tokens: metrics["completion_tokens"].count(),
        cache_read_tokens: metrics["cached_tokens"].count(),
        cache_write_tokens: metrics["extra"]["cache_creation_input_tokens"].count(),
        reasoning_tokens: metrics
            .first_count(&["/extra/reasoning_tokens", "/extra/reasoning_output_tokens"]),
    };
    usage.with_cache_included()
}
