//! Each chunk is a small response of its own, with the next parts and the usage so far.

use serde_json::Value;

use super::reply::finish_reason;
use super::{get, partial_args, unwrapped};
use crate::json::{Grow, Read, into_items};
use crate::providers::assembler::{Assembler, Blocks};
use crate::wire::Event;

#[derive(Default)]
pub(super) struct Chunks {
    /// What Code Assist puts around the response.
    envelope: Option<Value>,
    response: Value,
    candidates: Blocks<Value>,
    finished: bool,
}

impl Assembler for Chunks {
    fn push(&mut self, event: Event) {
        let mut chunk = event.data;
        if chunk["response"].is_object() {
            let response = chunk.remove("response");
            self.envelope.get_or_insert_default().overlay(chunk);
            chunk = response;
        }
        if !chunk.is_object() {
            return;
        }
        self.finished |= finish_reason(&chunk).is_some();
        for candidate in into_items(chunk.remove("candidates")) {
            let index = candidate["index"].count().unwrap_or(0);
            push_candidate(self.candidates.at(Some(index)), candidate);
        }
        // A count of zero is left out, so newer counts replace the older ones as a whole.
        if !chunk["usageMetadata"]["totalTokenCount"].is_null() {
            self.response.remove("usageMetadata");
        }
        self.response.overlay(chunk);
    }

    fn carries_output(&self, event: &Event) -> bool {
        parts(event).any(|part| {
            !part["text"].or(get(part, "functionCall")).or(get(part, "inlineData")).is_blank()
        })
    }

    fn carries_tool_call(&self, event: &Event) -> bool {
        parts(event).any(|part| !get(part, "functionCall").is_blank())
    }

    fn is_complete(&self) -> bool {
        self.finished
    }

    fn finish(self: Box<Self>) -> Value {
        let Self { envelope, mut response, candidates, .. } = *self;
        let candidates = candidates.into_vec();
        if !candidates.is_empty() {
            *response.field("candidates") = candidates.into();
        }
        let Some(mut envelope) = envelope else { return response };
        *envelope.field("response") = response;
        envelope
    }

    fn streams_arrays(&self) -> bool {
        true
    }
}

fn push_candidate(candidate: &mut Value, mut chunk: Value) {
    let parts = chunk.get_mut("content").map(|content| content.remove("parts"));
    let citations = chunk.remove("citationMetadata");
    candidate.overlay(chunk);
    if !citations.is_null() {
        candidate.field("citationMetadata").accumulate(citations, &[]);
    }
    for part in into_items(parts.unwrap_or_default()) {
        push_part(candidate.field("content").field("parts").make_array(), part);
    }
}

fn push_part(parts: &mut Vec<Value>, mut part: Value) {
    let is_filler = part["text"] == "" && part.as_object().is_some_and(|fields| fields.len() == 1);
    match parts.last_mut() {
        Some(_) if is_filler => {}
        Some(last) if continues_text(last, &part) => last.accumulate(part, &["text"]),
        Some(last) if partial_args::continues(last, &part) => partial_args::merge(last, part),
        _ if partial_args::is_unfinished(&part) => {
            let first = part.take();
            partial_args::merge(&mut part, first);
            parts.push(part);
        }
        _ => parts.push(part),
    }
}

/// A signature closes the text that it signs.
fn continues_text(last: &Value, next: &Value) -> bool {
    last["text"].is_string()
        && next["text"].is_string()
        && (last["thought"] == true) == (next["thought"] == true)
        && get(last, "thoughtSignature").is_null()
}

fn parts(event: &Event) -> impl Iterator<Item = &Value> {
    let candidates = unwrapped(&event.data)["candidates"].items().iter();
    candidates.flat_map(|candidate| candidate["content"]["parts"].items())
}
