//! What both formats write alike.

use std::borrow::Cow;
use std::collections::HashSet;

use serde_json::{Value, json};
use wakeline_model::{Part, ToolDefinition};

/// Both formats take only an object as arguments, so any other input goes in this field.
pub(crate) const FREE_FORM: &str = "input";

/// Gives each tool call an id that no other has: its own, where that will do.
#[derive(Default)]
pub(super) struct CallIds {
    given: HashSet<String>,
    /// The number of the last id that was tried in place of a call's own.
    last_number: usize,
}

impl CallIds {
    pub(super) fn assign(&mut self, own: Option<&str>) -> String {
        if let Some(own) = own
            && self.given.insert(own.to_owned())
        {
            return own.to_owned();
        }
        loop {
            self.last_number = self.last_number.max(self.given.len()) + 1;
            let id = format!("call_{}", self.last_number);
            if self.given.insert(id.clone()) {
                return id;
            }
        }
    }
}

/// Without reasoning, and without what only one provider knows.
pub(super) fn text(parts: &[Part]) -> String {
    Vec::from_iter(parts.iter().filter_map(words)).join("\n")
}

/// Media is named by its type.
pub(super) fn words(part: &Part) -> Option<Cow<'_, str>> {
    match part {
        Part::Text { text } => Some(text.into()),
        Part::Media { media_type, .. } => {
            Some(format!("[{}]", media_type.as_deref().unwrap_or("media")).into())
        }
        _ => None,
    }
}

pub(super) fn arguments(given: &Value) -> Value {
    match given {
        Value::Object(_) => given.clone(),
        Value::Null => json!({}),
        _ => json!({ FREE_FORM: given }),
    }
}

/// As a function of OpenAI's, whose parameters are always an object.
pub(super) fn function(name: &str, tool: &ToolDefinition) -> Value {
    let mut parameters = tool.parameters.clone().unwrap_or_else(|| json!({"properties": {}}));
    lower_types(&mut parameters);
    if parameters["type"].is_null() && parameters.is_object() {
        parameters["type"] = "object".into();
    }
    if parameters["type"] != "object" {
        parameters = json!({"type": "object", "properties": {FREE_FORM: {"type": "string"}}});
    }
    let function = json!({"name": name, "description": tool.description, "parameters": parameters});
    json!({"type": "function", "function": without_nulls(function)})
}

/// Gemini writes a schema's types in capitals.
fn lower_types(schema: &mut Value) {
    match schema {
        Value::Object(fields) => {
            if let Some(Value::String(name)) = fields.get_mut("type") {
                name.make_ascii_lowercase();
            }
            fields.values_mut().for_each(lower_types);
        }
        Value::Array(items) => items.iter_mut().for_each(lower_types),
        _ => {}
    }
}

pub(super) fn without_nulls(mut object: Value) -> Value {
    object.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, it| !it.is_null()));
    object
}

/// Null if there are none.
pub(super) fn list(items: impl IntoIterator<Item = Value>) -> Value {
    let items = Vec::from_iter(items);
    if items.is_empty() { Value::Null } else { items.into() }
}

/// The type and the base64 of a `data:` URL.
pub(super) fn inline_data(source: &str) -> Option<(&str, &str)> {
    source.strip_prefix("data:")?.split_once(";base64,")
}

pub(super) fn is_web_address(source: &str) -> bool {
    source.starts_with("https://") || source.starts_with("http://")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_made_up_id_passes_those_that_are_taken() {
        let mut ids = CallIds::default();
        let given = [Some("call_3"), Some("call_4"), None, Some("call_3")].map(|it| ids.assign(it));
        assert_eq!(given, ["call_3", "call_4", "call_5", "call_6"]);
    }
}
