//! What each API's JSON means. A provider is one module and one line in [`of`] and in [`APIS`].

mod anthropic;
mod assembler;
mod bedrock;
mod embeddings;
mod gemini;
mod layout;
mod ollama;
mod openai_chat;
mod openai_content;
mod openai_responses;
pub(crate) mod parts;
mod route;
mod wording;

use serde_json::Value;
use wakeline_model::{Api, Message, Reply, ToolDefinition};

use crate::wire::Event;

pub(crate) use assembler::Assembler;
pub(crate) use layout::{Layout, Slot};
pub(crate) use route::Route;
pub(crate) use wording::Wording;

pub(crate) struct Provider {
    /// Whether a `POST` to this route calls the API.
    pub serves: fn(Route<'_>) -> bool,
    pub layout: Layout,
    /// `None` if its requests hold no conversation.
    pub wording: Option<Wording>,
    pub cache_marker_keys: &'static [&'static str],
    /// Reads a message, or bare content such as a system prompt.
    pub read_message: fn(&Value) -> Message,
    pub read_tools: fn(&Value) -> Vec<ToolDefinition>,
    /// Reads all of a whole response but its error.
    pub read_reply: fn(&Value) -> Reply,
    pub assembler: fn() -> Box<dyn Assembler>,
    /// The inverse of the assembler: the stream that a whole response would have come in.
    pub events: fn(&Value) -> Vec<Event>,
    /// Where a whole response may have its id.
    pub id_pointers: &'static [&'static str],
    pub system_field: fn(Route<'_>, &str) -> Option<SystemField>,
}

/// A system prompt as a field of the request. Without one, it goes in a message.
type SystemField = (&'static str, Value);

/// In the order that routes are tried.
const APIS: [Api; 7] = [
    Api::Embeddings,
    Api::Anthropic,
    Api::OpenaiResponses,
    Api::OpenaiChat,
    Api::Gemini,
    Api::BedrockConverse,
    Api::Ollama,
];

pub(crate) fn of(api: Api) -> &'static Provider {
    match api {
        Api::Anthropic => &anthropic::PROVIDER,
        Api::BedrockConverse => &bedrock::PROVIDER,
        Api::Embeddings => &embeddings::PROVIDER,
        Api::Gemini => &gemini::PROVIDER,
        Api::Ollama => &ollama::PROVIDER,
        Api::OpenaiChat => &openai_chat::PROVIDER,
        Api::OpenaiResponses => &openai_responses::PROVIDER,
    }
}

pub(crate) fn serving(route: Route<'_>) -> Option<Api> {
    APIS.into_iter().find(|&api| (of(api).serves)(route))
}
