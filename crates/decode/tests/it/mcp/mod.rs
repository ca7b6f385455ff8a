//! MCP's messages, over both transports.

mod calls;
mod deferred;
mod http;
mod schemas;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use wakeline_decode::mcp::{Server, Side, Stdio};
use wakeline_decode::{Membership, Setup};
use wakeline_model::{ActivitySummary, Exit, Labels, Phase, Report};

fn setup() -> Setup {
    Setup { id: "relay".into(), membership: Membership::Own, labels: Labels::default() }
}

/// A conversation over stdio, in which each message takes a second.
struct Talk {
    decoder: Stdio,
    now: Timestamp,
    reports: Vec<Report>,
}

impl Talk {
    fn new() -> Self {
        let server = Server { name: None, address: "srv".into(), locator: "srv .".into() };
        let mut decoder = Stdio::new(setup(), server);
        decoder.answered_by(7, false);
        Self { decoder, now: Timestamp::UNIX_EPOCH, reports: Vec::new() }
    }

    fn client(self, message: Value) -> Self {
        self.bytes(Side::Client, format!("{message}\n").as_bytes())
    }

    fn server(self, message: Value) -> Self {
        self.bytes(Side::Server, format!("{message}\n").as_bytes())
    }

    fn bytes(mut self, from: Side, bytes: &[u8]) -> Self {
        self.now += SignedDuration::from_secs(1);
        self.reports.extend(self.decoder.push(from, bytes, self.now));
        self
    }

    fn end_with(mut self, exit: Exit) -> Vec<Report> {
        self.reports.extend(self.decoder.close(exit, self.now));
        steps(self.reports)
    }

    fn end(self) -> Vec<Report> {
        self.end_with(Exit::Code(0))
    }
}

/// Those that tell how a step ended.
fn steps(mut reports: Vec<Report>) -> Vec<Report> {
    reports.retain(|report| report.activity().is_some_and(|it| it.summary.phase == Phase::Whole));
    reports
}

fn summary(step: &Report) -> &ActivitySummary {
    &step.activity().unwrap().summary
}

/// Each step's name and status, and its error or else its text.
fn outline(steps: &[Report]) -> Vec<String> {
    let line = |step: &Report| {
        let ActivitySummary { name, status, error, .. } = summary(step);
        let content = step.activity().unwrap().result.iter().flat_map(|it| &it.content);
        let text = error.clone().unwrap_or_else(|| content.filter_map(|it| it.as_text()).collect());
        format!("{} {status} {text}", name.as_ref().unwrap()).trim_end().to_owned()
    };
    steps.iter().map(line).collect()
}

fn request(id: impl Into<Value>, method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id.into(), "method": method, "params": params})
}

fn call(id: impl Into<Value>, tool: &str) -> Value {
    request(id, "tools/call", json!({"name": tool}))
}

fn result(id: impl Into<Value>, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id.into(), "result": result})
}

fn text(id: impl Into<Value>, text: &str) -> Value {
    result(id, json!({"content": [{"type": "text", "text": text}]}))
}

fn notification(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "method": format!("notifications/{method}"), "params": params})
}
