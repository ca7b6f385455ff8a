//! In JSON, a field's name also says whether its value is a secret.

use serde_json::{Map, Value};

use super::{Redaction, has_placeholder, is_identifier, rules};

/// Fields that a provider signs or encrypts. They reveal nothing, and an edit would void them.
const OPAQUE_FIELDS: &[&str] =
    &["signature", "thoughtSignature", "thought_signature", "encrypted_content"];
/// A secret under such a name shows this early. Further on, a match is chance.
const OPAQUE_OPENING: usize = 128;

/// Fields that spell the text beside them out again, in pieces too small to recognise.
const TOKEN_FIELDS: &[&str] = &["logprobs", "logprobsResult", "token_ids"];

/// A smaller number is a flag or a length.
const SMALLEST_PIN: u64 = 1_000;

impl Redaction<'_> {
    pub fn json(self, value: &mut Value) {
        match value {
            Value::String(text) => self.in_place(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.json(item)),
            Value::Object(fields) => self.object(fields),
            _ => {}
        }
    }

    fn object(self, fields: &mut Map<String, Value>) {
        for (name, value) in fields.iter_mut() {
            match value {
                Value::String(text) if self.is_opaque(name, text) => {}
                _ if rules::is_secret_name(name) => self.credential(value),
                _ => self.json(value),
            }
        }
        drop_telling_tokens(fields);
        if fields.keys().any(|name| !is_identifier(name) && !self.find(name).is_empty()) {
            let renamed = |(name, value): (String, Value)| (self.text(&name).into_owned(), value);
            *fields = std::mem::take(fields).into_iter().map(renamed).collect();
        }
    }

    /// An object under a credential's name describes one, as in a schema.
    fn credential(self, value: &mut Value) {
        match value {
            Value::String(text) if !text.is_empty() => *text = self.secret(text),
            Value::Number(number) if number.as_u64() >= Some(SMALLEST_PIN) => {
                let placeholder = self.secret(&number.to_string());
                *value = placeholder.into();
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.credential(item)),
            _ => self.json(value),
        }
    }

    fn is_opaque(self, field: &str, text: &str) -> bool {
        let is_base64 = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=_-".contains(&byte);
        OPAQUE_FIELDS.contains(&field)
            && text.bytes().all(is_base64)
            && self.find(&text[..text.len().min(OPAQUE_OPENING)]).is_empty()
    }
}

/// Empties the lists of tokens, if a secret was redacted beside them.
fn drop_telling_tokens(fields: &mut Map<String, Value>) {
    let are_tokens = |name: &str, value: &Value| {
        (value.is_array() || value.is_object()) && TOKEN_FIELDS.contains(&name)
    };
    let has_tokens = fields.iter().any(|(name, value)| are_tokens(name, value));
    if has_tokens && fields.values().any(holds_placeholder) {
        for (_, tokens) in fields.iter_mut().filter(|(name, value)| are_tokens(name, value)) {
            *tokens = if tokens.is_array() { Value::Array(Vec::new()) } else { Value::Null };
        }
    }
}

fn holds_placeholder(value: &Value) -> bool {
    match value {
        Value::String(text) => has_placeholder(text),
        Value::Array(items) => items.iter().any(holds_placeholder),
        Value::Object(fields) => fields.values().any(holds_placeholder),
        _ => false,
    }
}
