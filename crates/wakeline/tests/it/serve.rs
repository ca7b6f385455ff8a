//! `serve` as OpenTelemetry's exporters meet it.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::{fs, thread};

use flate2::Compression;
use flate2::write::GzEncoder;
use http::Method;
use opentelemetry_proto::tonic::collector::trace::v1::{
    ExportTraceServiceRequest, ExportTraceServiceResponse,
};
use opentelemetry_proto::tonic::common::v1::{AnyValue, KeyValue, any_value};
use opentelemetry_proto::tonic::trace::v1::{ResourceSpans, ScopeSpans, Span};
use prost::Message;
use rusqlite::Connection;
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::server::{GRPC, JSON, TRACE_SERVICE, request};
use crate::support::{Process, User, column};

const PROTOBUF: (&str, &str) = ("content-type", "application/x-protobuf");
const GZIP: (&str, &str) = ("content-encoding", "gzip");
const NOON: u64 = 1_780_000_000_000_000_000;

/// A model call in a trace of its own, with `number` output tokens.
fn call(number: u8, more: &[(&str, &str)]) -> Span {
    let output = number.to_string();
    let attributes = [
        ("gen_ai.operation.name", "chat"),
        ("gen_ai.request.model", "gpt-4o"),
        ("gen_ai.usage.input_tokens", "100"),
        ("gen_ai.usage.output_tokens", &output),
    ];
    let attribute = |(key, text): &(&str, &str)| KeyValue {
        key: (*key).to_owned(),
        value: Some(AnyValue { value: Some(any_value::Value::StringValue((*text).to_owned())) }),
        ..KeyValue::default()
    };
    Span {
        trace_id: vec![number; 16],
        span_id: vec![number; 8],
        name: "chat gpt-4o".to_owned(),
        start_time_unix_nano: NOON,
        end_time_unix_nano: NOON + 1_000_000,
        attributes: attributes.iter().chain(more).map(attribute).collect(),
        ..Span::default()
    }
}

fn export(spans: impl IntoIterator<Item = Span>) -> Vec<u8> {
    let scope_spans = vec![ScopeSpans { spans: Vec::from_iter(spans), ..ScopeSpans::default() }];
    let resource_spans = vec![ResourceSpans { scope_spans, ..ResourceSpans::default() }];
    ExportTraceServiceRequest { resource_spans }.encode_to_vec()
}

fn one_call(number: u8) -> Vec<u8> {
    export([call(number, &[])])
}

fn json_export(spans: &[Value]) -> String {
    json!({ "resourceSpans": [{ "scopeSpans": [{ "spans": spans }] }] }).to_string()
}

