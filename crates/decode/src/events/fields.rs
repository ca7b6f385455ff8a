//! The fields of one event. Each is taken once, under any of its names, and the rest are kept.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::json::{Read, fingerprint};

/// Why an event was refused.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum EventError {
    #[error("invalid JSON: {0}")]
    InvalidJson(String),
    #[error("an event is a JSON object, not {0}")]
    NotAnObject(&'static str),
    #[error("`{0}` is missing")]
    Missing(&'static str),
    #[error("`{field}` {cause}")]
    Invalid { field: String, cause: String },
}

pub(super) type Result<T> = std::result::Result<T, EventError>;

/// A value, or how a sentence that begins with the name of its field goes on.
pub(super) type Reading<T> = std::result::Result<T, String>;

/// What a field is called: its own name, and then what people also write for it.
pub(super) type Names = &'static [&'static str];

/// Each meaning, and the words for it.
pub(super) type Words<T> = [(T, Names)];

pub(super) struct Fields(Map<String, Value>);

impl Fields {
    pub(super) fn of(event: Value) -> Result<Self> {
        match event {
            Value::Object(fields) => Ok(Self(fields)),
            other => Err(EventError::NotAnObject(sort_of(&other))),
        }
    }

    pub(super) fn has(&self, names: Names) -> bool {
        self.find(names).is_some()
    }

    /// Of all that is not taken yet, in whatever order it was written.
    pub(super) fn digest(&self) -> String {
        let mut sorted = Value::Object(self.0.clone());
        sorted.sort_all_objects();
        fingerprint(&sorted)
    }

    /// A field of any type. One that is null is absent.
    pub(super) fn any(&mut self, names: Names) -> Option<Value> {
        self.take(names).map(|(_, value)| value)
    }

    pub(super) fn read<T>(
        &mut self,
        names: Names,
        read: impl FnOnce(Value) -> Reading<T>,
    ) -> Result<Option<T>> {
        let Some((field, value)) = self.take(names) else { return Ok(None) };
        read(value).map(Some).map_err(|cause| EventError::Invalid { field, cause })
    }

    /// Ids and names may be numbers. An empty one is absent.
    pub(super) fn text(&mut self, names: Names) -> Result<Option<String>> {
        let text = self.read(names, |value| match value {
            Value::String(_) | Value::Number(_) => Ok(value.to_text()),
            other => Err(must_be("a string", &other)),
        });
        Ok(text?.filter(|text| !text.trim().is_empty()))
    }

    pub(super) fn required(&mut self, names: Names) -> Result<String> {
        self.text(names)?.ok_or(EventError::Missing(names[0]))
    }

    pub(super) fn parsed<T: DeserializeOwned>(&mut self, names: Names) -> Result<Option<T>> {
        self.read(names, parse)
    }

    /// Leaves the field to be kept, as the user's own, unless it is an object with this member.
    pub(super) fn parsed_with<T: DeserializeOwned>(
        &mut self,
        names: Names,
        member: &str,
    ) -> Result<Option<T>> {
        let is_ours = self.find(names).is_some_and(|field| !self.0[&field][member].is_null());
        if is_ours { self.parsed(names) } else { Ok(None) }
    }

    pub(super) fn word<T: Copy>(&mut self, names: Names, words: &Words<T>) -> Result<Option<T>> {
        self.read(names, |value| {
            meaning(words, &value.to_text()).ok_or_else(|| {
                let known: Vec<_> = words.iter().map(|(_, words)| words[0]).collect();
                format!("must be one of {}", known.join(", "))
            })
        })
    }

    /// Leaves the field to be kept if it has a meaning of the user's own.
    pub(super) fn known_word<T: Copy>(&mut self, names: Names, words: &Words<T>) -> Option<T> {
        let field = self.find(names)?;
        let known = meaning(words, &self.0[&field].to_text())?;
        self.0.shift_remove(&field);
        Some(known)
    }

    /// Keeps the field as an attribute, under its own name.
    pub(super) fn rename(&mut self, names: Names) {
        let value = self.any(names);
        self.0.extend(value.map(|value| (names[0].to_owned(), value)));
    }

    /// Sets a field, for a later reader to take or else to be kept as an attribute.
    pub(super) fn put(&mut self, name: &str, value: impl Into<Value>) {
        self.0.insert(name.to_owned(), value.into());
    }

    /// `attributes`, and every field that nothing has taken.
    pub(super) fn into_attributes(mut self) -> Result<Map<String, Value>> {
        let given = self.read(&["attributes"], |value| match value {
            Value::Object(attributes) => Ok(attributes),
            other => Err(must_be("an object", &other)),
        })?;
        self.0.retain(|_, value| !value.is_null());
        self.0.extend(given.unwrap_or_default());
        Ok(self.0)
    }

    fn take(&mut self, names: Names) -> Option<(String, Value)> {
        self.0.shift_remove_entry(&self.find(names)?)
    }

    fn find(&self, names: Names) -> Option<String> {
        let given = || self.0.iter().filter(|(_, value)| !value.is_null()).map(|(field, _)| field);
        names.iter().find_map(|name| given().find(|field| is_spelling_of(field, name))).cloned()
    }
}

pub(super) fn meaning<T: Copy>(words: &Words<T>, word: &str) -> Option<T> {
    let is_it = |(_, names): &&(T, Names)| names.iter().any(|name| is_spelling_of(word, name));
    words.iter().find(is_it).map(|(meaning, _)| *meaning)
}

pub(super) fn parse<T: DeserializeOwned>(value: Value) -> Reading<T> {
    serde_json::from_value(value).map_err(|error| format!("is not valid: {error}"))
}

pub(super) fn must_be(expected: &str, found: &Value) -> String {
    format!("must be {expected}, not {}", sort_of(found))
}

/// `callId` and `call-id` are `call_id`.
fn is_spelling_of(written: &str, name: &str) -> bool {
    fn letters(word: &str) -> impl Iterator<Item = u8> {
        word.bytes().filter(|it| !b"_-".contains(it)).map(|it| it.to_ascii_lowercase())
    }
    letters(written).eq(letters(name))
}

fn sort_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "a string",
        Value::Array(_) => "an array",
        Value::Object(_) => "an object",
    }
}
