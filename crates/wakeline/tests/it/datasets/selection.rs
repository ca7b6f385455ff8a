//! What is left out of a data set, and what is taken out of it.

use serde_json::{Value, json};

use crate::support::chat::{assistant, tool_call, tool_result, user};
use crate::support::events::{event, model_call, with};
use crate::support::{User, column};

fn transcript(id: &str) -> Vec<Value> {
    vec![user("List"), tool_call(id, "ls"), tool_result(id, "a.txt"), assistant("One.")]
}

fn said(at: i64, prompt: &str, reply: &str) -> Value {
    model_call((at, 1), json!({"messages": [user(prompt)], "output": reply}))
}

#[test]
fn copies_and_beginnings_of_a_conversation_are_left_out_in_any_order() {
    let me = User::new();
    me.import_rows(&[
        json!({"id": "start", "messages": transcript("a")[..2]}),
        json!({"id": "whole", "messages": transcript("b")}),
        json!({"id": "copy", "messages": transcript("c")}),
        json!({"id": "other", "messages": [user("List"), assistant("No.")]}),
    ]);
    assert_eq!(me.examples(&[]), [json!(transcript("b")), json!([user("List"), assistant("No.")])]);
    let (documents, said) = me.data_set("atif", &[]);
    assert_eq!(column(&documents.into(), "session_id"), json!(["whole", "other"]));
    assert_eq!(
        said,
        "Wrote 2 sessions.\nLeft out 2 sessions that repeated another, or the start of another.\n"
    );
    assert_eq!(me.examples(&["copy"]), [json!(transcript("c"))]);
}

#[test]
fn a_replay_adds_only_what_it_did_live() {
    let me = User::new();
    me.report("origin", "coder", &[said(0, "In /work", "Seen")]);
    let replay = |name: &str, more: &[Value]| {
        let start = event("session_start", (10, 0), json!({"replay_of": "origin"}));
        let served = with(
            said(10, &format!("In /tmp/{name}"), "Seen"),
            json!({"id": "m", "replayed": true}),
        );
        me.report(name, "coder", &[&[start, served], more].concat());
    };
    replay("again", &[]);
    replay("fork", &[with(said(12, "And now?", "New"), json!({"after": "m"}))]);

    let examples = me.examples(&[]);
    assert_eq!((examples.len(), column(&examples[1], "weight")), (2, json!([null, 0, null, null])));
    assert!(me.data_set("atif", &[]).1.contains("Left out 1 session that only replayed"));
    assert_eq!(me.examples(&["again"]).len(), 1);
}

#[test]
fn the_replay_that_was_served_most_stands_in_for_its_origin() {
    let me = User::new();
    let start = |at| event("session_start", (at, 0), json!({"replay_of": "origin"}));
    me.report("step", "coder", &[start(0), said(0, "Hi", "Other")]);
    me.report(
        "whole",
        "coder",
        &[start(5), with(said(5, "Hi", "Hello"), json!({"replayed": true}))],
    );
    assert_eq!(me.examples(&[]).len(), 2);
}

#[test]
fn sessions_without_content_and_the_demo_are_counted_with_their_reasons() {
    let me = User::with_settings("[agents.shy]\ncontent = 'metadata'");
    me.report("hidden", "shy", &[said(0, "Hi", "Hello")]);
    me.report("bare", "coder", &[model_call((0, 1), json!({}))]);
    let demo = event("session_start", (0, 0), json!({"scripted": true}));
    me.report("demo", "coder", &[demo, said(0, "Hi", "Hello")]);
    for format in ["openai", "atif"] {
        let (lines, said) = me.data_set(format, &[]);
        assert!(lines.is_empty());
        for reason in ["from the demo", "whose content was not kept", "with no model call"] {
            assert!(said.contains(&format!("Left out 1 session {reason}")), "{said}");
        }
        assert_eq!(me.data_set(format, &["demo"]).0.len(), 1);
    }
}

#[test]
fn rules_that_were_added_since_the_recording_apply() {
    let me = User::new();
    let secret = "ACME-1234";
    let mut call = tool_call(secret, secret);
    call["tool_calls"][0]["function"]["name"] = secret.into();
    let messages = [user(secret), call, tool_result(secret, secret), assistant(secret)];
    let tools = json!([{"type": "function", "function": {"name": secret, "description": secret}}]);
    me.import_rows(&[json!({"id": secret, "model": secret, "messages": messages, "tools": tools})]);
    me.text(&["tag", "last", &format!("customer={secret}")]);
    me.sets("[redact]\npatterns = ['ACME-[0-9]+']");
    for format in ["openai", "atif"] {
        let export = me.data_set(format, &[]).0[0].to_string();
        assert!(!export.contains(secret) && export.contains("[redacted:"), "{export}");
    }
}
