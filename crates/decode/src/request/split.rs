//! The hot path: one scan of the body, which parses no message.

use std::collections::HashMap;

use http::Uri;
use serde::Deserialize;
use serde_json::Value;
use wakeline_model::Api;

use super::cursor::Cursor;
use super::{MESSAGE, MESSAGES, SYSTEM, TOOLS};
use crate::json::{Grow, Read};
use crate::providers::{self, Layout, Route, Slot};
use crate::text::json_or_string;
use crate::{DecodeError, check_values};

/// A request in pieces, each still the text that the client sent.
#[derive(Debug, Clone, Default)]
pub struct Request<'a> {
    /// From the body, or else from the URL.
    pub model: Option<String>,
    pub stream: bool,
    pub previous_response_id: Option<String>,
    /// The API's own field for instructions, then the system and developer messages that lead
    /// the conversation.
    pub system: Vec<&'a str>,
    /// Each list of tools as one piece.
    pub tools: Vec<&'a str>,
    /// The rest of the conversation.
    pub messages: Vec<&'a str>,
    /// The rest of the body, with a placeholder wherever pieces were taken out.
    pub settings: Value,
    /// Set when the body broke off part-way. The fields hold what came before.
    pub problem: Option<DecodeError>,
}

/// Cuts a decompressed body into pieces. It fails only if not one field can be read, or the body
/// has too many values.
///
/// The pieces borrow from `body`, which therefore has to be valid UTF-8:
/// [`mend_utf8`](crate::mend_utf8) makes it so.
pub fn split_request<'a>(api: Api, url: &Uri, body: &'a [u8]) -> Result<Request<'a>, DecodeError> {
    check_values(body)?;
    let json = simdutf8::compat::from_utf8(body)
        .map_err(|error| DecodeError::InvalidUtf8 { offset: error.valid_up_to() })?;
    let layout = providers::of(api).layout;
    let mut request = Request::default();
    let mut settings = Value::Null;
    request.problem = match request.split_object(&mut Cursor::new(json), layout, &mut settings) {
        Err(problem) if settings.is_blank() => return Err(problem),
        scanned => scanned.err(),
    };
    let route = Route::of(url);
    // Google's bodies name a model as a resource.
    let model = settings["model"].text().map(|name| name.trim_start_matches("models/").to_owned());
    Ok(Request {
        model: model.or_else(|| route.model()),
        stream: route.streams()
            || settings["stream"].as_bool().unwrap_or(layout.streams_by_default),
        previous_response_id: settings["previous_response_id"].string(),
        settings,
        ..request
    })
}

/// The value of a field that the layout names.
enum Found<'a> {
    One(&'a str),
    List(Vec<&'a str>),
}

impl<'a> Request<'a> {
    fn split_object(
        &mut self,
        cursor: &mut Cursor<'a>,
        layout: Layout,
        settings: &mut Value,
    ) -> Result<(), DecodeError> {
        settings.make_object();
        let mut found = HashMap::new();
        let scanned = cursor.fields(|cursor, key| {
            let setting = settings.field(&key);
            match layout.slot(&key) {
                None if layout.envelope == Some(&key) && cursor.is_at('{') => {
                    self.split_object(cursor, layout.inside_envelope(), setting)?;
                }
                None => *setting = json_or_string(cursor.value()?),
                Some(Slot::Conversation | Slot::SystemBlocks) if cursor.is_at('[') => {
                    let mut items = Vec::new();
                    let scanned = cursor.elements(&mut items);
                    found.insert(key, Found::List(items));
                    scanned?;
                }
                Some(_) => _ = found.insert(key, Found::One(cursor.value()?)),
            }
            Ok(())
        });
        // The layout's order, so that the client's order of keys does not move the pieces.
        for &(key, slot) in layout.fields {
            if let Some(value) = found.remove(key) {
                if let (Slot::Conversation, Some(envelope)) = (slot, layout.envelope) {
                    self.close_list(settings.get_mut(envelope).and_then(|it| it.get_mut(key)));
                }
                *settings.field(key) = self.take(slot, value);
            }
        }
        scanned
    }

    /// Gives each message so far a placeholder of its own, so that their list takes no later one.
    fn close_list(&self, placeholders: Option<&mut Value>) {
        if let Some(Value::Array(list)) = placeholders
            && list.pop_if(|last| *last == MESSAGES).is_some()
        {
            list.resize(list.len() + self.messages.len(), MESSAGE.into());
        }
    }

    /// Files a field's pieces, and returns what stands in for them.
    fn take(&mut self, slot: Slot, value: Found<'a>) -> Value {
        match value {
            Found::One(piece) if is_blank(piece) => json_or_string(piece),
            Found::One(piece) => self.take_piece(slot, piece),
            Found::List(blocks) if matches!(slot, Slot::SystemBlocks) => {
                blocks.iter().map(|block| self.take_piece(slot, block)).collect()
            }
            Found::List(messages) => self.take_conversation(&messages),
        }
    }

    fn take_piece(&mut self, slot: Slot, piece: &'a str) -> Value {
        let (pieces, placeholder) = match slot {
            Slot::System | Slot::SystemBlocks => (&mut self.system, SYSTEM),
            Slot::Tools => (&mut self.tools, TOOLS),
            Slot::Conversation | Slot::Message => (&mut self.messages, MESSAGE),
        };
        pieces.push(piece);
        placeholder.into()
    }

    fn take_conversation(&mut self, messages: &[&'a str]) -> Value {
        let mut placeholders: Vec<Value> = messages
            .iter()
            .map_while(|&message| Some(self.take_piece(preamble_slot(message)?, message)))
            .collect();
        let rest = &messages[placeholders.len()..];
        if !rest.is_empty() {
            self.messages.extend(rest);
            placeholders.push(MESSAGES.into());
        }
        placeholders.into()
    }
}

/// Where a leading item belongs, if it is not yet the conversation.
fn preamble_slot(item: &str) -> Option<Slot> {
    #[derive(Deserialize)]
    struct Head {
        r#type: Option<String>,
        role: Option<String>,
    }

    let head: Head = serde_json::from_str(item).ok()?;
    match (head.r#type.as_deref(), head.role.as_deref()) {
        (Some("additional_tools"), _) => Some(Slot::Tools),
        (_, Some("system" | "developer")) => Some(Slot::System),
        _ => None,
    }
}

fn is_blank(piece: &str) -> bool {
    match piece.as_bytes() {
        [b'[' | b'{', inside @ .., _] => inside.trim_ascii().is_empty(),
        scalar => matches!(scalar, b"null" | b"\"\""),
    }
}
