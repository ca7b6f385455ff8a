//! Exporters behind a load balancer. Each request is sent, to one server after another, until one
//! acknowledges it; and some once more, as if that answer had been lost.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use hyper::Request;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::serve::Machine;
use crate::lab::{try_send, wait_until};

const SENDERS: usize = 4;
const SESSIONS: u64 = 16;
const SPANS_A_REQUEST: u64 = 10;
const RESENT_EVERY: u64 = 5;
const PAUSE: Duration = Duration::from_millis(50);

pub(super) struct Load {
    counts: Arc<Counts>,
    senders: Vec<JoinHandle<()>>,
}

#[derive(Default)]
struct Counts {
    begun: AtomicU64,
    acknowledged: AtomicU64,
    failed_tries: AtomicU64,
    is_over: AtomicBool,
}

/// Each session's calls and input tokens. No two spans have the same number of tokens, so one that
/// is lost cannot hide behind one that is counted twice.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Books(BTreeMap<String, (u64, u64)>);

impl Load {
    pub(super) fn start(servers: [String; 2]) -> Self {
        let counts = Arc::<Counts>::default();
        let sender = |_| {
            let (counts, servers) = (Arc::clone(&counts), servers.clone());
            thread::spawn(move || counts.send_to(&servers))
        };
        Self { senders: (0..SENDERS).map(sender).collect(), counts }
    }

    /// Returns once this many more requests are acknowledged.
    pub(super) fn go_on_for(&self, requests: u64) {
        let acknowledged = || self.counts.acknowledged.load(Ordering::Relaxed);
        let goal = acknowledged() + requests;
        wait_until("more requests are acknowledged", || acknowledged() >= goal);
    }

    /// Returns all that was acknowledged.
    pub(super) fn finish(self) -> Books {
        self.counts.is_over.store(true, Ordering::Relaxed);
        self.senders.into_iter().for_each(|sender| sender.join().unwrap());
        let requests = self.counts.acknowledged.load(Ordering::Relaxed);
        let (spans, failed) = (requests * SPANS_A_REQUEST, &self.counts.failed_tries);
        println!("{spans} spans were acknowledged, and {failed:?} tries failed");
        let mut books = Books::default();
        for span in 1..=spans {
            let (calls, tokens) = books.0.entry(session_of(span)).or_default();
            (*calls, *tokens) = (*calls + 1, *tokens + span);
        }
        books
    }
}

impl Counts {
    fn send_to(&self, servers: &[String]) {
        while !self.is_over.load(Ordering::Relaxed) {
            let number = self.begun.fetch_add(1, Ordering::Relaxed);
            let (body, mut turns) = (export(number), servers.iter().cycle().skip(number as usize));
            for _ in 0..1 + u64::from(number.is_multiple_of(RESENT_EVERY)) {
                turns.find(|server| self.is_taken_by(server, &body));
            }
            self.acknowledged.fetch_add(1, Ordering::Relaxed);
        }
    }

    fn is_taken_by(&self, server: &str, body: &str) -> bool {
        thread::sleep(PAUSE);
        let request = Request::post(format!("{server}/v1/traces"));
        let answer = try_send(request.header("content-type", "application/json"), body.to_owned());
        let is_taken = answer.is_ok_and(|(status, _)| status.is_success());
        self.failed_tries.fetch_add((!is_taken).into(), Ordering::Relaxed);
        is_taken
    }
}

impl Books {
    pub(super) fn read_on(machine: &Machine) -> Self {
        let entry = |session: &Value| {
            let figures = [&session["model_calls"], &session["usage"]["input_tokens"]];
            let [calls, tokens] = figures.map(|figure| figure.as_u64().unwrap());
            (session["id"].as_str().unwrap().to_owned(), (calls, tokens))
        };
        let sessions = machine.json(&["sessions", "--limit", "0"]);
        Self(sessions.as_array().unwrap().iter().map(entry).collect())
    }
}

fn session_of(span: u64) -> String {
    format!("session-{}", span % SESSIONS)
}

fn export(request: u64) -> String {
    let spans =
        Vec::from_iter((1..=SPANS_A_REQUEST).map(|it| span(request * SPANS_A_REQUEST + it)));
    json!({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}).to_string()
}

fn span(number: u64) -> Value {
    let text = |key, value: &str| json!({"key": key, "value": {"stringValue": value}});
    let now = Timestamp::now().as_nanosecond();
    json!({
        "traceId": format!("{number:032x}"), "spanId": format!("{number:016x}"), "name": "chat",
        "startTimeUnixNano": (now - 1_000_000).to_string(), "endTimeUnixNano": now.to_string(),
        "attributes": [
            text("gen_ai.operation.name", "chat"),
            text("gen_ai.request.model", "gpt-4o"),
            text("gen_ai.conversation.id", &session_of(number)),
            {"key": "gen_ai.usage.input_tokens", "value": {"intValue": number}},
        ],
    })
}
