//! Counts the values of a request in protobuf, before any is built.

use prost::decode_length_delimiter;
use prost::encoding::{DecodeContext, WireType, decode_key, skip_field};

use super::Signal;
use crate::DecodeError;
use crate::values::{MOST_VALUES, count_values};

/// More than prost decodes.
const DEEPEST: u8 = 128;

/// As [`crate::check_values`]: each message counts, and so does the JSON that strings may hold.
pub(super) fn check(signal: Signal, body: &[u8]) -> Result<(), DecodeError> {
    if body.len() <= MOST_VALUES {
        return Ok(());
    }
    let malformed = || DecodeError::InvalidOtlp("a field is malformed".to_owned());
    let messages = Shape::Request(signal).count(body, DEEPEST).ok_or_else(malformed)?;
    (messages + count_values(body) <= MOST_VALUES).then_some(()).ok_or(DecodeError::TooManyValues)
}

/// What a field holds. Only the schema tells a message from a string.
#[derive(Clone, Copy)]
enum Shape {
    Request(Signal),
    ResourceRecords(Signal),
    ScopeRecords(Signal),
    Record(Signal),
    Resource,
    Entity,
    /// The one string that comes in lists.
    EntityKey,
    Scope,
    Event,
    Link,
    Pair,
    Pairs,
    Any,
    Array,
}

impl Shape {
    /// Itself and all inside it, or as many as pass the limit. `None` if it is malformed.
    fn count(self, mut bytes: &[u8], levels: u8) -> Option<usize> {
        let (levels, mut count) = (levels.checked_sub(1)?, 1);
        while !bytes.is_empty() && count <= MOST_VALUES {
            let (tag, wire_type) = decode_key(&mut bytes).ok()?;
            let (Some(shape), WireType::LengthDelimited) = (self.field(tag), wire_type) else {
                skip_field(wire_type, tag, &mut bytes, DecodeContext::default()).ok()?;
                continue;
            };
            let length = decode_length_delimiter(&mut bytes).ok()?;
            let (inside, rest) = bytes.split_at_checked(length)?;
            bytes = rest;
            count += match shape {
                Self::EntityKey => 1,
                // It fails alone, but prost may build all that fits in it first.
                Self::Record(_) => shape.count(inside, levels).unwrap_or(length / 2),
                _ => shape.count(inside, levels)?,
            };
        }
        Some(count)
    }

    fn field(self, tag: u32) -> Option<Self> {
        Some(match (self, tag) {
            (Self::Request(signal), 1) => Self::ResourceRecords(signal),
            (Self::ResourceRecords(_), 1) => Self::Resource,
            (Self::ResourceRecords(signal), 2) => Self::ScopeRecords(signal),
            (Self::ScopeRecords(_), 1) => Self::Scope,
            (Self::ScopeRecords(signal), 2) => Self::Record(signal),
            (Self::Record(Signal::Traces), 9) | (Self::Record(Signal::Logs), 6) => Self::Pair,
            (Self::Record(Signal::Traces), 11) => Self::Event,
            (Self::Record(Signal::Traces), 13) => Self::Link,
            (Self::Record(Signal::Logs), 5) | (Self::Pair, 2) | (Self::Array, 1) => Self::Any,
            (Self::Resource | Self::Pairs, 1) | (Self::Scope | Self::Event, 3) => Self::Pair,
            (Self::Link, 4) => Self::Pair,
            (Self::Resource, 3) => Self::Entity,
            (Self::Entity, 3 | 4) => Self::EntityKey,
            (Self::Any, 5) => Self::Array,
            (Self::Any, 6) => Self::Pairs,
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use opentelemetry_proto::tonic::common::v1::any_value::Value as Any;
    use opentelemetry_proto::tonic::common::v1::{
        AnyValue, ArrayValue, EntityRef, InstrumentationScope, KeyValue, KeyValueList,
    };
    use opentelemetry_proto::tonic::logs::v1::LogRecord;
    use opentelemetry_proto::tonic::resource::v1::Resource;
    use opentelemetry_proto::tonic::trace::v1::span::{Event, Link};
    use opentelemetry_proto::tonic::trace::v1::{ResourceSpans, ScopeSpans, Span, TracesData};
    use prost::Message;

    use super::*;

    fn pairs() -> Vec<KeyValue> {
        vec![KeyValue { key: "not a message".to_owned(), ..Default::default() }]
    }

    #[test]
    fn every_list_of_a_request_is_counted() {
        let span = Span {
            attributes: pairs(),
            events: vec![Event { attributes: pairs(), ..Default::default() }],
            links: vec![Link { attributes: pairs(), ..Default::default() }],
            ..Default::default()
        };
        let scope = Some(InstrumentationScope { attributes: pairs(), ..Default::default() });
        let entity_refs = vec![EntityRef { id_keys: vec!["a".to_owned()], ..Default::default() }];
        let resource = Some(Resource { attributes: pairs(), entity_refs, ..Default::default() });
        let scope_spans = vec![ScopeSpans { scope, spans: vec![span], ..Default::default() }];
        let resource_spans = vec![ResourceSpans { resource, scope_spans, ..Default::default() }];
        let request = TracesData { resource_spans }.encode_to_vec();
        assert_eq!(Shape::Request(Signal::Traces).count(&request, DEEPEST), Some(15));
    }

    #[test]
    fn values_within_values_are_counted() {
        let list = AnyValue { value: Some(Any::KvlistValue(KeyValueList { values: pairs() })) };
        let array = AnyValue { value: Some(Any::ArrayValue(ArrayValue { values: vec![list] })) };
        let attributes = vec![KeyValue { value: Some(array.clone()), ..Default::default() }];
        let log = LogRecord { body: Some(array), attributes, ..Default::default() }.encode_to_vec();
        assert_eq!(Shape::Record(Signal::Logs).count(&log, DEEPEST), Some(12));
    }

    #[test]
    fn a_malformed_record_counts_as_all_that_it_could_hold() {
        let records = [0x12, 6, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff];
        let count = |bytes: &[u8]| Shape::ScopeRecords(Signal::Traces).count(bytes, DEEPEST);
        assert_eq!((count(&records), count(&records[..7])), (Some(4), None));
    }
}
