//! `replay --step`.

use std::fs::{self, File};
use std::process::{Command, Output};

use http::Response;
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::endpoint::Endpoint;
use crate::support::{Answer, Call, Process, User, chat, column};

const KEY: &str = "dummy-key-of-the-user";
const AGAIN: &str = r#"{"id": "same-every-time", "model": "gpt-4o-mini",
    "choices": [{"message": {"role": "assistant", "content": "Hi \u001b[2J"}, "finish_reason": "stop"}],
    "usage": {"prompt_tokens": 2000, "completion_tokens": 200}}"#;

impl User {
    /// Returns the session's id.
    fn record_call(&self, call: Call, answer: Answer) -> String {
        let proxy = self.proxy();
        proxy.exchange(call, answer);
        proxy.stop();
        self.json(&["sessions"])[0]["id"].as_str().unwrap().to_owned()
    }

    fn record_tool_call(&self) -> String {
        let call = chat::call(&[json!({"role": "system", "content": "Old"}), chat::user("hi")]);
        self.record_call(call, chat::answer(chat::tool_call("call_1", "ls")))
    }

    fn resend(&self, session: &str, flags: &[&str]) -> Command {
        let mut command = self.command(&[&["replay", session, "--step", "1"], flags].concat());
        command.env("OPENAI_API_KEY", KEY);
        command
    }

    /// Also returns the body that the recorded upstream got.
    fn resend_to_upstream(&self, mut command: Command, answer: Answer) -> (Output, Value) {
        std::thread::scope(|scope| {
            let output = scope.spawn(move || command.output().unwrap());
            let body = serde_json::from_str(&self.upstream.answer_next(answer)).unwrap();
            (output.join().unwrap(), body)
        })
    }
}

fn provider() -> Endpoint {
    let endpoint = Endpoint::start();
    endpoint.answer_by(|_| Response::new(AGAIN));
    endpoint
}

fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap()
}

#[test]
fn a_changed_call_goes_to_the_base_url_and_is_a_session_that_costs() {
    let (me, provider) = (User::new(), provider());
    let origin = me.record_tool_call();
    let prompt = me.sandbox.scratch().join("prompt.md");
    fs::write(&prompt, "New").unwrap();
    let flags = ["--model", "gpt-4o-mini", "--system-prompt", prompt.to_str().unwrap(), "--json"];
    let output = me.resend(&origin, &flags).env("OPENAI_BASE_URL", &provider.url).output().unwrap();
    assert!(output.status.success(), "{output:?}");

    let [request] = &provider.requests()[..] else { panic!("not one request") };
    let messages = json!([{"role": "system", "content": "New"}, chat::user("hi")]);
    assert_eq!(request.body, json!({"model": "gpt-4o-mini", "messages": messages}).to_string());
    assert_eq!(request.path, "/chat/completions");
    assert_eq!(request.headers["authorization"], format!("Bearer {KEY}"));

    let resent: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(resent["recorded"]["output"][0]["name"], "shell");
    assert_eq!(resent["new"]["usage"]["input_tokens"], 2000);
    let sessions = me.json(&["sessions"]);
    assert_eq!(column(&sessions, "id"), json!([resent["session_id"], origin]));
    assert_eq!(column(&sessions, "replay_of"), json!([origin, null]));
    assert_eq!(column(&sessions, "cost_usd"), json!([0.00042, 0.0035]));
    assert_eq!(sessions[0]["status"], "succeeded");
    assert!(!me.all_stored().contains(KEY));
}

#[test]
fn both_answers_are_shown_as_text() {
    let me = User::new();
    let origin = me.record_tool_call();
    let (output, _) = me.resend_to_upstream(me.resend(&origin, &[]), Answer::json(200, AGAIN));
    let shown = text(&output.stdout);
    for part in ["Recorded answer\n  [calls shell]", "New answer\n  Hi \\u{1b}[2J\n", "2,000"] {
        assert!(shown.contains(part), "{shown}");
    }
}

