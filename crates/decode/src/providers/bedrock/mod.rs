//! Bedrock's Converse API, and Amazon Nova's own, which has the same shapes.

mod message;
mod render;
mod reply;
mod stream;

use serde_json::json;

use super::assembler::boxed;
use super::{Layout, Provider, Route, Slot, Wording};

pub(super) const PROVIDER: Provider = Provider {
    serves,
    layout: Layout::of(&[
        ("system", Slot::System),
        ("toolConfig", Slot::Tools),
        ("messages", Slot::Conversation),
    ]),
    wording: Some(Wording::untyped("content")),
    cache_marker_keys: &["cachePoint"],
    read_message: message::read_message,
    read_tools: message::read_tools,
    read_reply: reply::read_reply,
    assembler: boxed::<stream::Events>,
    events: render::events,
    id_pointers: &[],
    system_field: |_, text| Some(("system", json!([{"text": text}]))),
};

fn serves(route: Route<'_>) -> bool {
    route.ends_with(&["/converse", "/converse-stream"])
        || (route.invokes(&["amazon.nova"]) && !route.contains(&["nova-canvas"]))
}
