use serde_json::Value;

use crate::json::{Grow, Read};
use crate::providers::assembler::{Assembler, Blocks};
use crate::text::json_or_string;
use crate::wire::Event;

const TEXT_KEYS: &[&str] = &["text", "thinking", "signature", "content"];

#[derive(Default)]
pub(super) struct Events {
    message: Value,
    blocks: Blocks<Block>,
    stopped: bool,
}

#[derive(Default)]
struct Block {
    value: Value,
    input_json: String,
}

impl Assembler for Events {
    fn push(&mut self, event: Event) {
        let kind = event.kind().to_owned();
        let mut data = event.data;
        let index = data["index"].count();
        match kind.as_str() {
            "message_start" => self.message.overlay(data.remove("message")),
            "content_block_start" => self.blocks.open(index).value = data.remove("content_block"),
            "content_block_delta" => self.blocks.at(index).push(data.remove("delta")),
            "message_delta" => {
                self.message.overlay(data.remove("delta"));
                // Usage is cumulative: each count that is present replaces the earlier one.
                data.remove("type");
                self.message.overlay(data);
            }
            "message_stop" => self.stopped = true,
            _ => {}
        }
    }

    fn carries_output(&self, event: &Event) -> bool {
        let (block, delta) = (&event.data["content_block"], &event.data["delta"]);
        let has_text = |holder: &Value| {
            ["text", "thinking", "partial_json", "data"].iter().any(|key| !holder[key].is_blank())
        };
        has_text(delta) || has_text(block) || !block["name"].is_blank()
    }

    fn carries_tool_call(&self, event: &Event) -> bool {
        event.data["content_block"]["type"] == "tool_use"
    }

    fn may_end_tool_call(&self, event: &Event) -> bool {
        matches!(event.kind(), "content_block_stop" | "message_delta")
    }

    fn is_complete(&self) -> bool {
        self.stopped
    }

    fn finish(self: Box<Self>) -> Value {
        let mut message = self.message;
        let blocks = self.blocks.into_vec().into_iter().map(Block::finish);
        message.field("content").make_array().extend(blocks);
        message
    }
}

impl Block {
    fn push(&mut self, mut delta: Value) {
        let kind = delta.remove("type");
        match kind.as_str().unwrap_or_default().trim_end_matches("_delta") {
            "input_json" => self.input_json += delta["partial_json"].as_str().unwrap_or_default(),
            "citations" => {
                self.value.field("citations").make_array().push(delta.remove("citation"))
            }
            kind => {
                // For a gateway that skips the block's start.
                self.value.make_object().entry("type").or_insert_with(|| kind.into());
                self.value.accumulate(delta, TEXT_KEYS);
            }
        }
    }

    fn finish(mut self) -> Value {
        if !self.input_json.is_empty() {
            *self.value.field("input") = json_or_string(&self.input_json);
        }
        self.value
    }
}
