//! The limit on the number of values, and the real input that comes nearest to it.

use opentelemetry_proto::tonic::common::v1::any_value::Value as Any;
use opentelemetry_proto::tonic::common::v1::{AnyValue, KeyValue};
use opentelemetry_proto::tonic::trace::v1::{ResourceSpans, ScopeSpans, Span, TracesData};
use prost::Message;
use wakeline_decode::logs::Splitter;
use wakeline_decode::otlp::{Signal, from_protobuf};
use wakeline_decode::{DecodeError, check_values, parse_json};

const MOST: usize = 8_000_000;

fn zeros(count: usize) -> String {
    format!("[{}0]", "0,".repeat(count - 1))
}

#[test]
fn the_limit_is_the_one_that_is_named() {
    assert_eq!(check_values(zeros(MOST).as_bytes()), Ok(()));
    let refusal = parse_json(&zeros(MOST + 1)).unwrap_err();
    assert_eq!(refusal.to_string(), "over the limit of 8 million values");
}

#[test]
fn json_inside_strings_counts_towards_its_document() {
    let half = zeros(MOST / 2);
    let document = format!(r#"{{"arguments": "{half}", "result": "{half}"}}"#);
    assert_eq!(parse_json(&document).err(), Some(DecodeError::TooManyValues));
}

#[test]
fn the_largest_reply_of_embeddings_is_within_it() {
    let item = format!(r#"{{"object":"embedding","index":0,"embedding":{}}}"#, zeros(3_072));
    let reply = format!(r#"{{"object":"list","data":[{}]}}"#, vec![item; 2_048].join(","));
    assert_eq!(check_values(reply.as_bytes()), Ok(()));
}

#[test]
fn a_full_batch_of_spans_with_short_attributes_is_within_it() {
    let value = Some(AnyValue { value: Some(Any::StringValue("GET".to_owned())) });
    let attribute = KeyValue { key: "http.request.method".to_owned(), value, ..Default::default() };
    let span = Span { attributes: vec![attribute; 20], ..Default::default() };
    let scope_spans = vec![ScopeSpans { spans: vec![span; 100], ..Default::default() }];
    let resource_spans = vec![ResourceSpans { scope_spans, ..Default::default() }];
    let part = TracesData { resource_spans }.encode_to_vec();
    let batch = part.repeat((64 << 20) / part.len());
    assert_eq!(from_protobuf(Signal::Traces, batch.into()).err(), None);
}

#[test]
fn the_records_of_an_array_in_a_file_count_each_alone() {
    let record = format!(r#"{{"text":"{}"}}"#, ",".repeat(MOST / 2));
    let mut found = 0;
    Splitter::default().push(&format!("[{record},{record}]\n"), &mut |_| found += 1);
    assert_eq!(found, 2);
}
