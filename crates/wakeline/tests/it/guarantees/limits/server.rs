use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::common::v1::any_value::Value as Any;
use opentelemetry_proto::tonic::common::v1::{AnyValue, ArrayValue, KeyValue};
use opentelemetry_proto::tonic::trace::v1::{ResourceSpans, ScopeSpans, Span};
use prost::Message;
use serde_json::json;

use super::{MIB, TOO_DEEP, TOO_MANY, bombs, capped_server, nested, thought, zeros};
use crate::support::server::{GRPC, JSON, Reply, Server, TRACE_SERVICE};
use crate::support::{User, column};

const PROTOBUF: (&str, &str) = ("content-type", "application/x-protobuf");
const EVENTS: &str = "/api/v1/events";
const AGENTOPS: &str = "/v2/create_events";
const HTTP_DOORS: [&str; 5] = ["/v1/traces", EVENTS, "/v1/logs", AGENTOPS, "/api/v1/observations"];

fn over_grpc(server: &Server, encoding: &str, message: &[u8]) -> Reply {
    let is_compressed = u8::from(encoding != "identity");
    let frame = [&[is_compressed][..], &(message.len() as u32).to_be_bytes(), message].concat();
    server.post(TRACE_SERVICE, &[GRPC, ("grpc-encoding", encoding)], frame)
}

#[track_caller]
fn assert_too_large(reply: &Reply, cause: &str) {
    let is_refused = match reply.headers.get("grpc-message") {
        Some(message) => {
            let message = message.to_str().unwrap().replace("%20", " ");
            reply.headers["grpc-status"] == "8" && message.contains(cause)
        }
        None => reply.status == 413 && reply.says(cause),
    };
    assert!(is_refused, "{reply:?}");
}

#[track_caller]
fn assert_only_good_input_is_stored(me: &User, server: &Server) {
    assert_eq!(server.post(EVENTS, &[JSON], thought("good")).status, 200);
    assert_eq!(column(&me.json(&["sessions"]), "id"), json!(["good"]));
}

#[test]
fn a_body_over_the_size_limit_is_refused_at_every_door() {
    let me = User::new();
    let server = capped_server(&me, &["--max-request-mb", "1"]);
    let (body, cause) = (vec![b' '; MIB + 1], "the body is over 1 MiB");
    for path in HTTP_DOORS {
        assert_too_large(&server.post(path, &[JSON], body.clone()), cause);
    }
    assert_too_large(&over_grpc(&server, "identity", &body), cause);
    assert_only_good_input_is_stored(&me, &server);
}

#[test]
fn a_bomb_is_refused_at_every_door() {
    let me = User::new();
    let server = capped_server(&me, &["--max-request-mb", "8"]);
    let cause = "the decoded body is over the limit of 8 MiB";
    for (encoding, bomb) in bombs::all() {
        // A debug build is slow to unpack the others.
        let doors = if encoding == "zstd" { &HTTP_DOORS[..] } else { &HTTP_DOORS[..2] };
        let headers = [JSON, ("content-encoding", encoding)];
        for path in doors {
            assert_too_large(&server.post(path, &headers, bomb.clone()), cause);
        }
        assert_too_large(&over_grpc(&server, encoding, &bomb), cause);
    }
    assert_only_good_input_is_stored(&me, &server);
}

