//! Cuts what is too long, and says so where it was cut.

use serde_json::Value;
use wakeline_model::redact::whole_words;
use wakeline_model::{Input, Part, Report, Subject};

/// Of one text. Media is stored apart, and is never cut.
const LONGEST_TEXT: usize = 8 << 20;

/// Returns how many values were cut.
pub(in crate::otlp) fn truncate(report: &mut Report) -> usize {
    let details = &mut report.details;
    let values = [&mut details.input, &mut details.output].into_iter();
    let in_details: usize =
        values.chain(details.attributes.values_mut()).map(|it| shorten(it, LONGEST_TEXT)).sum();
    let in_subject = match &mut report.subject {
        Subject::Call(call) => {
            let in_prompt = match &mut call.input {
                Input::Whole(prompt) => {
                    let messages = prompt.messages.iter_mut().map(|it| in_parts(&mut it.parts));
                    messages.sum::<usize>() + in_parts(&mut prompt.system)
                }
                _ => 0,
            };
            in_prompt + in_parts(&mut call.output)
        }
        Subject::Activity(activity) => {
            activity.arguments.as_mut().map_or(0, |it| shorten(it, LONGEST_TEXT))
                + activity.result.as_mut().map_or(0, |it| in_parts(&mut it.content))
        }
        Subject::Request(_) | Subject::Note(..) | Subject::Exit(..) => 0,
    };
    in_details + in_subject
}

/// Cuts each string in `value`, and returns how many.
pub(super) fn shorten(value: &mut Value, limit: usize) -> usize {
    match value {
        Value::String(text) => cut(text, limit),
        Value::Array(items) => items.iter_mut().map(|it| shorten(it, limit)).sum(),
        Value::Object(fields) => fields.values_mut().map(|it| shorten(it, limit)).sum(),
        _ => 0,
    }
}

fn in_parts(parts: &mut [Part]) -> usize {
    let in_part = |part: &mut Part| match part {
        Part::Text { text } | Part::Reasoning { text } => cut(text, LONGEST_TEXT),
        Part::ToolCall(call) => shorten(&mut call.arguments, LONGEST_TEXT),
        Part::ToolResult(result) => in_parts(&mut result.content),
        Part::Other { value, .. } => shorten(value, LONGEST_TEXT),
        Part::Media { .. } => 0,
    };
    parts.iter_mut().map(in_part).sum()
}

fn cut(text: &mut String, limit: usize) -> usize {
    if text.len() <= limit {
        return 0;
    }
    let kept = whole_words(text, limit).trim_end();
    *text = format!("{kept} [truncated: {} of {} bytes kept]", kept.len(), text.len());
    1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_in_json_without_spaces_is_not_cut_in_two() {
        let mut state = Value::from(format!(r#"{{"key":"sk-{}"}}"#, "x".repeat(40)));
        assert_eq!(shorten(&mut state, 20), 1);
        assert_eq!(state, r#"{"key":" [truncated: 8 of 53 bytes kept]"#);
    }
}
