//! MCP's results and errors, in neutral terms and back.

use serde_json::{Map, Value, json};
use wakeline_model::{Part, ToolResult};

use super::attributes::{IS_ONLY_STRUCTURED, OTHER_FIELDS};
use crate::json::{Grow, Read};
use crate::text::json_or_string;

/// Also gives the structured content, where that is not all there is.
pub(super) fn tool_result(mut result: Value) -> (ToolResult, Value) {
    let is_error = result["isError"] == true;
    let (content, structured) = match (result.remove("content"), result.remove("structuredContent"))
    {
        (Value::Array(blocks), structured) if !blocks.is_empty() || structured.is_null() => {
            (blocks.into_iter().map(part).collect(), structured)
        }
        (Value::Null, Value::Null) => (vec![Part::text(result.to_text())], Value::Null),
        (unknown, Value::Null) => (vec![Part::text(unknown.to_text())], Value::Null),
        (_, structured) => (vec![Part::text(structured.to_text())], Value::Null),
    };
    (ToolResult { content, is_error, ..ToolResult::default() }, structured)
}

/// The attributes that hold what [`tool_result`] leaves out.
pub(super) fn form(result: &Value) -> impl Iterator<Item = (String, Value)> {
    let is_only_structured = !result["structuredContent"].is_null()
        && result["content"].as_array().is_none_or(Vec::is_empty);
    let fields = result.as_object().into_iter().flatten();
    let others =
        fields.filter(|(name, _)| !["content", "structuredContent"].contains(&name.as_str()));
    let others = Map::from_iter(others.map(|(name, value)| (name.clone(), value.clone())));
    let form = [
        is_only_structured.then(|| (IS_ONLY_STRUCTURED.to_owned(), true.into())),
        (!others.is_empty()).then(|| (OTHER_FIELDS.to_owned(), others.into())),
    ];
    form.into_iter().flatten()
}

/// The inverse of [`tool_result`] and [`form`].
pub(super) fn call_result(
    result: ToolResult,
    structured: Value,
    form: &Map<String, Value>,
) -> Value {
    let (content, structured) = match result.content.first().and_then(Part::as_text) {
        Some(text) if form.contains_key(IS_ONLY_STRUCTURED) => (Vec::new(), json_or_string(text)),
        _ => (result.content.into_iter().map(block).collect(), structured),
    };
    let mut fields = Map::from_iter([("content".to_owned(), content.into())]);
    fields.extend((!structured.is_null()).then(|| ("structuredContent".to_owned(), structured)));
    fields.extend(form.get(OTHER_FIELDS).and_then(Value::as_object).cloned().unwrap_or_default());
    fields.into()
}

/// The inverse of [`error_message`].
pub(super) fn error_object(code: i64, message: &str, data: Value) -> Value {
    let message = message.strip_suffix(&format!(" ({code})")).unwrap_or(message);
    let mut error = json!({"code": code, "message": message});
    if !data.is_null() {
        error["data"] = data;
    }
    error
}

pub(super) fn error_message(error: &Value) -> String {
    let message = error.get("message").unwrap_or(error).to_text();
    match error["code"].as_i64() {
        Some(code) if !message.contains(&code.to_string()) => format!("{message} ({code})"),
        _ => message,
    }
}

fn part(block: Value) -> Part {
    let field = |name: &str| block[name].as_str();
    match (field("type"), field("text"), field("data")) {
        (Some("text"), Some(text), _) => Part::text(text),
        (Some("image" | "audio"), _, Some(data)) => Part::Media {
            source: format!("data:{};base64,{data}", field("mimeType").unwrap_or_default()),
            media_type: field("mimeType").map(str::to_owned),
        },
        (kind, ..) => Part::Other { kind: kind.unwrap_or("unknown").to_owned(), value: block },
    }
}

fn block(part: Part) -> Value {
    match part {
        Part::Media { media_type, source } => {
            let is_sound = media_type.as_ref().is_some_and(|it| it.starts_with("audio/"));
            let data = source.split_once(";base64,").map(|(_, data)| data);
            let kind = if is_sound { "audio" } else { "image" };
            json!({"type": kind, "data": data, "mimeType": media_type})
        }
        Part::Other { value, .. } => value,
        other => json!({"type": "text", "text": other.as_text()}),
    }
}
