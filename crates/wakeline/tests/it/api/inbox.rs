use serde_json::{Value, json};

use crate::support::events::{DAY, pick, tool_call, with};
use crate::support::server::Server;
use crate::support::{User, column};

fn failure(at: i64, tool: &str) -> Value {
    with(tool_call((at, 1), tool, "error"), json!({"error": "it broke"}))
}

fn causes(server: &Server, state: &str) -> Value {
    let causes = server.read(&format!("interruptions/causes?state={state}"));
    causes["causes"].as_array().unwrap().iter().map(|it| pick(it, "subject sessions")).collect()
}

#[test]
fn a_cause_is_resolved_at_once_and_returns_when_it_happens_again() {
    let me = User::new();
    me.report("a", "bot", &[failure(0, "fetch")]);
    me.report("b", "bot", &[failure(5, "fetch"), failure(9, "grep")]);
    let server = me.serve(&[]);
    assert_eq!(causes(&server, "open"), json!([["grep", 1], ["fetch", 2]]));
    let of_fetch = server.read("interruptions?type=tool_failure&subject=fetch");
    assert_eq!(column(&of_fetch["interruptions"], "session_id"), json!(["b", "a"]));

    let ruled = server
        .tell("interruptions/rulings?subject=fetch", &json!({"as": "resolved", "note": "mended"}));
    assert_eq!(ruled.json()["ids"].as_array().unwrap().len(), 2);
    assert_eq!(causes(&server, "resolved"), json!([["fetch", 2]]));
    assert_eq!(server.read("facets")["open_interruptions"], 1);
    let id = of_fetch["interruptions"][0]["id"].as_str().unwrap();
    assert!(me.text(&["interruption", "get", id]).contains("mended"));

    me.report("a", "bot", &[failure(20, "fetch")]);
    assert_eq!(causes(&server, "open"), json!([["fetch", 1], ["grep", 1]]));
}

#[test]
fn a_false_alarm_leaves_the_figures_until_it_is_opened_again() {
    let me = User::new();
    me.report("a", "bot", &[failure(0, "fetch")]);
    let server = me.serve(&[]);
    let rate = || server.read("overview")["total"]["interruption_rate"].take();
    let id = server.read("interruptions")["interruptions"][0]["id"].take();
    let rule = |body: Value| server.tell("interruptions/rulings", &body).status;

    assert_eq!(rule(json!({"ids": [id, "unknown"], "as": "false_alarm"})), 404);
    assert_eq!(rule(json!({"id": id, "as": "false_alarm"})), 400);
    assert_eq!(rule(json!({"ids": [id]})), 400);
    let misspelt =
        server.tell("interruptions/rulings?kind=dead_loop", &json!({"as": "false_alarm"}));
    assert!(misspelt.status == 400 && misspelt.says("`kind`"), "{misspelt:?}");
    assert_eq!(rate(), 1.0);
    assert_eq!(rule(json!({"ids": [id], "as": "false_alarm"})), 200);
    assert_eq!(rate(), 0.0);
    assert_eq!(rule(json!({"ids": [id], "as": null})), 200);
    assert_eq!(rate(), 1.0);

    me.text(&["interruption", "resolve", id.as_str().unwrap()]);
    assert_eq!(causes(&server, "open"), json!([]));
}

#[test]
fn pages_of_the_inbox_are_in_order_across_days_and_agents() {
    let me = User::new();
    for (session, agent, at) in
        [("a", "bot", 0), ("b", "other", 9), ("c", "bot", DAY), ("d", "other", 2 * DAY)]
    {
        me.report(session, agent, &[failure(at, "fetch")]);
    }
    me.report("a", "bot", &[tool_call((3 * DAY, 1), "grep", "ok")]);
    let server = me.serve(&[]);
    for (offset, session) in ["d", "c", "b", "a"].into_iter().enumerate() {
        let page = server.read(&format!("interruptions?limit=1&offset={offset}"));
        assert_eq!(pick(&page, "total interruptions/0/session_id"), json!([4, session]));
    }
}
