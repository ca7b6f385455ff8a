use std::fs;

use serde_json::{Value, json};

use super::task;
use crate::support::{Process, SHELL_AGENT, User, chat, column, wait_until};

#[test]
fn a_person_steers_any_run_even_a_dry_one() {
    for flags in [&[][..], &["--heal=dry-run"]] {
        let user = User::new();
        let mut run = user.run(flags);
        run.exchange(task(), chat::hello().1);
        assert_eq!(user.json(&["steer", "last", "pause", "lunch"])["state"], "paused");
        assert!(run.process.wait_for_notice("lunch").contains(" continue` goes on"));
        assert!(user.failure(&["steer", "last", "pause"]).1.contains("already paused"));

        let waiting = user.upstream.begin(&run.url, task());
        user.text(&["steer", "last", "note", "leave the docs"]);
        user.text(&["steer", "last", "continue"]);
        assert!(user.upstream.answer_next(chat::hello().1).contains("leave the docs"));
        assert_eq!(waiting.response().0, 200);

        user.text(&["steer", "last", "stop"]);
        assert_eq!(user.upstream.begin(&run.url, task()).response().0, 400);
        assert_eq!(run.process.hang_up().0, Some(123));
        let actions = column(&user.steps_of_kind("heal"), "name");
        assert_eq!(actions, json!(["pause", "note", "continue", "stop"]));
        assert!(user.failure(&["steer", "last", "continue"]).1.contains("is not live"));
    }
}

#[test]
fn a_home_too_deep_for_a_sockets_address_works_too() {
    let user = User::new();
    let home = user.sandbox.scratch().join("deep".repeat(40));
    let command = |words: &[&str]| {
        let mut command = user.command(words);
        command.env("WAKELINE_HOME", &home);
        command
    };
    let mut run = Process::start(command(&["run", "--", "sh", "-c", SHELL_AGENT]));
    run.read_line();
    let pause = || command(&["steer", "last", "pause"]).output().unwrap().status.success();
    wait_until(pause);
    run.wait_for_notice("paused");
}

#[test]
fn actions_and_checks_are_shown_found_and_survive_an_export() {
    let user = User::new();
    let facts = json!({"helped": true, "note": "[Wakeline] going in circles"});
    let events = [
        json!({"type": "heal", "name": "replan", "input": "A loop", "output": "It moved on", "attributes": facts}),
        json!({"type": "check", "name": "tests", "input": "cargo test", "output": "1 failed", "error": "exit code 101"}),
    ];
    let timed = events.into_iter().zip(1..).map(|(mut event, second)| {
        (event["session"], event["time"]) =
            ("s".into(), format!("2026-01-01T00:00:0{second}Z").into());
        format!("{event}\n")
    });
    import(&user, &String::from_iter(timed));
    let tree = user.text(&["show", "s"]);
    assert!(tree.contains("heal replan: A loop → It moved on"), "{tree}");
    assert!(tree.contains("check tests [error]: exit code 101"), "{tree}");
    assert!(
        user.text(&["show", "s", "--step", "1"]).contains("Note to the model\n  [Wakeline] going")
    );
    for (text, step) in [("in circles", "replan"), ("1 failed", "tests")] {
        assert!(user.json(&["search", text]).to_string().contains(step), "{text}");
    }

    for format in [&["jsonl"][..], &["otlp", "--content", "full"]] {
        let exported = user.output(&[&["export", "s", "--format"], format].concat());
        let other = User::new();
        import(&other, &String::from_utf8(exported.stdout).unwrap());
        assert_eq!(essence(&other), essence(&user), "{format:?}");
    }
}

fn import(user: &User, lines: &str) {
    let file = user.sandbox.scratch().join("steps.jsonl");
    fs::write(&file, lines).unwrap();
    user.text(&["import", file.to_str().unwrap()]);
}

fn essence(user: &User) -> [Value; 7] {
    let steps = Value::from(user.steps());
    ["kind", "name", "status", "error", "input", "output", "attributes"]
        .map(|it| column(&steps, it))
}