#[test]
fn deep_nesting_is_refused_at_every_door() {
    let me = User::new();
    let (server, deep) = (capped_server(&me, &[]), nested(100_000));
    let attribute = json!({"key": "deep", "value": {"stringValue": "@"}});
    let span =
        json!({"traceId": "1", "spanId": "1", "startTimeUnixNano": 1, "attributes": [attribute]});
    for (path, body, status) in [
        ("/v1/traces", json!({"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}), 200),
        (EVENTS, json!({"type": "thought", "session_id": "deep", "deep": "@"}), 400),
        (AGENTOPS, json!({"events": "@"}), 400),
    ] {
        let reply = server.post(path, &[JSON], body.to_string().replace(r#""@""#, &deep));
        assert!(reply.status == status && reply.says(TOO_DEEP), "{path}: {reply:?}");
    }
    let export = export_with_nested_attribute(60);
    let over_http = server.post("/v1/traces", &[PROTOBUF], export.clone());
    for reply in [over_http, over_grpc(&server, "identity", &export)] {
        assert!(reply.says("nested more than 100 messages deep"), "{reply:?}");
    }
    assert_only_good_input_is_stored(&me, &server);
}

/// Each level is two messages.
fn export_with_nested_attribute(levels: usize) -> Vec<u8> {
    let value = (0..levels).fold(AnyValue::default(), |inner, _| AnyValue {
        value: Some(Any::ArrayValue(ArrayValue { values: vec![inner] })),
    });
    let span = Span {
        trace_id: vec![1; 16],
        span_id: vec![1; 8],
        start_time_unix_nano: 1,
        attributes: vec![KeyValue { value: Some(value), ..KeyValue::default() }],
        ..Span::default()
    };
    let scope_spans = vec![ScopeSpans { spans: vec![span], ..ScopeSpans::default() }];
    let resource_spans = vec![ResourceSpans { scope_spans, ..ResourceSpans::default() }];
    ExportTraceServiceRequest { resource_spans }.encode_to_vec()
}

#[test]
fn too_many_values_are_refused_at_every_door() {
    let me = User::new();
    let (server, zeros) = (capped_server(&me, &[]), zeros(30));
    let [doors @ .., pushes] = HTTP_DOORS;
    for path in doors {
        assert_too_large(&server.post(path, &[JSON], zeros.as_str()), TOO_MANY);
    }
    let receipt = server.post(pushes, &[JSON], zeros.as_str());
    assert!(receipt.says(TOO_MANY), "{receipt:?}");

    // The attributes are field 9 of a span.
    let empty_attributes = within_fields(&[1, 2, 2], [(9 << 3) | 2, 0].repeat(30_000_000));
    assert_too_large(&server.post("/v1/traces", &[PROTOBUF], empty_attributes), TOO_MANY);
    let json_in_an_attribute = within_fields(&[1, 2, 2, 9, 2, 1], zeros.into_bytes());
    assert_too_large(&over_grpc(&server, "identity", &json_in_an_attribute), TOO_MANY);
    assert_only_good_input_is_stored(&me, &server);
}

/// Protobuf that has `bytes` at this path of field numbers.
fn within_fields(path: &[u8], bytes: Vec<u8>) -> Vec<u8> {
    path.iter().rfold(bytes, |inner, number| {
        let mut head = vec![(number << 3) | 2];
        prost::encode_length_delimiter(inner.len(), &mut head).unwrap();
        [head, inner].concat()
    })
}

#[test]
fn rejections_beyond_a_thousand_are_only_counted() {
    let me = User::new();
    let server = me.serve(&[]);
    let receipt = server.post(EVENTS, &[JSON], "x\n".repeat(1_500) + &thought("good")).json();
    let listed = receipt["rejected"].as_array().unwrap().len();
    assert_eq!(json!([receipt["accepted"], listed, receipt["unlisted"]]), json!([1, 1_000, 500]));

    let export = json!({"resourceSpans": [{"scopeSpans": [{"spans": vec![0; 1_500]}]}]});
    let answer = server.post("/v1/traces", &[JSON], export.to_string()).json();
    assert_eq!(answer["partialSuccess"]["rejectedSpans"], "1500");
}

#[test]
fn a_long_name_for_all_events_of_a_request_is_refused() {
    let me = User::new();
    let (server, long) = (me.serve(&[]), "x".repeat(1_025));
    for header in ["x-wakeline-session", "idempotency-key"] {
        let reply = server.post(EVENTS, &[(header, long.as_str())], thought("bad"));
        assert!(reply.status == 400 && reply.says("over 1024 bytes"), "{reply:?}");
    }
    let (token, events) = (format!("Bearer key/{long}"), json!({"events": [{"event_type": "a"}]}));
    let reply = server.post(AGENTOPS, &[("authorization", token.as_str())], events.to_string());
    assert_eq!(reply.json(), json!({"rejected": 1}));
    assert_only_good_input_is_stored(&me, &server);
}

/// Elsewhere the server may have too few descriptors for so many.
#[test]
#[cfg(target_os = "linux")]
fn streams_of_events_beyond_64_are_refused_until_one_closes() {
    use std::io::{Read, Write};
    use std::net::TcpStream;

    let me = User::new();
    let server = me.serve(&[]);
    let path = format!("{EVENTS}?token={}", server.token);
    let open = |_| {
        let mut stream = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
        write!(stream, "GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
        let mut status = [0; 12];
        stream.read_exact(&mut status).unwrap();
        assert_eq!(&status, b"HTTP/1.1 200");
        stream
    };
    let mut streams = Vec::from_iter((0..64).map(open));
    let one_more = || server.get(&format!("{path}&follow=false"), &[]);
    let refused = one_more();
    assert!(refused.status == 503 && refused.says("64 streams"), "{refused:?}");
    streams.pop();
    crate::support::wait_until(|| one_more().status == 200);
}
