//! `serve` is killed under two senders, each of which sends again what was not acknowledged.

use std::collections::HashSet;
use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Instant;

use regex::Regex;
use rustix::process::Signal;
use serde_json::{Value, json};

use super::killer::Killer;
use super::rows::Rows;
use super::store_path;
use crate::import::jsonl;
use crate::support::User;
use crate::support::events::{MONDAY, model_call};
use crate::support::server::Server;

const CALLS_IN_A_BATCH: i64 = 4;
const CALLS_IN_A_SESSION: i64 = 16;

#[test]
fn a_few_kills() {
    survives(3);
}

#[test]
#[ignore = "slow; `cargo xtask test --full` runs it"]
fn fifty_kills() {
    survives(50);
}

fn survives(kills: usize) {
    let (me, mut senders) = (User::new(), Sender::both());
    let mut server = me.serve(&[]);
    let start = Instant::now();
    deliver(&mut senders, &server);
    let mut killer = Killer::new(kills, start.elapsed());
    while killer.wants_more() {
        let requests = senders.each_ref().map(|sender| sender.post(&server));
        killer.await_moment();
        server.process.signal(Signal::KILL);
        server.process.finish();
        let answers = senders.iter_mut().zip(requests).map(|(sender, it)| sender.hear(it));
        killer.count(Vec::from_iter(answers).contains(&false));
        assert_has_all_acknowledged(&me, &senders);
        server = me.serve(&[]);
        deliver(&mut senders, &server);
    }
    server.stop();
    let disturbed = Rows::of(&me);
    send_again_undisturbed(&me, &senders);
    disturbed.assert_same(&Rows::of(&me));
}

fn deliver(senders: &mut [Sender; 2], server: &Server) {
    let requests = senders.each_ref().map(|sender| sender.post(server));
    assert!(senders.iter_mut().zip(requests).all(|(sender, request)| sender.hear(request)));
}

fn assert_has_all_acknowledged(me: &User, senders: &[Sender]) {
    me.text(&["store", "check"]);
    let (sessions, records) = (me.json(&["sessions", "--limit", "0"]), me.records());
    let reply = Regex::new("<[a-z]+ [0-9]+>").unwrap();
    let replies = HashSet::<_>::from_iter(reply.find_iter(&records).map(|it| it.as_str()));
    for &Sender { name, acknowledged, .. } in senders {
        let all = sessions.as_array().unwrap().iter();
        let own = all.filter(|session| session["id"].as_str().unwrap().starts_with(name));
        let calls: i64 = own.map(|session| session["model_calls"].as_i64().unwrap()).sum();
        // The kill may have come between storing a batch and saying so.
        assert!([0, CALLS_IN_A_BATCH].contains(&(calls - acknowledged)), "{name}: {sessions}");
        assert!((0..calls).all(|call| replies.contains(format!("<{name} {call}>").as_str())));
    }
}

/// To a new store under the same secret, so that the digests are the same.
fn send_again_undisturbed(me: &User, senders: &[Sender]) {
    fs::remove_file(store_path(me)).unwrap();
    let server = me.serve(&[]);
    for (mut again, sender) in Sender::both().into_iter().zip(senders) {
        while again.acknowledged < sender.acknowledged {
            assert!(again.hear(again.post(&server)));
        }
    }
    server.stop();
}

struct Sender {
    name: &'static str,
    path: &'static str,
    /// Of a session's name, a call's number and its reply.
    call: fn(&str, i64, &str) -> Value,
    body: fn(&[Value]) -> String,
    /// In calls.
    acknowledged: i64,
}

impl Sender {
    fn both() -> [Self; 2] {
        [
            Self {
                name: "events",
                path: "/api/v1/events",
                call: event,
                body: lines,
                acknowledged: 0,
            },
            Self { name: "spans", path: "/v1/traces", call: span, body: export, acknowledged: 0 },
        ]
    }

    /// The next batch. The answer is not waited for.
    fn post(&self, server: &Server) -> TcpStream {
        let Self { name, path, call, body, acknowledged } = *self;
        let session = format!("{name}-{}", acknowledged / CALLS_IN_A_SESSION);
        let numbers = acknowledged..acknowledged + CALLS_IN_A_BATCH;
        let calls = numbers.map(|number| call(&session, number, &format!("<{name} {number}>")));
        let (host, body) = (server.url.trim_start_matches("http://"), body(&Vec::from_iter(calls)));
        let request = format!(
            "POST {path} HTTP/1.1\r\nhost: {host}\r\nconnection: close\r\n\
             content-type: application/json\r\ncontent-length: {}\r\n\r\n{body}",
            body.len()
        );
        let mut stream = TcpStream::connect(host).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        stream
    }

    /// Returns whether the batch was acknowledged.
    fn hear(&mut self, mut request: TcpStream) -> bool {
        let mut answer = Vec::new();
        // A kill may reset the connection.
        let _ = request.read_to_end(&mut answer);
        let is_acknowledged = answer.starts_with(b"HTTP/1.1 200");
        self.acknowledged += if is_acknowledged { CALLS_IN_A_BATCH } else { 0 };
        is_acknowledged
    }
}

fn event(session: &str, number: i64, reply: &str) -> Value {
    let fields = json!({"session_id": session, "id": format!("call-{number}"), "output": reply});
    model_call((number, 1), fields)
}

fn lines(events: &[Value]) -> String {
    jsonl(events)
}

fn span(session: &str, number: i64, reply: &str) -> Value {
    let output = json!([{"role": "assistant", "parts": [{"type": "text", "content": reply}]}]);
    let output = output.to_string();
    let attributes = [
        ("gen_ai.operation.name", "chat"),
        ("gen_ai.conversation.id", session),
        ("gen_ai.request.model", "gpt-4o"),
        ("gen_ai.output.messages", output.as_str()),
    ];
    let attributes = attributes.map(|(key, it)| json!({"key": key, "value": {"stringValue": it}}));
    let (id, start) = (number + 1, (MONDAY + number) * 1_000_000_000);
    json!({
        "traceId": format!("{id:032x}"), "spanId": format!("{id:016x}"), "name": "chat",
        "startTimeUnixNano": start.to_string(), "endTimeUnixNano": (start + 1_000_000).to_string(),
        "attributes": attributes,
    })
}

fn export(spans: &[Value]) -> String {
    json!({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}).to_string()
}
