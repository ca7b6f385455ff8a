//! Replaces secrets with placeholders such as `[redacted:api_key:3f9c01ab]`. The digest lets a
//! reader see that two secrets are the same, and nothing more.

mod cut;
mod escapes;
mod json;
mod rules;
mod search;

use std::borrow::Cow;
use std::ops::Range;

pub use self::cut::{LONGEST_NAME, whole_words};
use self::escapes::Unescaped;
pub use self::rules::{Preset, Rule, is_path};
use self::search::RuleSet;
use crate::{DigestKey, Tags, format_tag, parse_tag};

/// Shorter credentials are placeholders such as `ollama`, and would match ordinary words.
const SHORTEST_CREDENTIAL: usize = 12;

#[derive(Clone)]
pub struct Redactor {
    rules: RuleSet,
    key: DigestKey,
}

/// A [`Redactor`] that also knows the credentials of one request, whatever their shape.
#[derive(Clone, Copy)]
pub struct Redaction<'a> {
    redactor: &'a Redactor,
    credentials: &'a [String],
}

impl Redactor {
    /// Redacts recognisable credentials, and whatever `extra` matches.
    pub fn new(key: DigestKey, extra: impl IntoIterator<Item = Rule>) -> Self {
        Self { rules: RuleSet::new(extra.into_iter().collect()), key }
    }

    pub fn with<'a>(&'a self, credentials: &'a [String]) -> Redaction<'a> {
        Redaction { redactor: self, credentials }
    }
}

impl<'a> Redaction<'a> {
    pub fn text(self, text: &str) -> Cow<'_, str> {
        let mut secrets = self.find(text);
        if secrets.is_empty() {
            return Cow::Borrowed(text);
        }
        secrets.sort_by_key(|(span, _)| (span.start, usize::MAX - span.end));
        let mut redacted = String::with_capacity(text.len());
        let mut done = 0;
        for (span, name) in secrets {
            if span.start >= done {
                redacted.push_str(&text[done..span.start]);
                redacted.push_str(&self.placeholder(name, &text[span.clone()]));
            }
            done = done.max(span.end);
        }
        Cow::Owned(redacted + &text[done..])
    }

    /// Where it starts, and its kind.
    pub fn first_secret(self, text: &str) -> Option<(usize, &'a str)> {
        let secrets = self.find(text).into_iter();
        let real = secrets.filter(|(span, _)| !is_placeholder(&text[span.clone()]));
        real.map(|(span, kind)| (span.start, kind)).min()
    }

    /// The placeholder for text that is known to be a secret as a whole.
    pub fn secret(self, text: &str) -> String {
        self.placeholder("secret", text)
    }

    pub fn in_place(self, text: &mut String) {
        if let Cow::Owned(redacted) = self.text(text) {
            *text = redacted;
        }
    }

    /// Each as an assignment too, since it may be only the name that shows a value to be a secret.
    pub fn tags(self, tags: &mut Tags) {
        let redacted = |tag: (String, String)| {
            let (mut name, mut value) = match self.text(&format_tag((&tag.0, &tag.1))) {
                Cow::Owned(assignment) => parse_tag(&assignment)?,
                Cow::Borrowed(_) => tag,
            };
            self.name_in_place(&mut name);
            self.name_in_place(&mut value);
            Some((name, value))
        };
        *tags = std::mem::take(tags).into_iter().filter_map(redacted).collect();
    }

    /// Each secret's place and kind.
    fn find(self, text: &str) -> Vec<(Range<usize>, &'a str)> {
        let mut secrets = self.find_verbatim(text);
        if let Some(unescaped) = Unescaped::of(text) {
            let found = self.find_verbatim(&unescaped.text).into_iter();
            secrets.extend(found.map(|(span, kind)| (unescaped.in_original(span), kind)));
        }
        secrets
    }

    fn find_verbatim(self, text: &str) -> Vec<(Range<usize>, &'a str)> {
        let mut secrets = Vec::new();
        for rule in self.redactor.rules.matching(text) {
            secrets.extend(rule.find(text).map(|span| (span, rule.name.as_str())));
        }
        // Setting a search up costs more than searching a short text.
        let lengths = SHORTEST_CREDENTIAL..=text.len();
        for credential in self.credentials.iter().filter(|it| lengths.contains(&it.len())) {
            let found = text.match_indices(credential.as_str());
            secrets.extend(found.map(|(start, found)| (start..start + found.len(), "credential")));
        }
        secrets
    }

    fn placeholder(self, name: &str, secret: &str) -> String {
        if is_placeholder(secret) {
            return secret.to_owned();
        }
        format!("[redacted:{name}:{}]", hex::encode(&self.redactor.key.digest([secret]).0[..4]))
    }
}

/// Whether something in the text has been redacted.
pub fn has_placeholder(text: &str) -> bool {
    let mut candidates = text.split_inclusive(']').filter_map(|it| it.get(it.rfind('[')?..));
    candidates.any(is_placeholder)
}

/// An export's text is redacted already, and has one wherever a secret stood.
fn is_placeholder(text: &str) -> bool {
    let inside = text.strip_prefix("[redacted:").and_then(|rest| rest.strip_suffix(']'));
    inside.and_then(|inside| inside.split_once(':')).is_some_and(|(name, digest)| {
        is_identifier(name) && digest.len() == 8 && hex::decode(digest).is_ok()
    })
}

/// Whether a field's name is a plain word, which spares searching nearly all of them.
fn is_identifier(name: &str) -> bool {
    name.len() < 20 && name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
}

#[cfg(test)]
mod tests;
