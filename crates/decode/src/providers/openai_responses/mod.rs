//! OpenAI's Responses API, also as Codex's ChatGPT backend speaks it.

mod delta;
mod item;
mod render;
mod reply;
mod stream;

use serde_json::json;

use super::assembler::boxed;
use super::{Layout, Provider, Slot, Wording, openai_content};

pub(super) const PROVIDER: Provider = Provider {
    serves: |route| route.ends_with(&["/responses", "/responses/compact"]),
    layout: Layout::of(&[
        ("instructions", Slot::System),
        ("tools", Slot::Tools),
        ("input", Slot::Conversation),
    ]),
    wording: Some(Wording {
        block: |text| json!({ "type": "input_text", "text": text }),
        ..Wording::TYPED
    }),
    cache_marker_keys: openai_content::CACHE_MARKER_KEYS,
    read_message: item::read_item,
    read_tools: openai_content::read_tools,
    read_reply: reply::read_reply,
    assembler: boxed::<stream::Events>,
    events: render::events,
    id_pointers: &["/id"],
    system_field: |_, text| Some(("instructions", text.into())),
};
