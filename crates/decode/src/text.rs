//! Reading text so that a broken character costs only itself.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use serde_json::Value;

use crate::{DecodeError, check_values};

const HIGH_SURROGATES: RangeInclusive<u16> = 0xD800..=0xDBFF;
const LOW_SURROGATES: RangeInclusive<u16> = 0xDC00..=0xDFFF;
const REPLACEMENT_ESCAPE: &str = r"\ufffd";
const ESCAPE_LEN: usize = REPLACEMENT_ESCAPE.len();

/// Parses JSON, reading half a UTF-16 surrogate pair as U+FFFD.
///
/// JavaScript writes such an escape when a string was cut in the middle of an emoji.
pub fn parse_json(text: &str) -> Result<Value, DecodeError> {
    check_values(text.as_bytes())?;
    serde_json::from_str(text).or_else(|_| serde_json::from_str(&mend_surrogates(text))).map_err(
        |error| too_deep(&error).unwrap_or_else(|| DecodeError::InvalidJson(error.to_string())),
    )
}

/// The parser's own words for this do not name its limit.
pub(crate) fn too_deep(error: &serde_json::Error) -> Option<DecodeError> {
    error.to_string().starts_with("recursion limit").then_some(DecodeError::TooDeep)
}

/// The bytes as text, with U+FFFD for each invalid sequence. Valid text is borrowed.
pub fn mend_utf8(bytes: &[u8]) -> Cow<'_, str> {
    // Validating is several times faster than the lossy conversion.
    simdutf8::basic::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

/// The JSON that `text` holds, or else `text` as a JSON string.
pub(crate) fn json_or_string(text: &str) -> Value {
    parse_json(text).unwrap_or_else(|_| text.into())
}

/// Whether text that did not parse was at least meant to be a JSON document.
pub(crate) fn opens_like_json(text: &str) -> bool {
    text.trim_start().starts_with(['{', '['])
}

pub(crate) fn mend_surrogates(json: &str) -> String {
    let mut mended = String::with_capacity(json.len());
    let mut rest = json;
    while let Some(backslash) = rest.find('\\') {
        let (plain, escaped) = rest.split_at(backslash);
        let (escape, after) = mend_escape(escaped);
        mended.extend([plain, escape]);
        rest = after;
    }
    mended + rest
}

/// What to write for the escape that opens `text`, and the text after it.
fn mend_escape(text: &str) -> (&str, &str) {
    let is_in = |range: RangeInclusive<u16>, at| {
        text.get(at..).and_then(code_unit).is_some_and(|unit| range.contains(&unit))
    };
    if is_in(HIGH_SURROGATES, 0) && is_in(LOW_SURROGATES, ESCAPE_LEN) {
        text.split_at(2 * ESCAPE_LEN)
    } else if is_in(HIGH_SURROGATES, 0) || is_in(LOW_SURROGATES, 0) {
        (REPLACEMENT_ESCAPE, &text[ESCAPE_LEN..])
    } else if text.starts_with(r"\\") {
        text.split_at(2)
    } else {
        text.split_at(1)
    }
}

fn code_unit(escape: &str) -> Option<u16> {
    u16::from_str_radix(escape.strip_prefix(r"\u")?.get(..4)?, 16).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lone_surrogate_costs_one_character() {
        for (json, text) in [
            (r#""cut \ud83d""#, "cut \u{fffd}"),
            (r#""\ude00 rest""#, "\u{fffd} rest"),
            (r#""\ud83d\ud83d\ude00\n中""#, "\u{fffd}😀\n中"),
            (r#""\\ud83d \uD83D\u0041""#, "\\ud83d \u{fffd}A"),
        ] {
            assert_eq!(parse_json(json).unwrap(), text);
        }
    }

    #[test]
    fn the_limit_on_nesting_is_the_one_that_is_named() {
        let parse = |levels: usize| parse_json(&("[".repeat(levels) + &"]".repeat(levels)));
        assert!(parse(127).is_ok());
        assert_eq!(parse(128), Err(DecodeError::TooDeep));
    }

    #[test]
    fn other_faults_are_still_errors() {
        for json in ["", r#""\"#, r#""\ud8"#, r#""\u中文""#, r#"{"a":"\ud83d""#] {
            assert!(parse_json(json).is_err(), "{json}");
        }
    }
}
