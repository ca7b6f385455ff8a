//! `export --format openai` and `--format atif`.

mod atif;
mod corpus;
mod openai;
mod rules;
mod selection;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::support::{Answer, Call, User};

impl User {
    /// Each line of the export, and what was said beside it.
    fn data_set(&self, format: &str, arguments: &[&str]) -> (Vec<Value>, String) {
        let output = self.output(&[&["export", "--format", format], arguments].concat());
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{said}");
        let lines = String::from_utf8(output.stdout).unwrap();
        (lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect(), said)
    }

    /// The messages of each example, all of which must be valid.
    pub(crate) fn examples(&self, arguments: &[&str]) -> Vec<Value> {
        let (examples, _) = self.data_set("openai", arguments);
        examples.iter().for_each(rules::assert_kept);
        examples.iter().map(|example| example["messages"].clone()).collect()
    }

    /// A chat row is a session.
    fn import_rows(&self, rows: &[Value]) {
        self.save("rows.jsonl", crate::import::jsonl(rows));
        self.import();
    }
}

fn picture() -> String {
    BASE64_STANDARD.encode([&b"\x89PNG\r\n\x1a\n"[..], &[7; 80]].concat())
}

/// Over Anthropic's API: an overload, reasoning, parallel calls, a failure, an image and a title.
fn record_rich_run(me: &User) {
    let proxy = me.proxy();
    let ask = |messages: &[Value]| {
        let tool = |name| json!({"name": name, "description": "Does it", "input_schema": {"type": "object"}});
        let body = json!({"model": "claude-sonnet-4-5", "system": "Be exact.", "tools": [tool("shell"), tool("look")], "messages": messages});
        Call::new("/v1/messages", body).in_session("rich")
    };
    let answer = |content: &Value| {
        let usage =
            json!({"input_tokens": 100, "cache_read_input_tokens": 50, "output_tokens": 10});
        Answer::json(
            200,
            json!({"type": "message", "model": "claude-sonnet-4-5", "content": content, "stop_reason": "end_turn", "usage": usage}),
        )
    };
    let calls = json!([
        {"type": "thinking", "thinking": "Both at once.", "signature": "c2ln"},
        {"type": "text", "text": "On it."},
        {"type": "tool_use", "id": "t1", "name": "shell", "input": {"command": "make"}},
        {"type": "tool_use", "id": "t2", "name": "look", "input": {}},
    ]);
    let image = json!({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": picture()}});
    let history = [
        json!({"role": "user", "content": "Build it"}),
        json!({"role": "assistant", "content": calls}),
        json!({"role": "user", "content": [
            {"type": "tool_result", "tool_use_id": "t2", "content": [image]},
            {"type": "tool_result", "tool_use_id": "t1", "content": "no rule", "is_error": true},
        ]}),
    ];
    proxy.exchange(ask(&history[..1]), answer(&calls));
    let overload =
        json!({"type": "error", "error": {"type": "overloaded_error", "message": "Busy"}});
    proxy.exchange(ask(&history), Answer::json(529, overload));
    proxy.exchange(ask(&history), answer(&json!([{"type": "text", "text": "It is broken."}])));
    let title =
        json!({"model": "claude-sonnet-4-5", "messages": [{"role": "user", "content": "Name it"}]});
    let title = Call::new("/v1/messages", title).in_session("rich");
    proxy.exchange(title, answer(&json!([{"type": "text", "text": "A build"}])));
    proxy.stop();
}
