//! What a replay calls by another name than its recording did: the workspace, and ids.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;
use wakeline_analyze::likeness::{move_folder, slug, then};
use wakeline_decode::parse_json;

/// Shorter words are too likely to mean something else as well.
static WORD: LazyLock<Regex> = LazyLock::new(|| compile("[[:word:]-]{4,}"));
static FRESH_ID: LazyLock<Regex> = LazyLock::new(|| compile("-replay[0-9a-f]{8}"));
/// A provider checks these when they come back.
const SIGNED_FIELDS: &[&str] =
    &["thinking", "signature", "thoughtSignature", "encrypted_content", "reasoningContent", "data"];

#[derive(Default)]
pub(super) struct Renames {
    pub(super) there: Translation,
    pub(super) back: Translation,
}

#[derive(Default)]
pub(super) struct Translation {
    folders: Vec<(String, String)>,
    words: HashMap<String, String>,
}

impl Renames {
    pub(super) fn add_folder(&mut self, recorded: &str, copy: &str) {
        let escaped = |path: &str| path.replace(' ', r"\ ");
        let mut pairs = vec![(recorded.to_owned(), copy.to_owned()), (slug(recorded), slug(copy))];
        pairs.extend(recorded.contains(' ').then(|| (escaped(recorded), escaped(copy))));
        self.back.folders.extend(pairs.iter().map(|(then, now)| (now.clone(), then.clone())));
        self.there.folders.extend(pairs);
    }

    /// From the ids and temporary paths of two texts that are alike.
    pub(super) fn learn(&mut self, recorded: &[String], live: &[String]) {
        fn words(name: &str) -> Vec<&str> {
            WORD.find_iter(name).map(|word| word.as_str()).collect()
        }
        let pairs = recorded.iter().zip(live).map(|(then, now)| (words(then), words(now)));
        for (then, now) in pairs.filter(|(then, now)| then.len() == now.len()) {
            let differing = then.into_iter().zip(now).filter(|(then, now)| then != now);
            for (then, now) in differing.filter(|(then, _)| !is_plain_word(then)) {
                self.there.words.insert(then.to_owned(), now.to_owned());
                self.back.words.insert(now.to_owned(), then.to_owned());
            }
        }
    }
}

impl Translation {
    pub(super) fn text<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let moved =
            |text, (from, to): &(String, String)| then(text, |it| move_folder(it, from, to));
        let text = self.folders.iter().fold(Cow::Borrowed(text), moved);
        if self.words.is_empty() {
            return text;
        }
        let word = |it: &Captures<'_>| self.words.get(&it[0]).map_or(&it[0], |it| it).to_owned();
        then(text, |text| WORD.replace_all(text, word))
    }

    pub(super) fn json(&self, json: &mut Value) {
        match json {
            Value::String(text) => *text = self.text(text).into_owned(),
            Value::Array(items) => items.iter_mut().for_each(|item| self.json(item)),
            Value::Object(fields) => fields.iter_mut().for_each(|(name, it)| self.field(name, it)),
            _ => {}
        }
    }

    fn field(&self, name: &str, value: &mut Value) {
        match (name, value) {
            // A path may be escaped in there.
            ("arguments", Value::String(text)) if let Ok(recorded) = parse_json(text) => {
                let mut arguments = recorded.clone();
                self.everything(&mut arguments);
                if arguments != recorded {
                    *text = arguments.to_string();
                }
            }
            ("arguments" | "args" | "input", value) => self.everything(value),
            (name, _) if SIGNED_FIELDS.contains(&name) => {}
            (_, value) => self.json(value),
        }
    }

    /// Among a tool's arguments, no field is the provider's.
    pub(super) fn everything(&self, json: &mut Value) {
        match json {
            Value::Array(items) => items.iter_mut().for_each(|item| self.everything(item)),
            Value::Object(fields) => fields.values_mut().for_each(|it| self.everything(it)),
            scalar => self.json(scalar),
        }
    }
}

/// An agent's log of the replay would otherwise be taken for the origin's.
pub(super) fn fresh_id(recorded: &str, nonce: [u8; 4]) -> String {
    format!("{}-replay{}", without_fresh_ids(recorded), hex::encode(nonce))
}

pub(super) fn without_fresh_ids(text: &str) -> Cow<'_, str> {
    FRESH_ID.replace_all(text, "")
}

fn is_plain_word(word: &str) -> bool {
    word.len() < 8 && word.bytes().all(|byte| byte.is_ascii_lowercase())
}

fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("built-in patterns are valid")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_reply_names_the_copy_and_the_live_ids_but_its_signed_thinking_stays() {
        let mut renames = Renames::default();
        renames.add_folder("/w/é a", "/t/é a");
        renames.learn(&["/tmp/tmp.Ab12/x".to_owned()], &["/tmp/tmp.Zz99/x".to_owned()]);
        let reply = |folder: &str, arguments: &str, temp: &str| {
            let input = json!({"data": format!("cat {}/b {temp}", folder.replace(' ', r"\ "))});
            json!([{"thinking": "/w/é a"}, {"text": folder, "input": input, "arguments": arguments}])
        };
        let mut recorded = reply("/w/é a", r#"{"p": "\/w\/\u00e9 a"}"#, "/tmp/tmp.Ab12/y");
        renames.there.json(&mut recorded);
        assert_eq!(recorded, reply("/t/é a", r#"{"p":"/t/é a"}"#, "/tmp/tmp.Zz99/y"));
        assert_eq!(renames.back.text("/t/é a/b tmp.Zz99"), "/w/é a/b tmp.Ab12");
    }
}
