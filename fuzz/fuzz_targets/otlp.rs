//! OTLP in both encodings, and every dialect.
//!
//! The first line of the input says what follows: an export request in `json` or `protobuf`, or
//! `sketches`. A sketch is a span or a log record as one flat object on a line, which mutates far
//! better than either encoding. See [`request`].

#![no_main]

use opentelemetry_proto::tonic::common::v1::any_value::Value as Any;
use opentelemetry_proto::tonic::common::v1::{
    AnyValue, ArrayValue, InstrumentationScope, KeyValue, KeyValueList,
};
use opentelemetry_proto::tonic::logs::v1::{LogRecord, LogsData, ResourceLogs, ScopeLogs};
use opentelemetry_proto::tonic::resource::v1::Resource;
use opentelemetry_proto::tonic::trace::v1::span::Event;
use opentelemetry_proto::tonic::trace::v1::status::StatusCode;
use opentelemetry_proto::tonic::trace::v1::{ResourceSpans, ScopeSpans, Span, Status, TracesData};
use prost::Message;
use serde_json::Value;
use wakeline_decode::otlp::{Signal, from_json, from_protobuf};
use wakeline_fuzz::{first_line, lines};

const TIME: u64 = 1_767_225_600_000_000_000;

libfuzzer_sys::fuzz_target!(|input: &[u8]| check(input));
wakeline_fuzz::use_structured_mutator!();

fn check(input: &[u8]) {
    match first_line(input) {
        Some(("json", body)) => _ = from_json(body),
        Some(("protobuf", body)) => {
            for signal in [Signal::Traces, Signal::Logs] {
                from_protobuf(signal, body.to_vec().into()).into_iter().flatten().for_each(drop);
            }
        }
        Some(("sketches", body)) => {
            for sketch in lines(body).filter_map(|line| serde_json::from_slice::<Value>(line).ok())
            {
                let (signal, body) = request(&sketch);
                from_protobuf(signal, body.into()).into_iter().flatten().for_each(drop);
            }
        }
        _ => {}
    }
}

/// A sketch with a `$body` is a log record. Its keys that open with no `$` are the attributes.
fn request(sketch: &Value) -> (Signal, Vec<u8>) {
    let resource =
        Some(Resource { attributes: attributes(&sketch["$resource"]), ..Default::default() });
    let scope = Some(InstrumentationScope { name: text(&sketch["$scope"]), ..Default::default() });
    if sketch.get("$body").is_some() {
        let log_records = vec![log_record(sketch)];
        let scope_logs = vec![ScopeLogs { scope, log_records, ..Default::default() }];
        let resource_logs = vec![ResourceLogs { resource, scope_logs, ..Default::default() }];
        (Signal::Logs, LogsData { resource_logs }.encode_to_vec())
    } else {
        let spans = vec![span(sketch)];
        let scope_spans = vec![ScopeSpans { scope, spans, ..Default::default() }];
        let resource_spans = vec![ResourceSpans { resource, scope_spans, ..Default::default() }];
        (Signal::Traces, TracesData { resource_spans }.encode_to_vec())
    }
}

fn span(sketch: &Value) -> Span {
    let event = |sketch: &Value| Event {
        name: text(&sketch["$name"]),
        attributes: attributes(sketch),
        ..Default::default()
    };
    let failure = |message| Status { message: text(message), code: StatusCode::Error.into() };
    Span {
        trace_id: vec![1],
        span_id: vec![1],
        parent_span_id: text(&sketch["$parent"]).into_bytes(),
        name: text(&sketch["$name"]),
        start_time_unix_nano: sketch["$time"].as_u64().unwrap_or(TIME),
        end_time_unix_nano: TIME,
        attributes: attributes(sketch),
        events: sketch["$events"].as_array().into_iter().flatten().map(event).collect(),
        status: sketch.get("$error").map(failure),
        ..Default::default()
    }
}

fn log_record(sketch: &Value) -> LogRecord {
    LogRecord {
        trace_id: vec![1],
        span_id: text(&sketch["$parent"]).into_bytes(),
        event_name: text(&sketch["$name"]),
        time_unix_nano: sketch["$time"].as_u64().unwrap_or(TIME),
        attributes: attributes(sketch),
        body: Some(any(&sketch["$body"])),
        ..Default::default()
    }
}

fn attributes(object: &Value) -> Vec<KeyValue> {
    let pair = |(key, value): (&String, &Value)| KeyValue {
        key: key.clone(),
        value: Some(any(value)),
        ..Default::default()
    };
    let fields = object.as_object().into_iter().flatten();
    fields.filter(|(key, _)| !key.starts_with('$')).map(pair).collect()
}

fn any(json: &Value) -> AnyValue {
    let value = match json {
        Value::Null => None,
        Value::Bool(flag) => Some(Any::BoolValue(*flag)),
        Value::Number(it) => it.as_i64().map(Any::IntValue).or(it.as_f64().map(Any::DoubleValue)),
        Value::String(text) => Some(Any::StringValue(text.clone())),
        Value::Array(items) => {
            Some(Any::ArrayValue(ArrayValue { values: items.iter().map(any).collect() }))
        }
        Value::Object(_) => Some(Any::KvlistValue(KeyValueList { values: attributes(json) })),
    };
    AnyValue { value }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}
