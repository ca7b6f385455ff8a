//! `exec` records a command, which cannot tell.

use std::os::unix::process::ExitStatusExt;

use rustix::process::Signal;
use serde_json::json;

use crate::support::{Process, User, chat, column, wait_until};

const WAKELINE: &str = env!("CARGO_BIN_EXE_wakeline");

fn exec(me: &User, script: &str) -> std::process::Command {
    me.command(&["exec", "--tool", "job", "--", "sh", "-c", script])
}

/// What a shell prints for `line`, in which `$0` is Wakeline.
fn shell(me: &User, line: &str) -> String {
    let output = me.sandbox.command("sh").args(["-c", line, WAKELINE]).output().unwrap();
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_command_keeps_its_input_outputs_and_code_and_the_step_has_them() {
    let me = User::new();
    let script = r#"read -r word; echo "$word $$"; echo oops >&2; exit 3"#;
    let mut command = Process::start(exec(&me, script));
    command.send("hello");
    let said = command.read_line();

    assert_eq!(command.finish(), (Some(3), "oops\n".to_owned()));

    let [step] = me.steps().try_into().unwrap();
    assert_eq!(said, format!("hello {}", step["pid"]));
    assert_eq!(step["arguments"], json!({"command": format!("sh -c '{script}'")}));
    assert_eq!(step["result"], format!("{said}\n\noops\n"));
    assert_eq!(
        ["kind", "name", "status", "error"].map(|field| step[field].clone()),
        ["tool", "job", "error", "exit code 3"]
    );
    assert!(step["attributes"]["process.exit.code"] == 3 && step["duration_ms"].is_number());
    assert_eq!(me.json(&["sessions"])[0]["status"], "failed");
}

#[test]
fn a_long_output_passes_whole_and_is_kept_by_its_ends() {
    let me = User::new();
    let output = exec(&me, r"seq 200000; printf '\377'").output().unwrap();

    let lines: String = (1..=200_000).map(|number| format!("{number}\n")).collect();
    assert!(output.stdout == [lines.as_bytes(), b"\xff"].concat());
    let step = me.steps().remove(0);
    let kept = step["result"].as_str().unwrap();
    assert!(kept.starts_with("1\n2\n") && kept.ends_with("200000\n\u{fffd}"));
    assert!(kept.contains("bytes not kept") && kept.len() < 300_000);
    assert_eq!(step["attributes"]["process.stdout.bytes"], output.stdout.len());
}

#[test]
fn outputs_that_go_to_one_place_keep_their_order() {
    let me = User::new();
    let said =
        shell(&me, r#""$0" exec sh -c 'for n in $(seq 50); do echo a; echo b >&2; done' 2>&1"#);
    assert_eq!(said, "a\nb\n".repeat(50));
    assert_eq!((&me.steps()[0]["name"], &me.steps()[0]["result"]), (&json!("sh"), &json!(said)));
}

#[test]
fn a_signal_reaches_the_command_and_its_death_is_passed_on() {
    let me = User::new();
    let mut trapping =
        Process::start(exec(&me, "trap 'exit 7' USR1; echo; while sleep 0.05; do :; done"));
    trapping.read_line();
    wait_until(|| me.json(&["sessions"])[0]["tool_calls"] == 1);
    assert_eq!(me.steps()[0]["status"], "unanswered");
    trapping.signal(Signal::USR1);
    assert_eq!(trapping.finish().0, Some(7));

    let status = exec(&me, "kill -TERM $$").status().unwrap();
    assert_eq!(status.signal(), Some(Signal::TERM.as_raw()));
    assert_eq!(me.steps()[0]["status"], "cancelled");
}

#[test]
fn a_reader_that_has_enough_stops_the_command() {
    let me = User::new();
    assert_eq!(shell(&me, r#""$0" exec yes | head -n 1"#), "y\n");
    assert_eq!(me.steps()[0]["attributes"]["process.exit.code"], 141);
}

#[test]
#[cfg(target_os = "linux")]
fn a_reader_that_has_stalled_does_not_outlast_a_signal() {
    let me = User::new();
    let mut command =
        Process::start(exec(&me, "head -c 100000 /dev/zero; echo full >&2; exec yes"));
    command.wait_for_notice("full");
    command.signal(Signal::TERM);
    assert_eq!(command.finish().0, None);
    assert_eq!(me.steps()[0]["status"], "cancelled");
}

#[test]
fn what_is_left_in_the_background_is_not_waited_for_and_keeps_its_output() {
    let me = User::new();
    let line = r#"mkfifo go; "$0" exec sh -c '(cat go; echo late) & echo early'; echo ended >go"#;
    assert_eq!(shell(&me, line), "early\nended\nlate\n");
    assert_eq!(me.steps()[0]["result"], "early\n");
}

#[test]
fn a_command_that_is_not_found_is_a_failed_step() {
    let me = User::new();
    let (code, said) = me.failure(&["exec", "--", "no-such-command"]);
    assert!(code == 127 && said.contains("cannot start no-such-command"), "{said}");
    assert!(me.steps()[0]["error"].as_str().unwrap().contains("No such file"));
    assert_eq!(me.failure(&["exec", "--tool", "", "--", "true"]).0, 125);
}

#[test]
fn a_broken_store_changes_nothing_for_the_command() {
    let me = User::new();
    std::fs::create_dir_all(me.sandbox.wakeline_home().join("wakeline.db")).unwrap();
    let output = exec(&me, "echo fine").output().unwrap();
    assert!(output.status.success() && output.stdout == b"fine\n");
    assert!(String::from_utf8(output.stderr).unwrap().contains("not recorded: 1"));
}

#[test]
fn commands_in_one_session_stay_apart_even_at_the_same_time() {
    let me = User::new();
    shell(&me, r#"for n in 1 2 3; do "$0" exec --session build echo same & done; wait"#);
    let sessions = me.json(&["sessions"]);
    assert_eq!(
        (column(&sessions, "id"), column(&sessions, "tool_calls")),
        (json!(["build"]), json!([3]))
    );
}

#[test]
fn it_is_not_a_finished_call_of_another_tool_or_of_another_time() {
    let me = User::new();
    for flags in [
        "tool_call --name job --call-id old --set time=2026-05-01T12:00:00Z",
        "tool_result --call-id old --result done --set time=2026-05-01T12:00:01Z",
        "tool_call --name search --call-id new",
        "tool_result --call-id new --result found",
    ] {
        me.text(&Vec::from_iter(["event", "--session", "s"].into_iter().chain(flags.split(' '))));
    }
    shell(&me, r#""$0" exec --session s --tool job -- false"#);
    assert_eq!(me.outline("s"), ["tool job", "tool search", "tool job: error"]);
}

#[test]
fn under_run_it_is_the_tool_step_that_the_model_asked_for() {
    let me = User::new();
    let mut run = me.run(&[]);
    run.exchange(chat::call(&[chat::user("go")]), chat::answer(chat::tool_call("1", "echo hi")));
    run.process.send(&format!("'{WAKELINE}' exec --tool shell -- echo hi; exit 0"));
    run.process.finish();

    let [_, tool] = me.steps().try_into().unwrap();
    assert_eq!((&tool["sources"], &tool["result"]), (&json!(["proxy", "event"]), &json!("hi\n")));
    assert_eq!(column(&me.json(&["sessions"]), "status"), json!(["succeeded"]));
}

#[test]
fn no_session_can_be_named_last() {
    let me = User::new();
    for (command, expected) in [(["exec", "true"], 125), (["event", "thought"], 2)] {
        let (code, said) = me.failure(&[command[0], "--session", "last", command[1]]);
        assert!(code == expected && said.contains("give an id"), "{said}");
    }
}
