//! Ollama's own `/api/chat` and `/api/generate`. Its messages are those of Chat Completions.

mod render;

use serde_json::{Value, json};
use wakeline_model::{Message, Part, Pass, Reply, Role, Usage};

use super::assembler::{Assembler, boxed};
use super::{Layout, Provider, Slot, Wording, openai_chat, openai_content, parts};
use crate::json::{Grow, Read};
use crate::wire::Event;

pub(super) const PROVIDER: Provider = Provider {
    serves: |route| route.ends_with(&["/api/chat", "/api/generate"]),
    layout: Layout {
        streams_by_default: true,
        ..Layout::of(&[
            ("system", Slot::System),
            ("tools", Slot::Tools),
            ("images", Slot::Message),
            ("prompt", Slot::Message),
            ("messages", Slot::Conversation),
        ])
    },
    wording: Some(Wording::TYPED),
    cache_marker_keys: &[],
    read_message,
    read_tools: openai_content::read_tools,
    read_reply,
    assembler: boxed::<Lines>,
    events: render::events,
    id_pointers: &[],
    system_field: |route, text| {
        route.ends_with(&["/api/generate"]).then(|| ("system", text.into()))
    },
};

fn read_message(piece: &Value) -> Message {
    match piece {
        // The `images` beside a bare prompt.
        Value::Array(images) => Message {
            role: Role::User,
            parts: images.iter().filter_map(|image| parts::media(None, image)).collect(),
        },
        _ => openai_chat::read_message(piece),
    }
}

fn read_reply(body: &Value) -> Reply {
    let usage = Usage {
        input_tokens: body["prompt_eval_count"].count(),
        output_tokens: body["eval_count"].count(),
        ..Usage::default()
    };
    Reply {
        model: body["model"].string(),
        parts: read_answer(body),
        passes: parts::only_pass(Pass { usage, ..Pass::default() }),
        finish_reason: body["done_reason"].string(),
        hit_token_limit: body["done_reason"] == "length",
        ..Reply::default()
    }
}

fn read_answer(body: &Value) -> Vec<Part> {
    if body["message"].is_object() {
        return openai_chat::read_message(&body["message"]).parts;
    }
    let generated = json!({
        "role": "assistant",
        "thinking": body["thinking"],
        "content": body["response"],
        "tool_calls": body["tool_calls"],
    });
    openai_chat::read_message(&generated).parts
}

/// Each line has the shape of the whole response. Tool calls come whole.
#[derive(Default)]
struct Lines(Value);

impl Assembler for Lines {
    fn push(&mut self, event: Event) {
        if event.data.is_object() {
            self.0.accumulate(event.data, &["content", "thinking", "response"]);
        }
    }

    fn carries_output(&self, event: &Event) -> bool {
        !read_answer(&event.data).is_empty()
    }

    fn carries_tool_call(&self, event: &Event) -> bool {
        read_answer(&event.data).iter().any(|part| part.as_tool_call().is_some())
    }

    fn is_complete(&self) -> bool {
        self.0["done"] == true
    }

    fn finish(self: Box<Self>) -> Value {
        self.0
    }

    fn is_fragment(&self, document: &Value) -> bool {
        document["done"] == false
    }
}
