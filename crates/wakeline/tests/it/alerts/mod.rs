//! Alerts, from a rule in `wakeline.toml` to a destination on this machine.

mod budgets;
mod causes;
mod destinations;
mod interruptions;
mod retries;
mod secrets;
mod settings;
mod sources;
mod terminal;

use std::fs;

use serde_json::{Value, json};

use crate::support::chat::{assistant, call, user};
use crate::support::endpoint::Endpoint;
use crate::support::server::{JSON, Server};
use crate::support::{Answer, Call, Recorder, User, chat};

const ON_ERRORS: &str = "type = 'llm_error'";

/// A plain webhook named `hook`, and one rule for it.
pub(crate) fn settings(hook: &Endpoint, rule: &str) -> String {
    format!(
        "[alerts.destinations.hook]\nwebhook = '{}/alerts'\n[alerts.rules.main]\nto = 'hook'\n{rule}\n",
        hook.url
    )
}

fn watched(rule: &str) -> (User, Endpoint) {
    let hook = Endpoint::start();
    (User::with_settings(&settings(&hook, rule)), hook)
}

/// The body of each request, as a list.
pub(crate) fn received(hook: &Endpoint) -> Value {
    let bodies = hook.requests().into_iter().map(|request| request.body);
    bodies.map(|body| serde_json::from_str::<Value>(&body).unwrap()).collect()
}

pub(crate) fn wait_for(hook: &Endpoint, count: usize) -> Value {
    hook.wait_until(|it| it.requests().len() >= count);
    received(hook)
}

fn call_to(model: &str, session: &str) -> Call {
    let body = json!({"model": model, "messages": [user(&format!("I am {session}"))]});
    Call::new(chat::PATH, body).in_session(session)
}

fn refusal(message: &str) -> Answer {
    Answer::json(400, json!({"error": {"message": message}}))
}

/// An `llm_error`.
fn fail(recorder: &Recorder<'_>, model: &str, session: &str) {
    recorder.exchange(call_to(model, session), refusal("no such luck"));
}

/// 1,100 tokens, for $0.0035.
fn spend(recorder: &Recorder<'_>, session: &str, words: &str) {
    recorder.exchange(call(&[user(words)]).in_session(session), chat::answer(assistant(words)));
}

fn tell(server: &Server, events: &[Value]) {
    assert_eq!(server.post("/api/v1/events", &[JSON], crate::import::jsonl(events)).status, 200);
}
