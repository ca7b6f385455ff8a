//! OpenAI's Chat Completions, the older Completions, and the many providers that imitate them.

mod message;
mod partial_call;
mod render;
mod reply;
mod stream;

pub(super) use message::read_message;

use super::assembler::boxed;
use super::{Layout, Provider, Route, Slot, Wording, openai_content};

pub(super) const PROVIDER: Provider = Provider {
    serves,
    layout: Layout::of(&[
        ("tools", Slot::Tools),
        ("functions", Slot::Tools),
        ("prompt", Slot::Message),
        ("messages", Slot::Conversation),
    ]),
    wording: Some(Wording::TYPED),
    cache_marker_keys: openai_content::CACHE_MARKER_KEYS,
    read_message,
    read_tools: openai_content::read_tools,
    read_reply: reply::read_reply,
    assembler: boxed::<stream::Chunks>,
    events: render::events,
    id_pointers: &["/id"],
    system_field: |_, _| None,
};

fn serves(route: Route<'_>) -> bool {
    route.ends_with(&["/completions"]) || route.invokes(&["openai.", "/publishers/mistralai/"])
}

/// Where providers put reasoning as plain text.
const REASONING_KEYS: [&str; 4] = ["reasoning_content", "reasoning", "reasoning_text", "thinking"];
