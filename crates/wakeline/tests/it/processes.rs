//! How a traced session is shown and exported. It is told as events, which needs no privileges.

use std::fs;

use serde_json::{Value, json};

use crate::events::assert_round_trip;
use crate::support::events::{MONDAY, event, model_call, pick, with};
use crate::support::{User, column};

fn traced(id: &str, when: (i64, i64), input: &str, process: Value) -> Value {
    let process = with(json!({"deed": "exec"}), process);
    let has_failed = process["exit_code"] == 1 || process["out_of_memory"] == true;
    let (name, status) = (input.split(' ').next(), if has_failed { "error" } else { "ok" });
    let fields = json!({"id": id, "name": name, "input": input, "pid": 7, "status": status});
    with(event("process", when, fields), json!({"process": process}))
}

/// An agent that searches in vain, builds, and runs out of memory.
fn recorded() -> User {
    let vitals = json!({
        "at": "2026-03-02T00:01:00Z", "processes": 0, "cpu_ms": 4_200, "cpu_percent": 0,
        "memory_bytes": 0, "peak_memory_bytes": 3 << 20, "lost_events": 5,
    });
    let start =
        json!({"unit": "bot.service", "container": "3f2a", "pod": "7d1e", "vitals": vitals});
    let shell = json!({"name": "shell", "arguments": {"command": "./build"}, "task": "Build it"});
    let mut events = vec![
        event("session_start", (0, 0), start),
        traced("agent", (0, 60), "python3 bot.py", json!({"out_of_memory": true})),
        model_call((1, 1), json!({"task": "Build it"})),
        event("tool_call", (2, 8), shell),
        traced("grep", (3, 0), "grep -q x", json!({"parent_id": "agent", "exit_code": 1})),
        traced(
            "make",
            (4, 5),
            "make -j8",
            json!({"parent_id": "agent", "exit_code": 0, "cpu_ms": 9}),
        ),
        with(
            traced("tls", (9, 0), "10.0.0.1:443", json!({"deed": "connect", "parent_id": "agent"})),
            json!({"host": "api.test"}),
        ),
        model_call((10, 1), json!({"usage": null, "incomplete": true, "task": "Build it"})),
        json!({"type": "session_end", "time": MONDAY + 60, "out_of_memory": true}),
    ];
    let compile = |n| traced(&format!("cc{n}"), (5, 1), "cc -c", json!({"parent_id": "make"}));
    events.extend((0..30).map(compile));
    let me = User::new();
    me.report("s", "bot", &events);
    me
}

#[test]
fn show_lists_processes_under_their_tool_and_folds_a_build() {
    let me = recorded();
    let shown = me.text(&["show"]);
    for expected in [
        "unit bot.service · container 3f2a · pod 7d1e",
        "CPU time 4.2s, peak memory 3.00 MiB, 5 events lost",
        "│ ├ exec [exit 1]: grep -q x",
        "│ └ exec [+20 folded]: make -j8",
        "gpt-4o [incomplete]",
        "└ exec [out of memory]: python3 bot.py",
        "  └ connect: api.test (10.0.0.1:443)",
    ] {
        assert!(shown.contains(expected), "{expected} is not in {shown}");
    }
    assert!(!shown.contains("Task 2"), "{shown}");
    assert_eq!(me.text(&["show", "--processes"]).matches("cc -c").count(), 30);
}

#[test]
fn processes_are_no_failures_and_no_work_of_the_agents() {
    let me = recorded();
    assert_eq!(column(&me.json(&["interruption", "list"]), "type"), json!(["agent_crash"]));
    let stats = me.json(&["stats", "--period", "all"]);
    let figures = pick(&stats["total"], "tool_calls tool_failures failed_calls active_ms");
    assert_eq!(figures, json!([1, 0, 0, 10_000]));
    let session = &me.json(&["sessions"])[0];
    assert_eq!(
        pick(session, "title calls_without_usage vitals/alive"),
        json!(["Build it", 1, false])
    );
}

#[test]
fn audit_tells_the_command_and_where_it_ran() {
    let me = recorded();
    let entries = me.json(&["audit", "--type", "process", "--limit", "0"]);
    let grep = entries.as_array().unwrap().iter().find(|it| it["name"] == "grep").unwrap();
    let told = pick(grep, "input pid unit container pod process/exit_code");
    assert_eq!(told, json!(["grep -q x", 7, "bot.service", "3f2a", "7d1e", 1]));
    assert!(me.text(&["audit"]).contains("unit bot.service"));
}

#[test]
fn both_exports_keep_what_the_kernel_saw() {
    let (me, other) = (recorded(), User::new());
    assert_round_trip(&me, 3);

    let file = other.sandbox.scratch().join("spans.json");
    fs::write(&file, me.text(&["export", "--format", "otlp", "--content"])).unwrap();
    other.text(&["import", file.to_str().unwrap()]);
    let kept = |user: &User| {
        let shown = user.json(&["show"]);
        let steps = ["parent_id", "process", "input", "incomplete"];
        json!([
            pick(&shown["session"], "unit container pod vitals"),
            steps.map(|field| column(&shown["steps"], field)),
        ])
    };
    assert_eq!(kept(&other), kept(&me));
}
