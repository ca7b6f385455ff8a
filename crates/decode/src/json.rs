//! Reading and growing JSON whose shape cannot be trusted. Nothing here panics: a value of the
//! wrong type reads as absent, and is replaced when written to.

use serde_json::{Map, Value};

pub(crate) trait Read {
    /// Null, or an empty string, array or object. Providers use all four for "none".
    fn is_blank(&self) -> bool;
    /// This value, unless it is blank.
    fn filled(&self) -> Option<&Value>;
    /// This value, or `other` if it is blank.
    fn or<'a>(&'a self, other: &'a Value) -> &'a Value;
    /// A string that is not empty.
    fn text(&self) -> Option<&str>;
    fn string(&self) -> Option<String>;
    /// A whole number, also when written as `12.0` or `"12"`.
    fn count(&self) -> Option<u64>;
    /// The count at the first of these JSON pointers that has one.
    fn first_count(&self, pointers: &[&str]) -> Option<u64>;
    /// The elements of an array. Any other value but null stands for a list of one.
    fn items(&self) -> &[Value];
    /// A string as it is, anything else as JSON.
    fn to_text(&self) -> String;
    /// A copy of an object with only these fields.
    fn only(&self, keys: &[&str]) -> Value;
    /// A copy of an object without these fields.
    fn without(&self, keys: &[&str]) -> Value;
    /// A copy of an object in which those of its fields that `stand_ins` has too are replaced.
    fn masked(&self, stand_ins: &Value) -> Value;
}

pub(crate) trait Grow {
    fn make_object(&mut self) -> &mut Map<String, Value>;
    fn make_array(&mut self) -> &mut Vec<Value>;
    /// The field `key`, added as null if it is missing.
    fn field(&mut self, key: &str) -> &mut Value;
    /// This object with `key` set. Unlike `json!`, it does not copy the value.
    fn with(self, key: &str, value: impl Into<Value>) -> Value;
    /// The element at `index`, or one more at the end: an index never sizes an allocation.
    fn element(&mut self, index: u64) -> &mut Value;
    /// Takes the field `key` out. Null if there is none.
    fn remove(&mut self, key: &str) -> Value;
    fn append_text(&mut self, text: &str);
    /// Writes `newer` over this value, field by field. A blank never erases anything.
    fn overlay(&mut self, newer: Value);
    /// Adds a fragment from a stream: arrays and the strings under `text_keys` grow, and the rest
    /// is overlaid.
    fn accumulate(&mut self, fragment: Value, text_keys: &[&str]);
}

impl Read for Value {
    fn is_blank(&self) -> bool {
        match self {
            Value::Null => true,
            Value::String(text) => text.is_empty(),
            Value::Array(items) => items.is_empty(),
            Value::Object(fields) => fields.is_empty(),
            Value::Bool(_) | Value::Number(_) => false,
        }
    }

    fn filled(&self) -> Option<&Value> {
        (!self.is_blank()).then_some(self)
    }

    fn or<'a>(&'a self, other: &'a Value) -> &'a Value {
        self.filled().unwrap_or(other)
    }

    fn text(&self) -> Option<&str> {
        self.filled()?.as_str()
    }

    fn string(&self) -> Option<String> {
        self.text().map(str::to_owned)
    }

    fn count(&self) -> Option<u64> {
        self.as_u64()
            .or_else(|| self.as_f64().filter(|number| *number >= 0.0).map(|number| number as u64))
            .or_else(|| self.as_str()?.parse().ok())
    }

    fn first_count(&self, pointers: &[&str]) -> Option<u64> {
        pointers.iter().find_map(|pointer| self.pointer(pointer)?.count())
    }

    fn items(&self) -> &[Value] {
        match self {
            Value::Array(items) => items,
            Value::Null => &[],
            single => std::slice::from_ref(single),
        }
    }

    fn to_text(&self) -> String {
        self.as_str().map_or_else(|| self.to_string(), str::to_owned)
    }

    fn only(&self, keys: &[&str]) -> Value {
        copy_fields(self, |key, value| keys.contains(&key).then_some(value))
    }

