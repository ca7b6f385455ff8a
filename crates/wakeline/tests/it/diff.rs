//! Two sessions side by side.

use serde_json::{Value, json};

use crate::support::chat::{answer, assistant, call, tool_call, tool_result, user};
use crate::support::events::{event, model_call, pick, tool_call as reported_tool};
use crate::support::{Process, SHELL_AGENT, User, column};

const FAILING: &str = "echo '1 failed, 2 passed in 0.31s' # pytest";
const PASSING: &str = "echo '3 passed in 0.2s' # pytest";

/// A run in a folder of this name, with a round for each script. `$HERE` is spelt out in them.
fn run_in(me: &User, name: &str, scripts: &[&str]) {
    let folder = me.sandbox.workspace().join(name);
    me.sh(&format!("mkdir -p {name}; echo 0 > {name}/a"));
    let mut command = me.command(&["run", "--", "sh", "-c", SHELL_AGENT]);
    command.current_dir(&folder).env("OPENAI_BASE_URL", &me.upstream.url);
    let mut process = Process::start(command);
    let (url, here) = (process.read_line(), folder.to_str().unwrap());
    let system = format!("You work in {here}. Today is 2026-03-{:02}.", name.len());
    let mut messages = vec![json!({"role": "system", "content": system}), user("Fix the tests")];
    let exchange = |messages: &[Value], reply| {
        me.upstream.exchange(&url, call(messages).in_session(name), answer(reply));
    };
    for script in scripts {
        let (id, script) = (format!("{name}-{}", messages.len()), script.replace("$HERE", here));
        let shown = if script.ends_with("pytest") { "pytest" } else { &script };
        exchange(&messages, tool_call(&id, shown));
        let output = me.sh(&format!("cd {name}; {script}"));
        messages.extend([tool_call(&id, shown), tool_result(&id, &output)]);
    }
    exchange(&messages, assistant("Done."));
    process.hang_up();
}

#[test]
fn runs_of_one_task_do_not_part_over_folders_dates_or_durations() {
    let me = User::new();
    run_in(&me, "one", &["echo 1 > $HERE/a; pwd", PASSING]);
    run_in(&me, "other", &["echo 1 > $HERE/a; pwd", &PASSING.replace("0.2s", "1.75s")]);

    let diff = me.json(&["diff", "one", "other"]);
    assert_eq!(diff["parting"], Value::Null, "{diff}");
    assert_eq!(column(&diff["steps"], "state"), json!(vec!["same"; 5]));
    let file = json!({"path": "a", "a": "modified", "b": "modified", "same_content": true});
    assert_eq!(diff["files"], json!([file]));
    assert!(
        me.text(&["diff", "one", "other"])
            .contains("No difference in 5 model and tool steps, apart from dates")
    );
}

#[test]
fn it_tells_where_two_runs_part_and_what_they_came_to() {
    let me = User::new();
    run_in(&me, "one", &["ls", "cat a", "echo 1 > a; echo x > b", FAILING]);
    run_in(&me, "other", &["ls", "cat a", "echo 2 > a; echo x > b", "touch '\x1b[2Jc'", PASSING]);

    insta::with_settings!({ filters => vec![
        (r"\d{4}-\d\d-\d\d \d\d:\d\d", "[time]"),
        (r"(?m)^time .*", "time [durations]"),
    ]}, {
        insta::assert_snapshot!("parted", me.text(&["diff", "one", "other"]));
    });
    let (diff, server) = (me.json(&["diff", "one", "other"]), me.serve(&[]));
    assert_eq!(server.read("sessions/one/diff/other"), diff);
    let (a, b) = (&diff["parting"]["a"], &diff["parting"]["b"]);
    let difference = server.read(&format!("sessions/one/diff/other/steps?a={a}&b={b}"));
    assert_eq!(difference["difference"], diff["parting"]["difference"]);
    for (path, status) in [("none", 404), ("other/steps?a=99", 404), ("other/steps", 400)] {
        assert_eq!(server.ask(&format!("sessions/one/diff/{path}")).status, status);
    }
}

#[test]
fn digests_tell_a_change_without_content_but_not_across_folders() {
    let me = User::with_settings("content = 'metadata'");
    for scripts in [["true", "echo 1"], ["true", "echo 2"]] {
        me.has_agent_run(&scripts);
    }
    let ids = column(&me.json(&["sessions"]), "id");
    let diff = me.json(&["diff", ids[1].as_str().unwrap(), ids[0].as_str().unwrap()]);
    let facts = pick(&diff, "parting/a parting/difference steps/3/changes a/has_content");
    assert_eq!(facts, json!([4, [], ["arguments"], false]));

    run_in(&me, "one", &["ls $HERE"]);
    run_in(&me, "other", &["ls $HERE"]);
    let diff = me.json(&["diff", "one", "other"]);
    assert_eq!(diff["parting"], Value::Null);
    assert_eq!(
        column(&diff["steps"], "unknown"),
        json!([["system_prompt"], ["arguments"], ["system_prompt"]])
    );
}

#[test]
fn what_a_source_does_not_tell_stays_unknown() {
    let me = User::new();
    let story = |model: &str, status: &str| {
        let check = |at, status| event("check", (at, 1), json!({"name": "lint", "status": status}));
        let call = model_call((0, 1), json!({"model": model}));
        [call, reported_tool((2, 1), "fetch", status), check(4, "error"), check(6, status)]
    };
    me.report("one", "bot", &story("gpt-4o", "ok"));
    me.report("other", "bot", &story("home-made", "error"));

    let diff = me.json(&["diff", "one", "other"]);
    assert_eq!(column(&diff["steps"], "changes"), json!([["model"], ["status"]]));
    assert_eq!(pick(&diff, "checks/0/a/verdict checks/0/b/verdict"), json!(["passed", "failed"]));
    let text = me.text(&["diff", "one", "other"]);
    assert!(text.contains("unpriced  unknown") && text.contains("no checkpoints"), "{text}");
    assert!(me.failure(&["diff", "one", "none"]).1.contains("no session starts with `none`"));
}
