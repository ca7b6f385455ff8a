//! Calls that were served from a recording count in their own session, and nowhere else.

use serde_json::{Value, json};

use crate::events::assert_round_trip;
use crate::support::events::{event, model_call, pick, tool_call, with};
use crate::support::{User, chat};

/// Two calls and a tool, which end in an interruption and a failure.
fn work(start: i64, more: &Value) -> Vec<Value> {
    let call = |at, fields| with(model_call((start + at, 1), fields), more.clone());
    vec![
        call(0, json!({"response_id": format!("chatcmpl-{start:020}")})),
        tool_call((start + 2, 1), "shell", "ok"),
        call(4, json!({"error": "no such luck", "usage": null})),
        event("session_end", (start + 6, 0), json!({"status": "failed"})),
    ]
}

fn replay(me: &User, more: &[Value]) {
    let start = event("session_start", (100, 0), json!({"replay_of": "origin"}));
    me.report(
        "again",
        "coder",
        &[&[start], &work(100, &json!({"replayed": true}))[..], more].concat(),
    );
}

#[test]
fn they_are_free_in_their_session_also_where_another_source_has_usage() {
    let me = User::new();
    replay(&me, &[]);
    let logged =
        json!({"response_id": format!("chatcmpl-{:020}", 100), "wakeline": {"sources": ["log"]}});
    let trace = me.json(&["show", "again"]);
    let figures =
        "replay_of model_calls replayed_calls usage/input_tokens cost_usd calls_without_usage";
    let expected = json!(["origin", 2, 2, 0, 0.0, 0]);
    assert_eq!(pick(&trace["session"], figures), expected);
    assert_eq!(pick(&trace["steps"][0], "replayed cost_usd"), json!([true, 0.0]));
    let shown = me.text(&["show", "again"]);
    for words in ["replay of origin", "2 model calls (2 replayed)", "gpt-4o [replayed]"] {
        assert!(shown.contains(words), "{shown}");
    }
    assert!(me.text(&["sessions"]).contains("[replay of origin]"));
    assert_round_trip(&me, 2);
    let spans = me.text(&["export", "--format", "otlp"]);
    assert!(spans.contains("wakeline.replay_of") && !spans.contains("gen_ai.usage"));

    me.report("again", "coder", &[model_call((100, 1), logged)]);
    assert_eq!(pick(&me.json(&["sessions"])[0], figures), expected);
    let server = me.serve(&[]);
    assert_eq!(pick(&server.read("sessions")["sessions"][0], figures), expected);
    server.stop();
}

#[test]
fn they_change_no_report() {
    let me = User::new();
    me.report("origin", "coder", &work(0, &json!({})));
    let server = me.serve(&[]);
    let reports = || {
        let metrics = server.get("/metrics", &[("authorization", &server.bearer())]).body;
        json!([
            me.json(&["token", "--period", "all", "--by", "session"]),
            me.json(&["token", "--period", "all", "--by", "task"]),
            me.json(&["stats", "--period", "all"]),
            me.json(&["status"]),
            pick(&me.json(&["insights", "--period", "all"]), "model_calls cost_usd"),
            pick(&server.read("overview"), "total by_model"),
            String::from_utf8_lossy(&metrics),
        ])
    };
    let before = reports();
    replay(&me, &[]);
    assert_eq!(reports(), before);
    server.stop();
}

#[test]
fn the_live_calls_of_a_fork_count_but_not_how_it_ends() {
    let me = User::new();
    replay(&me, &[model_call((105, 1), json!({}))]);
    let total = |report| me.json(&[report, "--period", "all"])["total"].take();
    assert_eq!(pick(&total("token"), "model_calls cost_usd"), json!([1, 0.0035]));
    assert_eq!(pick(&total("stats"), "model_calls session_success_rate"), json!([1, null]));
}

#[test]
fn insights_leave_out_the_tools_that_they_called() {
    let me = User::new();
    let output = chat::tool_call("c", "ls");
    for (name, replayed) in [("origin", false), ("again", true)] {
        let call = model_call((0, 1), json!({"output": output, "replayed": replayed}));
        me.report(name, "coder", &[call]);
    }
    assert_eq!(me.json(&["show", "again"])["session"]["tool_calls"], 1);
    assert_eq!(me.json(&["insights"])["tool_calls"], 1);
}
