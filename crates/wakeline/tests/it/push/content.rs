//! How much of a session's text reaches the server.

use serde_json::{Value, json};

use super::{Team, total};
use crate::support::chat::{PICTURE, answer, assistant, call, tool_call, tool_result, user};
use crate::support::events::{event, pick};
use crate::support::{Answer, SHELL_AGENT, User, column};

/// In every text of the story.
const WORD: &str = "xyzzy";

/// A loop, with text in each place where an observation or its content can hold any.
fn story(me: &User) {
    let run =
        me.supervise(&["run", "--check", "true", "--", "sh", "-c", SHELL_AGENT, "xyzzy-argument"]);
    let picture = json!({"type": "image_url", "image_url": {"url": PICTURE}});
    let opening =
        json!({"role": "user", "content": [{"type": "text", "text": "xyzzy wish"}, picture]});
    let mut history = vec![opening];
    for id in ["c1", "c2", "c3", "c4", "c5", "c6", "c7", "c8", "c9"] {
        let reply = tool_call(id, "cat xyzzy-file");
        run.exchange(call(&history).in_session("s"), answer(reply.clone()));
        history.extend([reply, tool_result(id, "Error: xyzzy-file: No such file or directory")]);
    }
    let refusal =
        json!({"error": {"type": "invalid_request_error", "message": "xyzzy is invalid"}});
    run.exchange(call(&history).in_session("s"), Answer::json(400, refusal));
    history.push(user("xyzzy again"));
    run.exchange(call(&history).in_session("s"), answer(assistant("<think>xyzzy</think>xyzzy!")));
    run.stop();
    let failed =
        json!({"name": "lookup", "status": "error", "error": "xyzzy", "arguments": {"q": "xyzzy"}});
    let thought = json!({"text": "xyzzy", "attributes": {"mood": "xyzzy", "depth": 42}});
    let start = json!({"title": "xyzzy title"});
    let events = [("session_start", start), ("tool_call", failed), ("thought", thought)];
    me.report("e", "bot", &events.map(|(kind, fields)| event(kind, (0, 1), fields)));
    me.text(&["note", "s", "xyzzy note"]);
    me.text(&["tag", "s", "team=red"]);
    me.text(&["push"]);
}

/// All of the sessions that is no text.
fn figures(of: &User) -> Value {
    let session = |id| {
        let shown = of.json(&["show", id]);
        let steps =
            ["id", "parent_id", "kind", "status", "ended_at"].map(|it| column(&shown["steps"], it));
        let labels = pick(&shown["session"], "agent status tags tool_calls");
        json!([labels, steps, column(&shown["interruptions"], "id")])
    };
    json!([total(of), session("s"), session("e")])
}

#[test]
fn no_text_leaves_unless_asked_for_and_the_rest_can_follow() {
    let team = Team::start();
    let (me, owner) = (team.member(""), &team.owner);
    story(&me);
    assert_ne!(me.json(&["interruption", "list"]), json!([]));
    assert_eq!(figures(owner), figures(&me));
    let stored = owner.all_stored();
    assert!(!stored.contains(WORD) && !stored.contains("PNG"), "{}", owner.records());
    assert!(stored.contains(r#""depth":42"#));
    let last_call = |of: &User| {
        let steps = of.json(&["show", "s"])["steps"].take();
        let last = steps.as_array().unwrap().iter().rfind(|step| step["kind"] == "model").unwrap();
        of.text(&["show", "s", "--step", last["id"].as_str().unwrap()])
    };
    assert!(last_call(owner).contains("not kept"));

    me.text(&["push", "--all", "--team-content", "full"]);
    assert!(last_call(owner).contains("xyzzy again"));
    assert_eq!(figures(owner), figures(&me));
}

#[test]
fn with_content_the_server_shows_and_finds_what_the_sender_does() {
    let team = Team::start();
    let (me, owner) = (team.member("content = 'full'"), &team.owner);
    story(&me);
    for command in [&["show", "e"][..], &["interruption", "list"], &["search", "xyzzy again"]] {
        assert_eq!(owner.json(command), me.json(command), "{command:?}");
    }
    let steps = me.json(&["show", "s"])["steps"].take();
    assert_eq!(owner.json(&["show", "s"])["steps"], steps);
    let last = steps.as_array().unwrap().iter().rfind(|step| step["kind"] == "model").unwrap();
    let show = ["show", "s", "--step", last["id"].as_str().unwrap()];
    let [sent, received] = [&me, owner].map(|of| of.json(&show)["steps"][0].take());
    assert!(sent["raw_request"].to_string().contains(PICTURE));
    assert_eq!(received["raw_request"], sent["raw_request"]);
}

#[test]
fn the_payload_policy_of_the_server_holds_for_what_is_pushed() {
    let team = Team::of(User::with_settings("agents.other.tools = 'metadata'"), &[]);
    let me = team.member("content = 'full'");
    story(&me);
    assert_eq!(figures(&team.owner), figures(&me));
    assert!(!team.owner.all_stored().contains(WORD), "{}", team.owner.records());
}
