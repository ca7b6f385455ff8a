//! Parts and JSON as lines of text, so that escapes and the order of its keys make no difference.

use std::borrow::Cow;

use serde_json::Value;
use wakeline_model::Part;

const LONGEST_PATH: usize = 1_024;

/// Clients may drop reasoning and empty texts, and no two screenshots are the same.
pub fn text_of(part: &Part) -> Option<String> {
    Some(match part {
        Part::Text { text } => Some(unwrapped(text)).filter(|it| !it.is_empty())?.into_owned(),
        Part::Reasoning { .. } => return None,
        Part::ToolCall(call) => spelt_out(&call.arguments),
        Part::ToolResult(result) => {
            let flag = result.is_error.then(|| "[error]".to_owned());
            Vec::from_iter(flag.into_iter().chain(result.content.iter().filter_map(text_of)))
                .join("\n")
        }
        Part::Media { media_type, .. } => format!("[{}]", media_type.as_deref().unwrap_or("media")),
        Part::Other { kind, value } => format!("[{kind}]\n{}", spelt_out(value)),
    })
}

/// Each value after its path, in order of name. Strings stay as they are, with their line breaks.
pub fn spelt_out(json: &Value) -> String {
    let mut lines = Vec::new();
    spell_out(json, "", &mut lines);
    lines.join("\n")
}

/// A path is repeated for every value under it, so a hash stands for a very long one.
pub(crate) fn path_within(path: &str, name: &str) -> String {
    let path = if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") };
    if path.len() <= LONGEST_PATH { path } else { blake3::hash(path.as_bytes()).to_string() }
}

/// Some agents wrap a tool's output in JSON.
fn unwrapped(text: &str) -> Cow<'_, str> {
    let text = text.trim();
    let json = text.starts_with(['{', '[']).then(|| serde_json::from_str(text).ok()).flatten();
    let lines = json.as_ref().map(spelt_out).filter(|lines| !lines.is_empty());
    lines.map_or(Cow::Borrowed(text), Cow::Owned)
}

fn spell_out(json: &Value, path: &str, lines: &mut Vec<String>) {
    let inside = |name: &str| path_within(path, name);
    let text = match json {
        Value::Object(fields) => {
            let mut fields = Vec::from_iter(fields);
            fields.sort_by_key(|(name, _)| *name);
            return fields.into_iter().for_each(|(name, it)| spell_out(it, &inside(name), lines));
        }
        Value::Array(items) => {
            let items = items.iter().enumerate();
            return items.for_each(|(at, it)| spell_out(it, &inside(&at.to_string()), lines));
        }
        Value::Null => return,
        Value::String(text) => text.clone(),
        scalar => scalar.to_string(),
    };
    let gap = if text.contains('\n') { '\n' } else { ' ' };
    lines.push(if path.is_empty() { text } else { format!("{path}:{gap}{text}") });
}
