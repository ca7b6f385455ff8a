//! The content of a message or a result. ATIF holds no media: it points to files and addresses.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use wakeline_model::Part;

use crate::dataset::pieces;

/// The types that ATIF knows, each with its files' extension and the other names that it goes by.
const TYPES: &[(&str, &str, &[&str])] = &[
    ("image/jpeg", "jpg", &["image/jpg"]),
    ("image/png", "png", &[]),
    ("image/gif", "gif", &[]),
    ("image/webp", "webp", &[]),
    ("audio/wav", "wav", &["audio/x-wav"]),
    ("audio/mpeg", "mp3", &["audio/mp3"]),
    ("audio/mp4", "m4a", &["audio/m4a"]),
    ("audio/aac", "aac", &[]),
    ("audio/ogg", "ogg", &[]),
    ("audio/flac", "flac", &["audio/x-flac"]),
    ("audio/webm", "webm", &[]),
    ("audio/aiff", "aiff", &["audio/x-aiff"]),
];

#[derive(Default)]
pub struct Attachments {
    /// By their paths from the document's folder. With `None`, the document has no folder.
    pub files: Option<BTreeMap<String, Vec<u8>>>,
    /// How many pieces of media are only named for that reason.
    pub omitted: u64,
}

impl Attachments {
    /// A string, unless there is media to point to.
    pub(super) fn content(&mut self, parts: &[Part]) -> Value {
        let media = Vec::from_iter(parts.iter().map(|part| self.media(part)));
        if media.iter().all(Option::is_none) {
            return pieces::text(parts).into();
        }
        let text = |part| Some(json!({"type": "text", "text": pieces::words(part)?}));
        media
            .into_iter()
            .zip(parts)
            .filter_map(|(media, part)| media.or_else(|| text(part)))
            .collect()
    }

    fn media(&mut self, part: &Part) -> Option<Value> {
        let Part::Media { media_type: Some(given), source } = part else { return None };
        let (media_type, extension, _) = TYPES
            .iter()
            .find(|(name, _, others)| name == given || others.contains(&given.as_str()))?;
        let path = match pieces::inline_data(source) {
            Some((_, data)) => self.attach(data, extension)?,
            None => pieces::is_web_address(source).then(|| source.clone())?,
        };
        let kind = media_type.split('/').next();
        Some(json!({"type": kind, "source": {"media_type": media_type, "path": path}}))
    }

    fn attach(&mut self, base64: &str, extension: &str) -> Option<String> {
        self.omitted += u64::from(self.files.is_none());
        let (files, bytes) = (self.files.as_mut()?, BASE64_STANDARD.decode(base64).ok()?);
        let path = format!("media/{}.{extension}", &blake3::hash(&bytes).to_hex()[..32]);
        files.insert(path.clone(), bytes);
        Some(path)
    }
}
