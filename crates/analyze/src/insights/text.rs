//! Recorded text, for comparing and for quoting.

use wakeline_model::Part;

const LONGEST_EXCERPT: usize = 160;

/// What the parts say. `None` if none of it was kept.
pub(super) fn of_parts(parts: &[Part]) -> Option<String> {
    let of_part = |part: &Part| match part {
        _ if part.is_withheld() => None,
        Part::Text { text } => Some(text.clone()),
        Part::Reasoning { text } => Some(format!("[reasoning] {text}")),
        Part::ToolCall(call) if call.arguments.is_null() => Some(format!("[calls {}]", call.name)),
        Part::ToolCall(call) => Some(format!("[calls {}] {}", call.name, call.arguments)),
        Part::ToolResult(result) => of_parts(&result.content),
        Part::Media { media_type, .. } => {
            Some(format!("[{}]", media_type.as_deref().unwrap_or("media")))
        }
        Part::Other { kind, .. } => Some(format!("[{kind}]")),
    };
    let texts: Vec<_> = parts.iter().filter_map(of_part).collect();
    (parts.is_empty() || !texts.is_empty()).then(|| texts.join("\n"))
}

/// Its start, on one line.
pub(super) fn excerpt(text: &str) -> String {
    let words = text.split_whitespace();
    let mut characters = words.flat_map(|word| [' '].into_iter().chain(word.chars())).skip(1);
    let start: String = characters.by_ref().take(LONGEST_EXCERPT).collect();
    if characters.next().is_some() { start + "…" } else { start }
}
