//! OTLP in protobuf.

use std::rc::Rc;

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use opentelemetry_proto::tonic::common::v1::any_value::Value as Any;
use opentelemetry_proto::tonic::common::v1::{AnyValue, InstrumentationScope, KeyValue};
use opentelemetry_proto::tonic::logs::v1::LogRecord;
use opentelemetry_proto::tonic::trace::v1::status::StatusCode;
use opentelemetry_proto::tonic::{resource, trace};
use prost::Message;
use serde_json::Value;

use super::record::{Event, Log, Record, Span, time};
use super::{Batch, Cause, Origin, Resource, Signal};
use crate::DecodeError;

/// Spans and log records come in the same envelope. They stay bytes here, so that one that does
/// not decode fails alone.
#[derive(Message)]
struct Request {
    #[prost(message, repeated, tag = "1")]
    resources: Vec<ResourceRecords>,
}

#[derive(Message)]
struct ResourceRecords {
    #[prost(message, optional, tag = "1")]
    resource: Option<resource::v1::Resource>,
    #[prost(message, repeated, tag = "2")]
    scopes: Vec<ScopeRecords>,
}

#[derive(Message)]
struct ScopeRecords {
    #[prost(message, optional, tag = "1")]
    scope: Option<InstrumentationScope>,
    #[prost(bytes = "bytes", repeated, tag = "2")]
    records: Vec<Bytes>,
}

/// Records of one origin.
pub(super) struct Slice {
    resource: Rc<Resource>,
    scope: Rc<str>,
    records: Vec<Bytes>,
}

/// Cuts a request where its origin changes, and after about `bytes`.
pub(super) fn slices(body: Bytes, bytes: usize) -> Result<Vec<Slice>, DecodeError> {
    let request =
        Request::decode(body).map_err(|error| DecodeError::InvalidOtlp(describe(&error)))?;
    let mut slices = Vec::new();
    for ResourceRecords { resource, scopes } in request.resources {
        let resource = Rc::new(Resource::new(pairs(resource.unwrap_or_default().attributes)));
        for ScopeRecords { scope, records } in scopes {
            let (scope, mut end) = (Rc::<str>::from(scope.unwrap_or_default().name), 0);
            let fills_a_slice = |record: &Bytes| {
                end = end % bytes + record.len();
                end >= bytes
            };
            slices.extend(records.split_inclusive(fills_a_slice).map(|records| Slice {
                resource: Rc::clone(&resource),
                scope: Rc::clone(&scope),
                records: records.to_vec(),
            }));
        }
    }
    Ok(slices)
}

impl Slice {
    /// Returns its size in bytes.
    pub(super) fn read(self, signal: Signal, batch: &mut Batch) -> usize {
        let origin = Origin { resource: &self.resource, scope: &self.scope };
        let records = self.records.iter();
        match signal {
            Signal::Traces => batch.add(origin, records.map(|bytes| span(bytes))),
            Signal::Logs => batch.add(origin, records.map(|bytes| log(bytes))),
            Signal::Metrics => {}
        }
        self.records.iter().map(Bytes::len).sum()
    }
}

fn span(bytes: &[u8]) -> Result<Record, Cause> {
    let span = trace::v1::Span::decode(bytes).map_err(malformed)?;
    let events = span.events.into_iter().map(|event| Event {
        name: event.name,
        at: time(event.time_unix_nano),
        attributes: pairs(event.attributes),
    });
    Record::try_from(Span {
        name: span.name,
        trace_id: span.trace_id,
        span_id: span.span_id,
        parent_id: span.parent_span_id,
        started_at: time(span.start_time_unix_nano),
        ended_at: time(span.end_time_unix_nano),
        failure: span.status.filter(|it| it.code() == StatusCode::Error).map(|it| it.message),
        attributes: pairs(span.attributes),
        events: events.collect(),
    })
}

fn log(bytes: &[u8]) -> Result<Record, Cause> {
    let log = LogRecord::decode(bytes).map_err(malformed)?;
    Record::try_from(Log {
        event_name: log.event_name,
        trace_id: log.trace_id,
        span_id: log.span_id,
        at: time(log.time_unix_nano),
        observed_at: time(log.observed_time_unix_nano),
        severity: log.severity_text,
        attributes: pairs(log.attributes),
        body: log.body.map(value).unwrap_or_default(),
    })
}

fn pairs<T: FromIterator<(String, Value)>>(pairs: Vec<KeyValue>) -> T {
    pairs.into_iter().map(|it| (it.key, it.value.map(value).unwrap_or_default())).collect()
}

fn value(any: AnyValue) -> Value {
    match any.value {
        Some(Any::StringValue(text)) => text.into(),
        Some(Any::BoolValue(flag)) => flag.into(),
        Some(Any::IntValue(number)) => number.into(),
        Some(Any::DoubleValue(number)) => number.into(),
        Some(Any::ArrayValue(array)) => array.values.into_iter().map(value).collect(),
        Some(Any::KvlistValue(list)) => pairs(list.values),
        Some(Any::BytesValue(bytes)) => BASE64_STANDARD.encode(bytes).into(),
        // Only profiles have a table of strings.
        Some(Any::StringValueStrindex(_)) | None => Value::Null,
    }
}

fn malformed(error: prost::DecodeError) -> Cause {
    Cause::Malformed(describe(&error))
}

/// Of a message that is too deep, prost names each field on the way, and not its limit.
fn describe(error: &prost::DecodeError) -> String {
    let text = error.to_string();
    let is_too_deep = text.contains("recursion limit");
    if is_too_deep { "nested more than 100 messages deep".to_owned() } else { text }
}
