//! OTLP in JSON, as exporters really write it: ids in hex or base64, numbers as numbers or as
//! strings, enums by number or by name, and keys in camel case or snake case.

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE, Engine};
use jiff::Timestamp;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::error::Category;
use serde_json::value::RawValue;

use super::object::into_text;
use super::record::{self, Event, Log, Record, SPAN_ID_LEN, Span, TRACE_ID_LEN};
use super::{Batch, Cause, Origin, Resource};
use crate::DecodeError;
use crate::json::Read;
use crate::text::{mend_surrogates, mend_utf8, too_deep};

pub(super) const TOP_KEYS: [&str; 7] = [
    "resourceSpans",
    "resource_spans",
    "batches",
    "resourceLogs",
    "resource_logs",
    "resourceMetrics",
    "resource_metrics",
];

/// Null is an empty list.
type List<T> = Option<Vec<T>>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an export request")]
struct Request<'a> {
    /// Tempo calls them batches.
    #[serde(borrow, alias = "resource_spans", alias = "batches")]
    resource_spans: List<ResourceRecords<'a>>,
    #[serde(borrow, alias = "resource_logs")]
    resource_logs: List<ResourceRecords<'a>>,
}

#[derive(Deserialize)]
struct ResourceRecords<'a> {
    #[serde(borrow)]
    resource: Option<&'a RawValue>,
    #[serde(borrow, alias = "scopeSpans", alias = "scope_spans")]
    #[serde(alias = "scopeLogs", alias = "scope_logs")]
    #[serde(alias = "instrumentationLibrarySpans", alias = "instrumentation_library_spans")]
    scopes: List<ScopeRecords<'a>>,
}

/// They stay text here, so that one that does not decode fails alone.
#[derive(Deserialize)]
struct ScopeRecords<'a> {
    #[serde(borrow, alias = "instrumentationLibrary", alias = "instrumentation_library")]
    scope: Option<&'a RawValue>,
    #[serde(borrow, alias = "spans", alias = "logRecords", alias = "log_records")]
    records: List<&'a RawValue>,
}

/// A span, an event, a log record, a scope or a resource.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Item {
    #[serde(alias = "eventName", alias = "event_name")]
    name: Option<String>,
    #[serde(alias = "trace_id")]
    trace_id: Value,
    #[serde(alias = "span_id")]
    span_id: Value,
    #[serde(alias = "parent_span_id")]
    parent_span_id: Value,
    #[serde(alias = "time_unix_nano", alias = "startTimeUnixNano", alias = "start_time_unix_nano")]
    time_unix_nano: Value,
    #[serde(alias = "end_time_unix_nano")]
    end_time_unix_nano: Value,
    #[serde(alias = "observed_time_unix_nano")]
    observed_time_unix_nano: Value,
    #[serde(alias = "severity_text")]
    severity_text: Option<String>,
    status: Value,
    attributes: List<KeyValue>,
    events: List<Item>,
    body: Option<Any>,
}

#[derive(Deserialize)]
struct KeyValue {
    #[serde(default)]
    key: String,
    value: Option<Any>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Any {
    #[serde(alias = "string_value", alias = "bytesValue", alias = "bytes_value")]
    string_value: Option<Value>,
    #[serde(alias = "intValue", alias = "int_value", alias = "doubleValue")]
    #[serde(alias = "double_value", alias = "boolValue", alias = "bool_value")]
    literal: Option<Value>,
    #[serde(alias = "array_value")]
    array_value: Option<Values<Any>>,
    #[serde(alias = "kvlist_value")]
    kvlist_value: Option<Values<KeyValue>>,
}

#[derive(Deserialize)]
struct Values<T> {
    values: Option<Vec<T>>,
}

pub(super) fn read(body: &[u8], batch: &mut Batch) -> Result<(), DecodeError> {
    let text = mend_utf8(body);
    let request: Request<'_> =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
            match error.classify() {
                Category::Data => DecodeError::InvalidOtlp(describe(&error)),
                _ => DecodeError::InvalidJson(error.to_string()),
            }
        })?;
    read_all(request.resource_spans, span, batch);
    read_all(request.resource_logs, log, batch);
    Ok(())
}

