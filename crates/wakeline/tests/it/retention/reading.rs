//! A session whose content was pruned can still be read, and says what it lacks.

use jiff::Timestamp;
use serde_json::json;

use super::{MEBIBYTE, days_ago, noise};
use crate::support::chat::{answer, assistant, call, tool_call, tool_result, user};
use crate::support::{User, column};

/// A run whose history is long enough to have branches. Returns its id.
fn pruned_run(me: &User) -> String {
    let run = me.run(&[]);
    let mut history = vec![user(&noise("task", MEBIBYTE as usize))];
    history.extend((0..40).map(|turn| user(&format!("turn {turn}"))));
    run.exchange(call(&history), answer(tool_call("c1", "ls")));
    history.extend([tool_call("c1", "ls"), tool_result("c1", "a.txt")]);
    run.exchange(call(&history), answer(assistant("Done.")));
    run.process.hang_up();
    let before = column(&me.json(&["show"])["steps"], "id");
    let pruned = me.json(&["prune", "--max-size-mb", "1"]);
    assert_eq!(column(&me.json(&["show"])["steps"], "id"), before);
    pruned["pruned_sessions"][0].as_str().unwrap().to_owned()
}

#[test]
fn every_command_says_that_the_content_was_pruned() {
    let me = User::new();
    let id = pruned_run(&me);
    for command in [
        "show ID",
        "show ID --step 2",
        "show ID --step 3",
        "insights ID",
        "insights ID --step 3",
        "diff ID ID",
        "export ID",
        "export ID --format otlp --content full",
        "export ID --format openai",
        "export ID --format atif",
        "export ID --format suite",
        #[cfg(feature = "dashboard")]
        "export ID --format html",
        "replay ID",
        "replay ID --step 3",
    ] {
        let output = me.output(&Vec::from_iter(command.replace("ID", &id).split(' ')));
        let said = String::from_utf8_lossy(&output.stderr);
        let needs_content = ["replay", "suite"].iter().any(|word| command.contains(word));
        assert!(said.contains("pruned") && !said.contains("is missing"), "{command}: {said}");
        assert_eq!(output.status.success(), !needs_content, "{command}: {said}");
    }
    for report in ["stats", "insights", "audit", "token"] {
        me.text(&[report]);
    }
}

#[test]
fn the_api_serves_every_part_of_a_pruned_session() {
    let me = User::new();
    let (id, server) = (pruned_run(&me), me.serve(&[]));
    let bearer = format!("Bearer {}", server.token);
    let get = |path: &str| {
        let reply =
            server.get(&format!("/api/v1/sessions/{id}{path}"), &[("authorization", &bearer)]);
        assert_eq!(reply.status, 200, "{path}: {}", reply.json());
        reply.json()
    };
    let structure = get("");
    assert!(structure["session"]["pruned_until"].is_string());
    for path in ["/steps/2", "/steps/3", "/steps/3/context", "/steps/3/raw"] {
        assert!(!get(path).to_string().contains("turn 7"), "{path}");
    }
}

#[test]
fn what_a_pruned_session_does_later_keeps_its_content() {
    let me = User::new();
    me.has_session("long", 10, 500);
    me.text(&["prune", "--content-days", "5"]);
    let thought = json!({"type": "thought", "time": Timestamp::now(), "text": noise("later", 500)});
    me.report("long", "coder", &[thought]);
    assert!(me.text(&["prune", "--content-days", "5"]).starts_with("Nothing to prune."));
    assert_eq!(["long", "later"].map(|it| me.still_has(it)), [false, true]);
}

#[test]
fn a_pin_keeps_what_comes_late_to_a_pruned_session() {
    let me = User::new();
    me.has_session("long", 10, 500);
    me.text(&["prune", "--content-days", "5"]);
    me.text(&["pin", "long"]);
    let thought = json!({"type": "thought", "time": days_ago(11), "text": noise("late", 500)});
    me.report("long", "coder", &[thought]);
    me.text(&["prune"]);
    assert!(me.still_has("late"));
}