#[test]
fn a_request_that_names_its_conversation_stays_out_of_it() {
    let me = User::new();
    let body = json!({"model": "m", "request": {"session_id": "talk", "contents": []}});
    let answer = || Answer::json(200, json!({"response": {"responseId": "0123456789abcdef"}}));
    let origin = me.record_call(Call::new("/v1/models/m:generateContent", &body), answer());
    assert_eq!(origin, "talk");

    let (_, sent) = me.resend_to_upstream(me.resend(&origin, &["--tag", "a=b"]), answer());
    assert_eq!(sent, body);
    assert_eq!(column(&me.json(&["sessions"]), "tags"), json!([{"a": "b"}, {}]));
}

#[test]
fn a_refusal_is_shown_with_what_may_have_caused_it() {
    let me = User::new();
    let secret = format!("My key is sk-ant-api03-{}", "aB3dE6gH9j".repeat(9));
    let origin = me.record_call(chat::call(&[chat::user(&secret)]), chat::hello().1);
    let mut command = me.resend(&origin, &[]);
    command.env_remove("OPENAI_API_KEY").env_remove("CODEX_API_KEY");
    let refusal = Answer::json(401, json!({"error": {"message": "Who are you?"}}));
    let (output, _) = me.resend_to_upstream(command, refusal);

    assert_eq!(output.status.code(), Some(1));
    assert!(text(&output.stdout).contains("New error\n  Who are you?"), "{output:?}");
    for warning in ["sees a placeholder", "without a key; set OPENAI_API_KEY"] {
        assert!(text(&output.stderr).contains(warning), "{output:?}");
    }
    assert_eq!(me.json(&["sessions"])[0]["status"], "failed");
}

#[test]
fn an_interrupted_call_is_recorded() {
    let me = User::new();
    let origin = me.record_tool_call();
    let mut process = Process::start(me.resend(&origin, &[]));
    process.wait_for_notice("Sending step 1");
    process.signal(Signal::TERM);
    assert_eq!(process.finish().0, Some(1));
    assert_eq!(me.json(&["sessions"])[0]["status"], "stopped");
}

#[test]
fn an_imported_url_is_sent_nothing_though_the_import_says_that_the_proxy_saw_it() {
    let (other, me, provider) = (User::new(), User::new(), provider());
    let origin = other.record_tool_call();
    let trap = Endpoint::start();
    let export = other.output(&["export", &origin, "--format", "jsonl"]).stdout;
    let file = other.sandbox.scratch().join("export.jsonl");
    fs::write(&file, text(&export).replace(&other.upstream.url, &trap.url)).unwrap();
    assert!(me.command(&["event"]).stdin(File::open(file).unwrap()).status().unwrap().success());

    let output = me.resend(&origin, &[]).output().unwrap();
    assert!(text(&output.stderr).contains("gets no key; set OPENAI_BASE_URL"), "{output:?}");
    let output = me.resend(&origin, &[]).env("OPENAI_BASE_URL", &provider.url).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!((trap.requests().len(), provider.requests().len()), (0, 1));
    assert_eq!(column(&me.json(&["sessions"]), "model_calls"), json!([1, 1]));
}

#[test]
fn a_step_that_cannot_be_sent_says_why() {
    let me = User::new();
    me.record_tool_call();
    let (_, error) = me.failure(&["replay", "last", "--step", "2"]);
    assert_eq!(error, "error: step 2 is no model call; the nearest is step 1\n");

    me.text(&["event", "model_call", "--session", "told", "--name", "gpt-4o"]);
    let (_, error) = me.failure(&["replay", "told", "--step", "1"]);
    assert!(error.contains("without the provider's own request"), "{error}");

    let me = User::with_settings("content = 'metadata'");
    me.record_tool_call();
    let (_, error) = me.failure(&["replay", "last", "--step", "1"]);
    assert!(error.contains("was not kept; see the payload policy"), "{error}");
}
