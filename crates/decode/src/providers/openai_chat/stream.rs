use serde_json::{Value, json};

use super::REASONING_KEYS;
use super::partial_call::PartialCall;
use crate::json::{Grow, Read, into_items};
use crate::providers::assembler::{Assembler, Blocks};
use crate::wire::Event;

/// The strings that arrive in fragments. Any other is whole, and some providers repeat it.
const TEXT_KEYS: &[&str] = &[
    "arguments",
    "content",
    "data",
    "input",
    "reasoning",
    "reasoning_content",
    "reasoning_text",
    "refusal",
    "summary",
    "text",
    "thinking",
    "transcript",
];

#[derive(Default)]
pub(super) struct Chunks {
    completion: Value,
    choices: Blocks<Choice>,
    done: bool,
}

#[derive(Default)]
struct Choice {
    fields: Value,
    message: Value,
    tool_calls: Blocks<PartialCall>,
}

impl Assembler for Chunks {
    fn push(&mut self, event: Event) {
        self.done |= event.is_done();
        let mut chunk = event.data;
        if !chunk.is_object() || event.name == "ping" {
            return;
        }
        for choice in into_items(chunk.remove("choices")) {
            self.choices.at(choice["index"].count()).push(choice);
        }
        // Padding, which hides the length of each token.
        chunk.remove("obfuscation");
        self.completion.overlay(chunk);
    }

    fn carries_output(&self, event: &Event) -> bool {
        let others = ["content", "refusal", "tool_calls", "function_call", "reasoning_details"];
        event.data["choices"].items().iter().any(|choice| {
            let mut keys = REASONING_KEYS.iter().chain(&others);
            !choice["text"].is_blank() || keys.any(|key| !choice["delta"][key].is_blank())
        })
    }

    fn carries_tool_call(&self, event: &Event) -> bool {
        let mut deltas = event.data["choices"].items().iter().map(|choice| &choice["delta"]);
        deltas.any(|delta| !delta["tool_calls"].or(&delta["function_call"]).is_blank())
    }

    /// No event says so, and some clients act as soon as the arguments parse.
    fn may_end_tool_call(&self, event: &Event) -> bool {
        let choices = event.data["choices"].items().iter();
        let mut calls = choices.flat_map(|choice| choice["delta"]["tool_calls"].items());
        calls.any(|call| call["function"]["arguments"].to_text().trim_end().ends_with('}'))
    }

    /// Some providers never send `[DONE]`, and others never a finish reason.
    fn is_complete(&self) -> bool {
        let choices = self.choices.as_slice();
        let is_finished = |choice: &Choice| !choice.fields["finish_reason"].is_blank();
        self.done || (!choices.is_empty() && choices.iter().all(is_finished))
    }

    fn finish(self: Box<Self>) -> Value {
        let mut completion = self.completion;
        if completion["object"] == "chat.completion.chunk" {
            *completion.field("object") = "chat.completion".into();
        }
        let mut choices: Vec<_> = self.choices.into_vec().into_iter().map(Choice::finish).collect();
        choices.sort_by_key(|choice| choice["index"].count());
        *completion.field("choices") = choices.into();
        completion
    }
}

impl Choice {
    fn push(&mut self, mut chunk: Value) {
        let mut delta = chunk.remove("delta");
        // Where a chunk has a `message`, it is all of the message so far.
        self.fields.field("message").overlay(chunk.remove("message"));
        self.fields.accumulate(chunk, &["text"]);
        if !delta.is_object() {
            return;
        }
        for fragment in into_items(delta.remove("tool_calls")) {
            self.push_tool_call(fragment);
        }
        for detail in into_items(delta.remove("reasoning_details")) {
            push_reasoning_detail(self.message.field("reasoning_details").make_array(), detail);
        }
        if self.message["content"].is_array() || delta["content"].is_array() {
            into_blocks(self.message.field("content"));
            into_blocks(delta.field("content"));
        }
        self.message.accumulate(delta, TEXT_KEYS);
    }

    fn push_tool_call(&mut self, mut fragment: Value) {
        let index = fragment.remove("index").count();
        let call = if self.tool_calls.at(index).ends_before(&fragment) {
            &mut self.tool_calls.open(index).json
        } else {
            &mut self.tool_calls.at(index).json
        };
        if !call["id"].is_blank() {
            fragment.remove("id");
        }
        call.accumulate(fragment, TEXT_KEYS);
    }

    fn finish(self) -> Value {
        let Self { mut fields, mut message, tool_calls } = self;
        let tool_calls = Vec::from_iter(tool_calls.into_vec().into_iter().map(|call| call.json));
        if !tool_calls.is_empty() {
            *message.field("tool_calls") = tool_calls.into();
        }
        let mut whole = fields.remove("message");
        if !message.is_null() {
            whole.make_object().entry("role").or_insert("assistant".into());
            whole.make_object().entry("content").or_insert(Value::Null);
            whole.overlay(message);
        }
        if !whole.is_null() {
            *fields.field("message") = whole;
        }
        fields
    }
}

/// Text and summaries continue the block before them, until it is signed. Encrypted ones are whole.
fn push_reasoning_detail(details: &mut Vec<Value>, detail: Value) {
    let continues = |last: &&mut Value| {
        last["type"] == detail["type"]
            && last["index"] == detail["index"]
            && last["signature"].is_blank()
            && last["data"].is_blank()
    };
    match details.last_mut().filter(continues) {
        Some(last) => last.accumulate(detail, TEXT_KEYS),
        None => details.push(detail),
    }
}

/// Mistral streams its reasoning as blocks of content, and then its answer as strings.
fn into_blocks(content: &mut Value) {
    if let Some(text) = content.text() {
        *content = json!([{"type": "text", "text": text}]);
    }
    content.make_array();
}
