//! Every provider's embeddings. They differ only in where the input and its token count stand.

use serde_json::Value;
use wakeline_model::{Message, Part, Pass, Reply, Role, Usage};

use super::assembler::{Assembler, boxed};
use super::{Layout, Provider, Route, Slot, parts};
use crate::json::{Grow, Read};
use crate::wire::Event;

pub(super) const PROVIDER: Provider = Provider {
    serves,
    layout: Layout::of(&[
        ("input", Slot::Message),                 // OpenAI, Voyage, Ollama
        ("prompt", Slot::Message),                // Ollama's older route
        ("texts", Slot::Message),                 // Cohere
        ("inputs", Slot::Message),                // Cohere and Voyage, with images
        ("content", Slot::Message),               // Gemini
        ("requests", Slot::Message),              // Gemini, in a batch
        ("instances", Slot::Message),             // Vertex
        ("inputText", Slot::Message),             // Titan
        ("singleEmbeddingParams", Slot::Message), // Nova
    ]),
    wording: None,
    cache_marker_keys: &[],
    read_message,
    read_tools: |_| Vec::new(),
    read_reply,
    assembler: boxed::<Unstreamed>,
    events: |reply| vec![Event::unnamed(reply.clone())],
    id_pointers: &["/id"],
    system_field: |_, _| None,
};

/// The keys that lead from an input down to its text.
const TEXT_HOLDERS: [&str; 4] = ["content", "parts", "text", "value"];

const TOKEN_COUNTS: &[&str] = &[
    "/usage/prompt_tokens",
    "/usage/total_tokens",
    "/usageMetadata/promptTokenCount",
    "/meta/billed_units/input_tokens",
    "/inputTextTokenCount",
    "/prompt_eval_count",
];

fn serves(route: Route<'_>) -> bool {
    route.ends_with(&["embeddings", "/embed", ":embedContent", ":batchEmbedContents"])
        || route.invokes(&["embed"])
        || (route.ends_with(&[":predict"]) && route.contains(&["embed"]))
}

fn read_message(piece: &Value) -> Message {
    Message { role: Role::User, parts: read_input(piece) }
}

fn read_input(input: &Value) -> Vec<Part> {
    match input {
        Value::String(_) => Vec::from_iter(parts::text(input)),
        Value::Array(ids) if ids.first().is_some_and(Value::is_number) => {
            vec![Part::Other { kind: "tokens".to_owned(), value: input.clone() }]
        }
        Value::Array(inputs) => inputs.iter().flat_map(read_input).collect(),
        _ => match TEXT_HOLDERS.iter().find_map(|key| input.get(key)) {
            Some(inner) => read_input(inner),
            None => vec![parts::other(input)],
        },
    }
}

/// The vectors stay in the body: they are nothing to read.
fn read_reply(body: &Value) -> Reply {
    let input_tokens = body.first_count(TOKEN_COUNTS).or_else(|| vertex_tokens(body));
    let usage = Usage { input_tokens, ..Usage::default() };
    Reply {
        id: body["id"].string(),
        model: body["model"].string(),
        passes: parts::only_pass(Pass { usage, ..Pass::default() }),
        ..Reply::default()
    }
}

fn vertex_tokens(body: &Value) -> Option<u64> {
    let count = |prediction: &Value| prediction["embeddings"]["statistics"]["token_count"].count();
    body["predictions"].items().iter().filter_map(count).reduce(u64::saturating_add)
}

/// Embeddings do not stream, but a gateway may still frame its one answer as an event.
#[derive(Default)]
struct Unstreamed(Value);

impl Assembler for Unstreamed {
    fn push(&mut self, event: Event) {
        if !event.is_done() {
            self.0.overlay(event.data);
        }
    }

    fn carries_output(&self, _: &Event) -> bool {
        false
    }

    fn carries_tool_call(&self, _: &Event) -> bool {
        false
    }

    fn is_complete(&self) -> bool {
        !self.0.is_null()
    }

    fn finish(self: Box<Self>) -> Value {
        self.0
    }
}
