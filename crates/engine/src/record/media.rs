//! Images, sounds and files are stored apart, once, and as bytes instead of base64.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use wakeline_model::{Digest, MEDIA_REFERENCE, Part};

const DATA_URL_END: &str = ";base64,";
/// The fields in which providers put bare base64.
const DATA_FIELDS: &[&str] =
    &["data", "blob", "bytes", "images", "result", "b64_json", "file_data"];
/// Shorter strings are cheap to keep in place, and may be words that only look like base64.
const SHORTEST: usize = 64;

/// Replaces each piece of media with a reference to the digest that `keep` gives for its bytes.
pub fn extract(value: &mut Value, keep: &mut impl FnMut(Vec<u8>) -> Digest) {
    visit_strings(value, "", &mut |field, text| extract_from(field, text, keep));
}

/// The same for the one string that stands in `field`.
pub(super) fn extract_from(
    field: &str,
    text: &mut String,
    keep: &mut impl FnMut(Vec<u8>) -> Digest,
) {
    let header = text.strip_prefix("data:").and_then(|_| text.find(DATA_URL_END));
    let start = match header {
        Some(end) => end + DATA_URL_END.len(),
        None if DATA_FIELDS.contains(&field) => 0,
        None => return,
    };
    // Text would be out of redaction's sight if it were moved, and is no smaller for it.
    let is_media = |bytes: &Vec<u8>| infer::get(bytes).is_some_and(|it| !is_text(it));
    if text.len() - start >= SHORTEST
        && let Some(bytes) = BASE64_STANDARD.decode(&text[start..]).ok().filter(is_media)
    {
        text.replace_range(start.., &format!("{MEDIA_REFERENCE}{}", keep(bytes)));
    }
}

/// The inverse of [`extract`]. A reference that `load` cannot resolve stays as it is.
pub fn restore(value: &mut Value, load: &mut impl FnMut(Digest) -> Option<Vec<u8>>) {
    visit_strings(value, "", &mut |_, text| {
        if let Some((start, bytes)) = reference(text).and_then(|(at, it)| Some((at, load(it)?))) {
            text.replace_range(start.., &BASE64_STANDARD.encode(bytes));
        }
    });
}

/// Whether any of the parts refers to this piece of media.
pub(super) fn shows(parts: &[Part], digest: Digest) -> bool {
    parts.iter().any(|part| match part {
        Part::Media { source, .. } => referred_to(source) == Some(digest),
        Part::ToolResult(result) => shows(&result.content, digest),
        _ => false,
    })
}

/// The digest, if the text ends in a reference.
pub(crate) fn referred_to(text: &str) -> Option<Digest> {
    reference(text).map(|(_, digest)| digest)
}

fn reference(text: &str) -> Option<(usize, Digest)> {
    let (before, digest) = text.rsplit_once(MEDIA_REFERENCE)?;
    Some((before.len(), Digest(hex::FromHex::from_hex(digest).ok()?)))
}

fn is_text(kind: infer::Type) -> bool {
    kind.matcher_type() == infer::MatcherType::Text
}

/// Visits each string with the name of the field that it, or its array, stands in.
fn visit_strings(value: &mut Value, field: &str, visit: &mut impl FnMut(&str, &mut String)) {
    match value {
        Value::String(text) => visit(field, text),
        Value::Array(items) => items.iter_mut().for_each(|item| visit_strings(item, field, visit)),
        Value::Object(fields) => {
            fields.iter_mut().for_each(|(name, value)| visit_strings(value, name, visit));
        }
        _ => {}
    }
}