    fn without(&self, keys: &[&str]) -> Value {
        copy_fields(self, |key, value| (!keys.contains(&key)).then_some(value))
    }

    fn masked(&self, stand_ins: &Value) -> Value {
        copy_fields(self, |key, value| stand_ins.get(key).or(Some(value)))
    }
}

fn copy_fields<'a>(
    object: &'a Value,
    choose: impl Fn(&str, &'a Value) -> Option<&'a Value>,
) -> Value {
    let fields = object.as_object().into_iter().flatten();
    fields.filter_map(|(key, value)| Some((key.clone(), choose(key, value)?.clone()))).collect()
}

impl Grow for Value {
    fn make_object(&mut self) -> &mut Map<String, Value> {
        match self {
            Value::Object(fields) => fields,
            other => {
                *other = Map::new().into();
                other.make_object()
            }
        }
    }

    fn make_array(&mut self) -> &mut Vec<Value> {
        match self {
            Value::Array(items) => items,
            other => {
                *other = Value::Array(Vec::new());
                other.make_array()
            }
        }
    }

    fn field(&mut self, key: &str) -> &mut Value {
        self.make_object().entry(key).or_insert(Value::Null)
    }

    fn with(mut self, key: &str, value: impl Into<Value>) -> Value {
        *self.field(key) = value.into();
        self
    }

    fn element(&mut self, index: u64) -> &mut Value {
        let items = self.make_array();
        let position = usize::try_from(index).unwrap_or(usize::MAX).min(items.len());
        if position == items.len() {
            items.push(Value::Null);
        }
        &mut items[position]
    }

    fn remove(&mut self, key: &str) -> Value {
        self.as_object_mut().and_then(|fields| fields.shift_remove(key)).unwrap_or_default()
    }

    fn append_text(&mut self, text: &str) {
        match self {
            Value::String(start) => start.push_str(text),
            other => *other = text.into(),
        }
    }

    fn overlay(&mut self, newer: Value) {
        match (self, newer) {
            (Value::Object(fields), Value::Object(newer)) => {
                for (key, value) in newer {
                    fields.entry(key).or_insert(Value::Null).overlay(value);
                }
            }
            (older, newer) if older.is_null() || !newer.is_blank() => *older = newer,
            _ => {}
        }
    }

    fn accumulate(&mut self, fragment: Value, text_keys: &[&str]) {
        match (self, fragment) {
            (Value::Object(fields), Value::Object(fragment)) => {
                for (key, value) in fragment {
                    let is_text = text_keys.contains(&key.as_str());
                    let field = fields.entry(key).or_insert(Value::Null);
                    match value {
                        Value::String(text) if is_text => field.append_text(&text),
                        value => field.accumulate(value, text_keys),
                    }
                }
            }
            (Value::Array(items), Value::Array(more)) => items.extend(more),
            (older, newer) => older.overlay(newer),
        }
    }
}

/// The elements of an array, by value. Nothing for any other value.
pub(crate) fn into_items(mut array: Value) -> Vec<Value> {
    std::mem::take(array.make_array())
}

/// A short name for content that has none.
pub(crate) fn fingerprint(content: &Value) -> String {
    blake3::hash(content.to_string().as_bytes()).to_hex()[..20].to_owned()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_blank_erases_nothing_but_a_zero_does() {
        let mut value = json!({"id": "a", "usage": {"in": 5, "out": 1, "cached": 3}});
        value.overlay(json!({"id": "", "usage": {"in": null, "out": 9, "cached": 0}, "new": null}));
        assert_eq!(
            value,
            json!({"id": "a", "usage": {"in": 5, "out": 9, "cached": 0}, "new": null})
        );
    }

    #[test]
    fn a_huge_index_adds_one_element() {
        let mut value = json!(["first"]);
        *value.element(u64::MAX) = "second".into();
        assert_eq!(value, json!(["first", "second"]));
    }

    #[test]
    fn counts_come_in_three_spellings() {
        let counts = json!([12, 12.0, "12", -1, "many"]);
        let counts: Vec<_> = counts.items().iter().map(Read::count).collect();
        assert_eq!(counts, [Some(12), Some(12), Some(12), None, None]);
    }
}
