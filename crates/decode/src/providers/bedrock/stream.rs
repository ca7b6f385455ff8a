use serde_json::{Value, json};

use crate::json::{Grow, Read};
use crate::providers::assembler::{Assembler, Blocks};
use crate::providers::parts::first_key;
use crate::text::json_or_string;
use crate::wire::Event;

const TEXT_KEYS: &[&str] = &["text", "input", "signature", "redactedContent"];

#[derive(Default)]
pub(super) struct Events {
    response: Value,
    blocks: Blocks<Value>,
    stopped: bool,
}

impl Assembler for Events {
    fn push(&mut self, mut event: Event) {
        let kind = kind(&event).to_owned();
        let mut data = if event.name.is_empty() { event.data.remove(&kind) } else { event.data };
        let index = data["contentBlockIndex"].count();
        match kind.as_str() {
            "contentBlockStart" => *self.blocks.open(index) = data.remove("start"),
            "contentBlockDelta" => self.push_delta(index, as_block(data.remove("delta"))),
            "messageStop" | "metadata" => {
                self.stopped |= kind == "messageStop";
                self.response.overlay(data);
            }
            _ => {}
        }
    }

    fn carries_output(&self, event: &Event) -> bool {
        let delta = delta(event);
        !delta["text"].or(&delta["toolUse"]).or(&delta["reasoningContent"]).is_blank()
    }

    fn carries_tool_call(&self, event: &Event) -> bool {
        !delta(event)["toolUse"].is_blank()
    }

    fn may_end_tool_call(&self, event: &Event) -> bool {
        kind(event) == "contentBlockStop"
    }

    fn is_complete(&self) -> bool {
        self.stopped
    }

    fn finish(self: Box<Self>) -> Value {
        let blocks = self.blocks.into_vec().into_iter().filter(|block| !block.is_blank());
        let content: Value = blocks.map(finish_block).collect();
        let mut response = self.response;
        *response.field("output") = json!({"message": {"role": "assistant", "content": content}});
        response
    }
}

impl Events {
    /// A block has one kind, but some models send text and reasoning under the same index.
    fn push_delta(&mut self, index: Option<u64>, delta: Value) {
        let is_reasoning = |block: &Value| block.get("reasoningContent").is_some();
        let block = self.blocks.at(index);
        if !block.is_blank() && is_reasoning(block) != is_reasoning(&delta) {
            *self.blocks.open(index) = delta;
        } else {
            block.accumulate(delta, TEXT_KEYS);
        }
    }
}

/// Nova's own stream has no names on its events, and wraps each in an object that names it.
fn kind(event: &Event) -> &str {
    if event.name.is_empty() { first_key(&event.data).unwrap_or_default() } else { &event.name }
}

/// Gives a delta the shape of the block that it is part of.
fn as_block(mut delta: Value) -> Value {
    match first_key(&delta) {
        Some("reasoningContent") if delta["reasoningContent"]["redactedContent"].is_null() => {
            json!({"reasoningContent": {"reasoningText": delta.remove("reasoningContent")}})
        }
        Some("toolResult") => json!({"toolResult": {"content": delta.remove("toolResult")}}),
        Some("citation") => json!({"citationsContent": {"citations": [delta.remove("citation")]}}),
        _ => delta,
    }
}

fn delta(event: &Event) -> &Value {
    let data = if event.name.is_empty() { &event.data[kind(event)] } else { &event.data };
    data["delta"].or(&data["start"])
}

fn finish_block(mut block: Value) -> Value {
    if let Some(call) = block.get_mut("toolUse") {
        let input = call.field("input");
        if !input.is_object() {
            *input = input.text().map_or_else(|| json!({}), json_or_string);
        }
    }
    if block.get("citationsContent").is_some() && block["text"].is_string() {
        let text = block.remove("text");
        *block.field("citationsContent").field("content") = json!([{"text": text}]);
    }
    block
}
