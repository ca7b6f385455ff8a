//! Sessions, the audit trail and search.

use serde_json::json;

use crate::support::events::{DAY, model_call, pick, tool_call, with};
use crate::support::{User, column};

#[test]
fn sessions_are_filtered_sorted_and_paged_and_a_costly_one_stands_out() {
    let me = User::new();
    for number in 1..=6 {
        let input = if number == 2 { 100_000 } else { 1_000 + number };
        let call = model_call(
            (number * DAY, 1),
            json!({"usage": {"input_tokens": input, "output_tokens": 0}}),
        );
        me.report(&format!("s{number}"), "bot", &[call]);
    }
    me.report(
        "Unpriced",
        "other",
        &[tool_call((0, 1), "grep", "ok"), tool_call((2, 1), "fetch", "error")],
    );
    let server = me.serve(&[]);
    let ids = |query: &str| column(&server.read(&format!("sessions?{query}"))["sessions"], "id");

    assert_eq!(ids("limit=2&offset=1"), json!(["s5", "s4"]));
    assert_eq!(ids("offset=99"), json!([]));
    assert_eq!(ids("sort=cost&limit=2"), json!(["s2", "s6"]));
    assert_eq!(ids("sort=cost&ascending=true&limit=2"), json!(["Unpriced", "s1"]));
    assert_eq!(ids("since=2026-03-07T00:00:00Z"), json!(["s6", "s5"]));
    for query in [
        "agent=other",
        "text=unPR",
        "tool=grep",
        "having=tool_failures&tool=fetch",
        "interruption=tool_failure",
    ] {
        assert_eq!(ids(query), json!(["Unpriced"]), "{query}");
    }
    for query in [
        "having=tool_failures&tool=grep",
        "having=approvals",
        "status=running,crashed",
        "interruption=dead_loop",
    ] {
        assert_eq!(ids(query), json!([]), "{query}");
    }

    let page = server.read("sessions?sort=cost&limit=2");
    assert_eq!(
        pick(&page, "total sessions/0/is_outlier sessions/1/is_outlier"),
        json!([7, true, false])
    );
    let (own, command) = (&page["sessions"][0], &me.json(&["sessions"])[4]);
    command
        .as_object()
        .unwrap()
        .iter()
        .for_each(|(field, value)| assert_eq!(own[field], *value, "{field}"));
}

#[test]
fn the_audit_trail_interleaves_sessions_as_the_command_does() {
    let me = User::new();
    for (session, agent, first) in [("a", "bot", 0), ("b", "other", 1), ("c", "bot", DAY)] {
        let times = [first, first + 10, first + 2 * DAY];
        me.report(session, agent, &times.map(|at| tool_call((at, 1), "t", "ok")));
    }
    let server = me.serve(&[]);
    let all = me.json(&["audit", "--period", "all"]);
    assert_eq!(server.read("audit"), json!({"entries": all, "has_more": false}));
    assert_eq!(
        server.read("audit?offset=2&limit=3"),
        json!({"entries": all.as_array().unwrap()[2..5], "has_more": true})
    );
    assert_eq!(server.read("audit?type=model")["entries"], json!([]));
}

#[test]
fn search_goes_back_through_the_index_until_it_has_enough() {
    let me = User::new();
    let result = |number: i64| {
        let text = format!("needle-{number}. {}", format!("hay{number} ").repeat(1_500));
        with(tool_call((number, 1), "read", "ok"), json!({"result": text}))
    };
    me.report("first", "bot", &[result(0)]);
    me.report("rest", "other", &Vec::from_iter((1..80).map(result)));
    let server = me.serve(&[]);

    let found = server.read("search?text=NEEDLE&limit=3");
    assert_eq!(column(&found["hits"], "step_number"), json!([79, 78, 77]));
    assert_eq!(pick(&found, "hits/0/found hits/0/in unindexed"), json!(["needle", "result", 0]));
    assert_eq!(
        column(&server.read("search?text=needle&agent=bot")["hits"], "session_id"),
        json!(["first"])
    );
    assert_eq!(server.read("search?text=needle&limit=99")["hits"].as_array().unwrap().len(), 80);
}