fn json_call(number: u8) -> Value {
    json!({
        "traceId": format!("{number:032x}"), "spanId": format!("{number:016x}"), "name": "chat",
        "startTimeUnixNano": NOON.to_string(), "endTimeUnixNano": NOON + 1_000_000,
        "attributes": [
            { "key": "gen_ai.operation.name", "value": { "stringValue": "chat" } },
            { "key": "gen_ai.usage.output_tokens", "value": { "intValue": number.to_string() } },
        ],
    })
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn frame(is_compressed: bool, message: &[u8]) -> Vec<u8> {
    [&[u8::from(is_compressed)][..], &(message.len() as u32).to_be_bytes(), message].concat()
}

fn calls_and_output(me: &User) -> Value {
    let total = me.json(&["token", "--period", "all"])["total"].take();
    json!([total["model_calls"], total["usage"]["output_tokens"]])
}

#[test]
fn every_encoding_is_stored_and_answered_in_kind() {
    let me = User::new();
    let server = me.serve(&[]);
    let json = |number| json_export(&[json_call(number)]).into_bytes();
    let requests = [
        ("/v1/traces", &[PROTOBUF][..], one_call(1), &b""[..]),
        ("/v1/traces", &[PROTOBUF, GZIP], gzip(&one_call(2)), b""),
        ("/v1/traces", &[JSON], json(4), b"{}"),
        ("/v1/traces", &[JSON, GZIP], gzip(&json(8)), b"{}"),
        ("/api/public/otel/v1/traces", &[PROTOBUF], one_call(16), b""),
        (TRACE_SERVICE, &[GRPC], frame(false, &one_call(32)), &[0; 5]),
        (
            TRACE_SERVICE,
            &[GRPC, ("grpc-encoding", "gzip")],
            frame(true, &gzip(&one_call(64))),
            &[0; 5],
        ),
    ];
    // The second round is a resend.
    for (path, headers, body, answer) in requests.iter().chain(&requests) {
        let reply = server.post(path, headers, body.clone());
        assert_eq!((reply.status, &reply.body[..]), (200, *answer), "{headers:?}");
        assert_eq!(reply.headers["content-type"], headers[0].1);
        assert_eq!(
            reply.headers.get("grpc-status").is_some_and(|it| it == "0"),
            headers[0] == GRPC
        );
    }
    // Killed with no chance to catch up: what it has acknowledged is stored.
    drop(server);
    assert_eq!(calls_and_output(&me), json!([7, 127]));
}

#[test]
fn log_events_are_stored_and_metrics_are_not() {
    let me = User::new();
    let server = me.serve(&[]);
    let text = |key, value| json!({ "key": key, "value": { "stringValue": value } });
    let record = json!({
        "timeUnixNano": NOON,
        "eventName": "gen_ai.client.inference.operation.details",
        "attributes": [
            text("gen_ai.operation.name", "chat"),
            text("gen_ai.conversation.id", "from-a-log"),
            text("gen_ai.usage.output_tokens", "9"),
        ],
    });
    let logs = json!({ "resourceLogs": [{ "scopeLogs": [{ "logRecords": [record] }] }] });
    let usage =
        json!({ "name": "gen_ai.client.token.usage", "sum": { "dataPoints": [{ "asInt": "7" }] } });
    let metrics = json!({ "resourceMetrics": [{ "scopeMetrics": [{ "metrics": [usage] }] }] });
    assert_eq!(server.post("/v1/logs", &[JSON], logs.to_string()).status, 200);
    assert_eq!(server.post("/v1/metrics", &[JSON], metrics.to_string()).status, 200);
    assert_eq!(column(&me.json(&["sessions"]), "id"), json!(["from-a-log"]));
    assert_eq!(calls_and_output(&me), json!([1, 9]));
}

#[test]
fn a_bad_record_costs_only_itself() {
    let me = User::new();
    let server = me.serve(&[]);
    let nameless = Span { trace_id: Vec::new(), span_id: Vec::new(), ..call(2, &[]) };
    let reply = server.post("/v1/traces", &[PROTOBUF], export([nameless, call(1, &[])]));
    let partial = ExportTraceServiceResponse::decode(reply.body).unwrap().partial_success.unwrap();
    assert_eq!((reply.status, partial.rejected_spans), (200, 1));

    let reply = server.post("/v1/traces", &[JSON], json_export(&[json!({}), json_call(4)]));
    assert_eq!(reply.json()["partialSuccess"]["rejectedSpans"], "1");
    assert_eq!(calls_and_output(&me), json!([2, 5]));
    assert!(server.stop().contains("rejected a record"));
}

#[test]
fn a_wrong_path_or_method_is_told_where_to_look() {
    let me = User::new();
    let server = me.serve(&[]);
    let bearer = server.bearer();
    for (path, status, hint) in
        [("/api/v1/nothing", 404, "openapi.json"), ("/api/v1/erasures", 405, "takes no GET")]
    {
        let reply = server.get(path, &[("authorization", bearer.as_str())]);
        assert!(reply.status == status && reply.says(hint), "{path}: {reply:?}");
    }
}

#[test]
fn a_request_that_cannot_be_read_is_refused_for_good_with_its_cause() {
    let me = User::new();
    let server = me.serve(&[]);
    let bomb = zstd::encode_all(std::io::repeat(0).take(65 << 20), 1).unwrap();
    for (path, headers, body, status, cause) in [
        ("/v1/traces", &[JSON][..], b"{\"resourceSpans\": [".to_vec(), 400, "JSON"),
        ("/v1/traces", &[PROTOBUF], b"\x0a\x7fshort".to_vec(), 400, "rotobuf"),
        ("/v1/traces", &[PROTOBUF, GZIP], gzip(&one_call(1))[..20].to_vec(), 400, "gzip"),
        ("/v1/traces", &[PROTOBUF, ("content-encoding", "zstd")], bomb, 413, ""),
        ("/v1/traces", &[PROTOBUF, ("content-encoding", "snappy")], one_call(1), 415, "snappy"),
        ("/v1/traces", &[("content-type", "text/plain")], one_call(1), 415, "Content-Type"),
        ("/v1/traces/v1/traces", &[PROTOBUF], one_call(1), 404, "/v1/logs"),
        ("/", &[PROTOBUF], one_call(1), 404, "/v1/traces"),
    ] {
        let reply = server.post(path, headers, body);
        assert!(reply.status == status && reply.says(cause), "{path} {headers:?}: {reply:?}");
    }
    assert_eq!(server.post(TRACE_SERVICE, &[GRPC], one_call(1)).headers["grpc-status"], "3");
    assert_eq!(me.json(&["sessions"]), json!([]));
    assert!(server.stop().contains("nothing is served at POST /v1/traces/v1/traces"));
}

#[test]
fn a_span_beyond_the_usual_limit_of_grpc_does_not_lose_its_batch() {
    let me = User::new();
    let server = me.serve(&[]);
    let large = call(1, &[("db.statement", &" ".repeat(11 << 20))]);
    let reply = server.post(TRACE_SERVICE, &[GRPC], frame(false, &export([large, call(2, &[])])));
    assert_eq!(reply.headers["grpc-status"], "0");
    assert_eq!(calls_and_output(&me), json!([2, 3]));
}

#[test]
fn senders_are_told_to_retry_while_the_store_fails() {
    let me = User::new();
    let server = me.serve(&[]);
    let store = Connection::open(me.sandbox.wakeline_home().join("wakeline.db")).unwrap();
    let refuse = "CREATE TRIGGER full BEFORE INSERT ON observations BEGIN SELECT RAISE(FAIL, 'no room'); END";
    store.execute_batch(refuse).unwrap();
    let messages = r#"[{"role":"user","parts":[{"type":"text","content":"Is anyone there?"}]}]"#;
    let body = export([call(1, &[("gen_ai.input.messages", messages)])]);

    let reply = server.post("/v1/traces", &[PROTOBUF], body.clone());
    assert!(reply.status == 503 && reply.headers["retry-after"] == "1" && reply.says("no room"));
    assert_eq!(
        server.post(TRACE_SERVICE, &[GRPC], frame(false, &body)).headers["grpc-status"],
        "14"
    );
    store.execute_batch("DROP TRIGGER full").unwrap();

    assert_eq!(server.post("/v1/traces", &[PROTOBUF], body).status, 200);
    assert!(me.text(&["show", "last", "--step", "1"]).contains("Is anyone there?"));
}

#[test]
fn a_request_that_is_under_way_is_stored_before_the_exit() {
    for signal in [Signal::INT, Signal::TERM] {
        let me = User::new();
        let server = me.serve(&[]);
        let (address, body) = (server.url.trim_start_matches("http://"), one_call(1));
        let mut sender = TcpStream::connect(address).unwrap();
        let head = format!(
            "POST /v1/traces HTTP/1.1\r\nHost: {address}\r\nContent-Type: {}\r\n\
             Expect: 100-continue\r\nContent-Length: {}\r\n\r\n",
            PROTOBUF.1,
            body.len()
        );
        sender.write_all(head.as_bytes()).unwrap();
        sender.read_exact(&mut [0; b"HTTP/1.1 100 Continue\r\n\r\n".len()]).unwrap();

        server.process.signal(signal);
        while TcpStream::connect(address).is_ok() {
            thread::sleep(std::time::Duration::from_millis(10));
        }
        sender.write_all(&body).unwrap();
        assert!(std::io::read_to_string(sender).unwrap().starts_with("HTTP/1.1 200"));
        let (code, said) = server.process.finish();
        assert!(code == Some(0) && said.contains("1 model call"), "{said}");
        assert_eq!(calls_and_output(&me), json!([1, 1]));
    }
}

#[test]
fn the_api_needs_a_token_that_outlasts_the_server() {
    let me = User::new();
    let token = me.serve(&[]).token;
    let server = me.serve(&[]);
    assert_eq!(server.get("/healthz", &[]).status, 200);
    for (shown, status) in [("", 401), ("guess", 401), (&token, 404)] {
        let bearer = format!("Bearer {shown}");
        assert_eq!(server.get("/api/v1/nothing", &[("authorization", &bearer)]).status, status);
    }
    assert_eq!(server.get("/api/v1/events", &[]).status, 401);

    drop(server);
    fs::write(me.sandbox.wakeline_home().join("server.token"), "my-own\r\n").unwrap();
    assert_eq!(me.serve(&[]).token, "my-own");
}

#[test]
fn web_pages_and_other_machines_cannot_send_unasked() {
    let me = User::new();
    let server = me.serve(&["--allow-host", "tunnel.test"]);
    let bearer = format!("Bearer {}", server.token);
    let send = |number, headers: &[(&str, &str)]| {
        server.post("/v1/traces", &[&[PROTOBUF], headers].concat(), one_call(number)).status
    };
    assert_eq!(send(1, &[("origin", "https://elsewhere.test")]), 403);
    assert_eq!(send(2, &[("host", "rebound.test")]), 403);
    assert_eq!(send(4, &[("x-forwarded-for", "192.0.2.7")]), 401);
    assert_eq!(send(8, &[("host", "tunnel.test")]), 401);
    assert_eq!(send(16, &[("host", "tunnel.test"), ("authorization", &bearer)]), 200);
    assert_eq!(send(32, &[("origin", &server.url)]), 200);
    assert_eq!(calls_and_output(&me), json!([2, 48]));
}

#[test]
fn agent_names_that_hold_an_id_get_one_warning() {
    let me = User::new();
    let server = me.serve(&[]);
    for number in 1..=5 {
        let name = format!("support-9f3a1c0{number}");
        let agent = [("gen_ai.agent.name", &*name)];
        server.post("/v1/traces", &[PROTOBUF], export([call(number, &agent)]));
    }
    assert_eq!(server.stop().matches("`support-*` look generated").count(), 1);
    assert!(me.text(&["sessions"]).contains("`support-*` look generated"));
}

#[test]
fn a_taken_address_is_named() {
    let me = User::new();
    let taken = me.upstream.url.trim_start_matches("http://");
    let (_, said) = me.failure(&["serve", "--listen", taken, "--no-otlp-ports"]);
    assert!(said.contains(&format!("cannot listen on {taken}")), "{said}");
}

/// Runs a shell that tells its OTLP endpoint, and ends once it is sent a line.
fn run_with(me: &User, variables: &[(&str, &str)]) -> (Process, String) {
    let agent = r#"echo "$$ $OTEL_EXPORTER_OTLP_ENDPOINT"; read -r _"#;
    let mut command = me.command(&["run", "--", "sh", "-c", agent]);
    command.envs(variables.iter().copied());
    let mut run = Process::start(command);
    let told = run.read_line();
    (run, told)
}

#[test]
fn a_run_takes_its_childs_telemetry_into_its_session() {
    let me = User::new();
    let (mut run, told) = run_with(&me, &[]);
    let (pid, endpoint) = told.split_once(' ').unwrap();
    for number in [1, 2] {
        let url = format!("{endpoint}/v1/traces");
        assert_eq!(request(Method::POST, &url, &[PROTOBUF], one_call(number)).status, 200);
    }
    run.send("");
    let (_, said) = run.finish();
    assert!(said.contains("2 model calls") && !said.contains("no model call"), "{said}");
    let sessions = me.json(&["sessions"]);
    assert_eq!(column(&sessions, "status"), json!(["succeeded"]));
    assert_eq!(sessions[0]["pid"].to_string(), pid);
}

#[test]
fn a_run_leaves_the_users_own_exporter_alone() {
    let me = User::new();
    let endpoint = |variables| run_with(&me, variables).1.split_once(' ').unwrap().1.to_owned();
    assert_eq!(
        endpoint(&[("OTEL_EXPORTER_OTLP_ENDPOINT", "http://mine.test")]),
        "http://mine.test"
    );
    assert_eq!(endpoint(&[("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "http://mine.test")]), "");
    fs::write(me.sandbox.workspace().join(".env"), "OTEL_EXPORTER_OTLP_ENDPOINT=x\n").unwrap();
    assert_eq!(endpoint(&[]), "");
}

#[test]
#[cfg(not(feature = "dashboard"))]
fn a_build_without_the_dashboard_says_so() {
    assert!(User::new().failure(&["open"]).1.contains("this build has no dashboard"));
}
