use serde_json::{Value, json};

use super::{at, jsonl};
use crate::support::{User, column};

const MODEL: &str = "claude-sonnet-4-5";

fn line(second: u32, kind: &str, message: Value) -> Value {
    json!({
        "type": kind, "sessionId": "s", "uuid": format!("line-{second}"), "timestamp": at(second),
        "cwd": "/shop", "gitBranch": "main", "message": message,
    })
}

pub(crate) fn prompt(second: u32, content: impl Into<Value>) -> Value {
    line(second, "user", json!({"role": "user", "content": content.into()}))
}

/// One block of a reply to 10 fresh tokens and 90 cached ones.
pub(crate) fn block(second: u32, id: &str, block: Value, output_tokens: u64) -> Value {
    let usage =
        json!({"input_tokens": 10, "cache_read_input_tokens": 90, "output_tokens": output_tokens});
    let message = json!({
        "id": format!("msg_{id}"), "type": "message", "role": "assistant", "model": MODEL,
        "content": [block], "usage": usage,
    });
    let mut line = line(second, "assistant", message);
    line["requestId"] = format!("req_{id}").into();
    line
}

pub(crate) fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

fn tool(name: &str, input: Value) -> Value {
    json!({"type": "tool_use", "id": "toolu_1", "name": name, "input": input})
}

fn result(second: u32, content: &str, is_error: bool) -> Value {
    let block = json!({"type": "tool_result", "tool_use_id": "toolu_1", "content": content, "is_error": is_error});
    prompt(second, json!([block]))
}

/// Two calls, of 200 input tokens and 12 of output, around a tool that fails.
pub(crate) fn conversation() -> Vec<Value> {
    vec![
        prompt(1, "Fix the 日期 test"),
        block(2, "a", tool("Bash", json!({"command": "pytest"})), 5),
        result(4, "1 failed", true),
        block(6, "b", text("It is the fixture."), 7),
    ]
}

fn with(mut lines: Vec<Value>, fields: &Value) -> Vec<Value> {
    for line in &mut lines {
        line.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    }
    lines
}

#[test]
fn a_log_is_a_session_with_its_tools_and_each_calls_context() {
    let me = User::who_imported(&conversation());

    let model = format!("model {MODEL}");
    assert_eq!(me.outline("s"), [&model, "  tool Bash: error", &model]);
    let session = &me.json(&["sessions"])[0];
    let fields = ["agent", "title", "folder", "branch"].map(|field| &session[field]);
    assert_eq!(fields, ["claude-code", "Fix the 日期 test", "/shop", "main"]);
    assert_eq!(me.counts(), json!([2, 200, 12]));
    let last = me.text(&["show", "s", "--step", "3"]);
    assert!(
        ["日期", "pytest", "1 failed", "the fixture"].iter().all(|it| last.contains(it)),
        "{last}"
    );
}

#[test]
fn the_lines_of_one_reply_are_one_call_with_the_last_usage_and_every_block() {
    let me = User::who_imported(&[
        prompt(1, "Go"),
        block(2, "a", json!({"type": "thinking", "thinking": "First look."}), 9),
        block(3, "a", text("Looking."), 9),
        block(4, "a", tool("Read", json!({"file_path": "a.txt"})), 159),
    ]);

    assert_eq!(me.counts(), json!([1, 100, 159]));
    let call = me.text(&["show", "s", "--step", "1"]);
    assert!(["First look.", "Looking.", "a.txt"].iter().all(|it| call.contains(it)), "{call}");
}

#[test]
fn history_that_a_fork_copied_counts_once_and_links_the_sessions() {
    let me = User::new();
    let fork =
        [conversation(), vec![prompt(60, "And now?"), block(61, "c", text("Done."), 30)]].concat();
    me.save("s.jsonl", jsonl(&conversation()));
    me.import();
    me.save("fork.jsonl", jsonl(&with(fork, &json!({"sessionId": "fork"}))));
    me.import();

    assert_eq!(me.counts(), json!([3, 300, 42]));
    let sessions = me.json(&["sessions"]);
    let columns = ["id", "model_calls", "forked_from"].map(|field| column(&sessions, field));
    assert_eq!(columns, [json!(["fork", "s"]), json!([1, 2]), json!(["s", null])]);
}

#[test]
fn a_sub_agents_file_goes_under_the_tool_that_started_it() {
    let me = User::new();
    let delegation = tool("Agent", json!({"prompt": "Count the lines"}));
    let main = [prompt(1, "Go"), block(2, "a", delegation, 5), result(9, "One.", false)];
    let own = vec![prompt(3, "Count the lines"), block(5, "b", text("One."), 7)];
    me.save("shop/s.jsonl", jsonl(&main));
    let marks = json!({"agentId": "a4ca7529859c158c2", "isSidechain": true});
    me.save("shop/s/subagents/agent-a4ca7529859c158c2.jsonl", jsonl(&with(own, &marks)));
    me.import();

    let (outer, inner) = (format!("model {MODEL}"), format!("      model {MODEL}"));
    assert_eq!(me.outline("s"), [&outer, "  tool Agent", "    agent Agent", &inner]);
    assert_eq!(me.counts(), json!([2, 200, 12]));
}

#[test]
fn a_logged_api_error_is_a_failed_call() {
    let failure = block(2, "a", text("Prompt is too long"), 0);
    let marks =
        json!({"isApiErrorMessage": true, "apiErrorStatus": 400, "error": "invalid_request"});
    let me = User::who_imported(&[vec![prompt(1, "Go")], with(vec![failure], &marks)].concat());

    assert_eq!(column(&me.json(&["interruption", "list"]), "type"), json!(["context_overflow"]));
    assert_eq!(me.counts(), json!([1, null, null]));
}
