//! Anthropic's Messages API, also on Vertex and Bedrock.

mod message;
mod render;
mod reply;
mod stream;

use super::assembler::boxed;
use super::{Layout, Provider, Route, Slot, Wording};

pub(super) const PROVIDER: Provider = Provider {
    serves,
    layout: Layout::of(&[
        ("system", Slot::SystemBlocks),
        ("tools", Slot::Tools),
        ("messages", Slot::Conversation),
    ]),
    wording: Some(Wording::TYPED),
    cache_marker_keys: &["cache_control"],
    read_message: message::read_message,
    read_tools: message::read_tools,
    read_reply: reply::read_reply,
    assembler: boxed::<stream::Events>,
    events: render::events,
    id_pointers: &["/id"],
    system_field: |_, text| Some(("system", text.into())),
};

fn serves(route: Route<'_>) -> bool {
    // OpenAI's threads have messages too, and Vertex counts tokens with a model of that name.
    (route.ends_with(&["/messages"]) || route.invokes(&["anthropic", "claude"]))
        && !route.contains(&["/threads/", "/count-tokens:"])
}
