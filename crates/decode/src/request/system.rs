//! Asks the same under another system prompt.

use http::Uri;
use serde_json::{Value, json};
use wakeline_model::Api;

use super::{SYSTEM, TOOLS, assemble_request, split_request};
use crate::json::{Grow, Read};
use crate::providers::{self, Layout, Route, Slot, Wording};
use crate::text::json_or_string;

/// The decompressed request with `text` in place of all of [`Request::system`](super::Request).
/// `None` if the API has no system prompt, or the body cannot be read.
pub fn with_system(api: Api, url: &Uri, body: &[u8], text: &str) -> Option<Vec<u8>> {
    let provider = providers::of(api);
    let (layout, wording) = (provider.layout, provider.wording?);
    let request = split_request(api, url, body).ok().filter(|it| it.problem.is_none())?;
    let mut settings = request.settings;
    let fields = match layout.envelope.filter(|&key| settings[key].is_object()) {
        Some(envelope) => settings.field(envelope),
        None => &mut settings,
    };

    let had_own_field = clear(fields, layout);
    let old_message = request.system.first().filter(|_| !had_own_field);
    let piece = match (old_message, (provider.system_field)(Route::of(url), text)) {
        (None, Some((key, piece))) => {
            *fields.field(key) = SYSTEM.into();
            piece
        }
        _ => {
            let messages = conversation(fields, layout)?;
            let after_tools = messages.iter().take_while(|&it| it == TOOLS).count();
            messages.insert(after_tools, SYSTEM.into());
            message_like(old_message.map(|old| json_or_string(old)), wording, text)
        }
    };

    let parsed = |pieces: Vec<&str>| pieces.into_iter().map(json_or_string).collect::<Vec<_>>();
    let (tools, messages) = (parsed(request.tools), parsed(request.messages));
    Some(assemble_request(api, settings, vec![piece], tools, messages).to_text().into())
}

/// Removes every piece of the system prompt, and returns whether one was in a field of its own.
fn clear(fields: &mut Value, layout: Layout) -> bool {
    if let Some(messages) = conversation(fields, layout) {
        messages.retain(|placeholder| placeholder != SYSTEM);
    }
    let own = layout.fields.iter().filter(|it| matches!(it.1, Slot::System | Slot::SystemBlocks));
    own.filter(|(key, _)| !fields.remove(key).is_blank()).count() > 0
}

fn conversation(fields: &mut Value, layout: Layout) -> Option<&mut Vec<Value>> {
    let (key, _) = layout.fields.iter().find(|(_, slot)| matches!(slot, Slot::Conversation))?;
    fields.get_mut(key)?.as_array_mut()
}

/// It keeps the role and the form that the provider is known to take.
fn message_like(old: Option<Value>, wording: Wording, text: &str) -> Value {
    let message = old.unwrap_or_else(|| json!({"role": "system"}));
    let has_blocks = message[wording.field].is_array();
    let content = if has_blocks { json!([(wording.block)(text)]) } else { text.into() };
    message.with(wording.field, content)
}