fn read_all(
    resources: List<ResourceRecords<'_>>,
    read: fn(Item) -> Result<Record, Cause>,
    batch: &mut Batch,
) {
    let item = |json: Option<&RawValue>| -> Item {
        json.and_then(|it| parse(it).ok()).unwrap_or_default()
    };
    for ResourceRecords { resource, scopes } in resources.into_iter().flatten() {
        let resource = Resource::new(pairs(item(resource).attributes));
        for ScopeRecords { scope, records } in scopes.into_iter().flatten() {
            let origin =
                Origin { resource: &resource, scope: &item(scope).name.unwrap_or_default() };
            batch.add(origin, records.into_iter().flatten().map(|json| parse(json).and_then(read)));
        }
    }
}

fn parse<T: DeserializeOwned>(json: &RawValue) -> Result<T, Cause> {
    serde_json::from_str(json.get())
        .or_else(|_| serde_json::from_str(&mend_surrogates(json.get())))
        .map_err(|error| Cause::Malformed(describe(&error)))
}

/// Without the value that serde quotes, which may be a secret.
fn describe(error: &serde_json::Error) -> String {
    let text = too_deep(error).map_or_else(|| error.to_string(), |it| it.to_string());
    text.rsplit_once(", expected ").map_or(text.clone(), |(_, rest)| format!("expected {rest}"))
}

fn span(mut span: Item) -> Result<Record, Cause> {
    let code = &span.status["code"];
    let is_error = code.count() == Some(2)
        || code.text().is_some_and(|name| name.to_ascii_uppercase().ends_with("ERROR"));
    let events = span.events.into_iter().flatten().map(|event| Event {
        name: event.name.unwrap_or_default(),
        at: time(&event.time_unix_nano),
        attributes: pairs(event.attributes),
    });
    Record::try_from(Span {
        name: span.name.unwrap_or_default(),
        trace_id: id(&span.trace_id, TRACE_ID_LEN),
        span_id: id(&span.span_id, SPAN_ID_LEN),
        parent_id: id(&span.parent_span_id, SPAN_ID_LEN),
        started_at: time(&span.time_unix_nano),
        ended_at: time(&span.end_time_unix_nano),
        failure: is_error.then(|| into_text(span.status["message"].take()).unwrap_or_default()),
        attributes: pairs(span.attributes),
        events: events.collect(),
    })
}

fn log(log: Item) -> Result<Record, Cause> {
    Record::try_from(Log {
        event_name: log.name.unwrap_or_default(),
        trace_id: id(&log.trace_id, TRACE_ID_LEN),
        span_id: id(&log.span_id, SPAN_ID_LEN),
        at: time(&log.time_unix_nano),
        observed_at: time(&log.observed_time_unix_nano),
        severity: log.severity_text.unwrap_or_default(),
        attributes: pairs(log.attributes),
        body: log.body.map(value).unwrap_or_default(),
    })
}

/// Hex is valid base64 too, so it is tried first. Empty if it is neither.
fn id(id: &Value, len: usize) -> Vec<u8> {
    let text = id.as_str().unwrap_or_default();
    let base64 = || BASE64_STANDARD.decode(text).or_else(|_| BASE64_URL_SAFE.decode(text)).ok();
    let hex = hex::decode(format!("{text:0>0$}", 2 * len)).ok();
    hex.or_else(base64).filter(|bytes| bytes.len() == len).unwrap_or_default()
}

fn time(unix_nanos: &Value) -> Option<Timestamp> {
    // Older JavaScript exporters write the two halves.
    let halves = || {
        Some((unix_nanos["high"].as_i64()? << 32) | i64::from(unix_nanos["low"].as_i64()? as u32))
    };
    record::time(unix_nanos.count().or_else(|| halves()?.try_into().ok())?)
}

fn pairs<T: FromIterator<(String, Value)>>(pairs: List<KeyValue>) -> T {
    let pairs = pairs.into_iter().flatten();
    pairs.map(|it| (it.key, it.value.map(value).unwrap_or_default())).collect()
}

fn value(any: Any) -> Value {
    let literal = |literal| match literal {
        Value::String(text) => serde_json::from_str(&text).unwrap_or(Value::String(text)),
        literal => literal,
    };
    (any.string_value)
        .or_else(|| any.literal.map(literal))
        .or_else(|| any.array_value.map(|it| it.values.into_iter().flatten().map(value).collect()))
        .or_else(|| any.kvlist_value.map(|list| pairs(list.values)))
        .unwrap_or_default()
}
