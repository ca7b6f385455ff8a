use opentelemetry_proto::tonic::common::v1::any_value::Value as Any;
use opentelemetry_proto::tonic::common::v1::{AnyValue, ArrayValue, KeyValue};
use serde::Serialize;
use serde_json::Value;

#[derive(Default)]
pub(super) struct Attributes(pub(super) Vec<KeyValue>);

impl Attributes {
    /// Leaves out a null. Few receivers take structures, so these become their JSON.
    pub(super) fn set(&mut self, key: &str, value: impl Serialize) -> &mut Self {
        if let Some(value) = serde_json::to_value(value).ok().and_then(any) {
            self.0.push(KeyValue {
                key: key.to_owned(),
                value: Some(value),
                ..KeyValue::default()
            });
        }
        self
    }

    /// As text, also if it is a number or a list.
    pub(super) fn set_json(&mut self, key: &str, value: Value) -> &mut Self {
        match value {
            Value::Null | Value::String(_) => self.set(key, value),
            Value::Array(items) if items.is_empty() => self,
            other => self.set(key, other.to_string()),
        }
    }
}

fn any(value: Value) -> Option<AnyValue> {
    let value = match value {
        Value::Null => return None,
        Value::Bool(it) => Any::BoolValue(it),
        Value::String(text) => Any::StringValue(text),
        Value::Number(number) => {
            number.as_i64().map(Any::IntValue).or(number.as_f64().map(Any::DoubleValue))?
        }
        Value::Array(items) if items.iter().all(Value::is_string) => {
            Any::ArrayValue(ArrayValue { values: items.into_iter().filter_map(any).collect() })
        }
        structure => Any::StringValue(structure.to_string()),
    };
    Some(AnyValue { value: Some(value) })
}
