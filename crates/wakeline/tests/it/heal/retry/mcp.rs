use serde_json::{Value, json};

use super::impatient;
use crate::heal::raw::{Script, actions, helped, post, reply};
use crate::support::{Process, User, column, wait_until};

const LIST: &str = r#"{"id":0,"method":"tools/list"}"#;

fn tools() -> String {
    let tools = json!([{"name": "read", "annotations": {"readOnlyHint": true}}, {"name": "pay"}]);
    json!({"id": 0, "result": {"tools": tools}}).to_string()
}

fn call(id: u32, tool: &str) -> String {
    json!({"id": id, "method": "tools/call", "params": {"name": tool}}).to_string()
}

fn answer(id: u32, text: &str) -> String {
    let result = json!({"content": [{"type": "text", "text": text}], "isError": text != "done"});
    json!({"id": id, "result": result}).to_string()
}

/// Its server lists its tools, answers each line with the next of `replies`, and then does `last`.
fn wrap(me: &User, replies: &[String], last: &str) -> Process {
    let replies = [&[tools()], replies].concat();
    let turns = replies.iter().map(|reply| format!("read -r _; printf '%s\\n' '{reply}'; "));
    let server = turns.collect::<String>() + last;
    let mut wrap =
        Process::start(me.command(&["mcp", "wrap", "--heal", "--", "sh", "-c", &server]));
    wrap.send(LIST);
    assert_eq!(wrap.read_line(), tools());
    wrap
}

fn tool_statuses(me: &User) -> Value {
    column(&me.steps().into_iter().filter(|step| step["kind"] == "tool").collect(), "status")
}

#[test]
fn only_a_passing_error_of_a_harmless_or_named_tool_is_tried_again() {
    let me = impatient("tools = [{ name = 'save', errors = ['locked'] }]");
    let turns = [
        ("read", vec!["timed out", "HTTP 503", "done"]),
        ("read", vec!["no such file"]),
        ("pay", vec!["timed out"]),
        ("save", vec!["Locked", "done"]),
    ];
    let replies =
        turns.iter().zip(1..).flat_map(|(it, id)| it.1.iter().map(move |it| answer(id, it)));
    let mut wrap = wrap(&me, &Vec::from_iter(replies), "cat >/dev/null");

    for ((tool, texts), id) in turns.iter().zip(1..) {
        wrap.send(&call(id, tool));
        assert_eq!(wrap.read_line(), answer(id, texts.last().unwrap()));
    }
    assert_eq!(wrap.hang_up().0, Some(0));
    assert_eq!(helped(&me), json!([false, true, true]));
    assert_eq!(tool_statuses(&me), json!(["ok", "error", "error", "ok"]));
}

#[test]
fn the_client_gets_the_error_that_was_held_back_if_the_server_ends() {
    let me = impatient("tools = [{ name = 'read', first_wait = '1h', retries = 1 }]");
    let mut wrap = wrap(&me, &[answer(1, "timed out")], "exit");
    wrap.send(&call(1, "read"));
    assert_eq!(wrap.read_line(), answer(1, "timed out"));
    wrap.finish();
    assert_eq!(actions(&me)[0]["output"], "Not tried again, as the server has ended");
}

#[test]
fn a_cancelled_call_is_not_sent_again() {
    let me = impatient("tools = [{ name = 'read', first_wait = '1h', retries = 1 }]");
    let mut wrap = wrap(&me, &[answer(1, "timed out")], "cat >/dev/null");
    wrap.send(&call(1, "read"));
    wait_until(|| me.json(&["sessions"]) != json!([]) && !actions(&me).is_empty());
    wrap.send(r#"{"method":"notifications/cancelled","params":{"requestId":1}}"#);
    wrap.hang_up();
    assert_eq!(actions(&me)[0]["output"], "Called off, as the call was cancelled");
}

#[test]
fn over_http_a_failed_exchange_is_tried_again_too() {
    let me = impatient("");
    let event = format!("data: {}\n\n", answer(1, "timed out"));
    let stream = reply(200, "content-type: text/event-stream\r\n", event);
    let [listed, done] = [tools(), answer(1, "done")].map(|body| reply(200, "", body));
    let busy = reply(503, "", "busy");
    let server = Script::start(&[&listed, &busy, "", &stream, &done, &busy]);
    let proxy = me.listener(&["mcp", "proxy"], &["--upstream", &server.url, "--heal"]);
    let post = |body: &str| post(&proxy.url, "/", "", body);

    assert_eq!(post(LIST), (200, tools()));
    assert_eq!(post(&call(1, "read")), (200, answer(1, "done")));
    assert_eq!(post(&call(2, "pay")), (503, "busy".to_owned()));
    assert_eq!(server.heard().len(), 6);
    proxy.stop();
    assert_eq!(helped(&me), json!([false, false, true]));
    assert_eq!(tool_statuses(&me), json!(["ok", "error"]));
}
