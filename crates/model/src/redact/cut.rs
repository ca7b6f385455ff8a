//! Shortening. Half a secret is not recognised, so a cut comes after redaction or between words.

use std::borrow::Cow;

use super::Redaction;

/// In bytes, for every name, id, key and tag.
pub const LONGEST_NAME: usize = 1024;
const DIGEST_BYTES: usize = 8;
/// A secret that is cut after so many bytes has shown its shape.
const LONGEST_WORD: usize = 256;

impl Redaction<'_> {
    /// Redacts, and then cuts. Equal names stay equal, so steps still join by them.
    pub fn name(self, name: &str) -> Cow<'_, str> {
        let redacted = self.text(name);
        if redacted.len() <= LONGEST_NAME {
            return redacted;
        }
        Cow::Owned(self.ending_in_digest(&redacted, &redacted))
    }

    pub fn name_in_place(self, name: &mut String) {
        if let Cow::Owned(redacted) = self.name(name) {
            *name = redacted;
        }
    }

    /// For a name that is unique in the whole store, which a placeholder is too short to be.
    pub fn key(self, key: &str) -> Cow<'_, str> {
        match self.text(key) {
            Cow::Borrowed(key) if key.len() <= LONGEST_NAME => Cow::Borrowed(key),
            redacted => Cow::Owned(self.ending_in_digest(&redacted, key)),
        }
    }

    fn ending_in_digest(self, text: &str, whole: &str) -> String {
        let digest = self.redactor.key.digest([whole]);
        let ending = format!("…{}", hex::encode(&digest.0[..DIGEST_BYTES]));
        text[..text.floor_char_boundary(LONGEST_NAME - ending.len())].to_owned() + &ending
    }
}

/// The start of a text that is not redacted yet, without the word that the cut falls in.
pub fn whole_words(text: &str, most_bytes: usize) -> &str {
    if text.len() <= most_bytes {
        return text;
    }
    let start = &text[..text.floor_char_boundary(most_bytes)];
    let is_of_word = |it: char| it.is_ascii_graphic() && !matches!(it, '"' | '\'');
    // Of a long URL, say, only the last part goes.
    let is_of_token = |it: char| it.is_ascii_alphanumeric() || matches!(it, '-' | '_');
    let cuts = [start.trim_end_matches(is_of_word), start.trim_end_matches(is_of_token)];
    cuts.into_iter().find(|cut| start.len() - cut.len() <= LONGEST_WORD).unwrap_or(start)
}
