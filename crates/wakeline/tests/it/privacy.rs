//! What reaches the disk.

use std::os::unix::fs::PermissionsExt;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::support::chat::{answer, assistant, call, tool_call, tool_result, user};
use crate::support::{Answer, Call, User, column};

/// Holds the words `prompt-text`, `argument-text`, `result-text` and `answer-text`.
fn record_conversation(me: &User, agent: &str) -> Value {
    let proxy = me.proxy_with(&["--upstream", &me.upstream.url, "--agent", agent]);
    let history =
        [user("prompt-text"), tool_call("a", "argument-text"), tool_result("a", "result-text")];
    proxy.exchange(call(&history[..1]), answer(history[1].clone()));
    proxy.exchange(
        call(&history),
        Answer::json(400, json!({"error": {"message": "bad: prompt-text"}})),
    );
    proxy.exchange(call(&history), answer(assistant("answer-text")));
    proxy.stop();
    me.json(&["show", "last"])
}

fn kept_words(me: &User) -> Vec<&'static str> {
    let stored = me.all_stored();
    let words = ["prompt", "argument", "result", "answer"].into_iter();
    words.filter(|word| stored.contains(&format!("{word}-text"))).collect()
}

#[test]
fn the_payload_policy_decides_what_is_kept_and_the_tree_stays_whole() {
    let cases: [(&str, &[&str]); 6] = [
        ("", &["prompt", "argument", "result", "answer"]),
        ("content = 'metadata'", &[]),
        ("tools = 'metadata'", &["prompt", "answer"]),
        ("messages = 'metadata'", &["argument", "result"]),
        ("agents.bot.content = 'metadata'", &[]),
        ("agents.other.content = 'metadata'", &["prompt", "argument", "result", "answer"]),
    ];
    for (settings, kept) in cases {
        let me = User::with_settings(settings);
        let trace = record_conversation(&me, "bot");
        assert_eq!(kept_words(&me), kept, "{settings}");
        assert_eq!(
            column(&trace["steps"], "status"),
            json!(["ok", "ok", "error", "ok"]),
            "{settings}"
        );
        assert_eq!(trace["session"]["usage"]["input_tokens"], 2000);
        assert_eq!(me.text(&["show", "last", "--step", "4"]).contains("not kept"), kept.len() < 4);
    }
}

#[test]
fn an_image_is_stored_once_and_apart_and_the_request_comes_back_whole() {
    let me = User::new();
    let proxy = me.proxy();
    let image = BASE64_STANDARD.encode([&b"\x89PNG\r\n\x1a\n"[..], &b"pixels".repeat(40)].concat());
    let picture = json!({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": image}});
    let marked =
        json!({"type": "text", "text": "what is it?", "cache_control": {"type": "ephemeral"}});
    let request = json!({
        "model": "claude-haiku-4-5",
        "system": [{"type": "text", "text": "be brief"}, marked],
        "tools": [{"name": "zoom", "input_schema": {}}],
        "messages": [{"role": "user", "content": [picture, marked]}, {"role": "user", "content": [picture]}],
    });
    let thinking = json!({"type": "thinking", "thinking": "hm", "signature": "c2ln"});
    let response = json!({"type": "message", "content": [thinking], "novel_field": 1});
    proxy.exchange(Call::new("/v1/messages", &request), Answer::json(200, &response));
    proxy.stop();

    let step = me.json(&["show", "last", "--step", "1"])["steps"][0].take();
    assert_eq!((&step["raw_request"], &step["raw_response"]), (&request, &response));
    assert_eq!(column(&step["request"]["system"], "text"), json!(["be brief", "what is it?"]));
    let stored = me.records();
    assert_eq!((stored.matches(&"pixels".repeat(40)).count(), stored.contains(&image)), (1, false));
}

#[test]
fn the_home_and_its_files_are_the_owners_alone() {
    let me = User::new();
    let _proxy = me.proxy();
    me.text(&["run", "true"]);
    let home = me.sandbox.wakeline_home();
    let entries = std::fs::read_dir(&home).unwrap().map(|entry| entry.unwrap().path());
    for path in entries.chain([home.clone()]) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{}", path.display());
    }
}
