use std::fs;

use rustix::process::Signal;
use serde_json::json;

use super::impatient;
use crate::heal::raw::{actions, helped};
use crate::support::{Process, User};

/// Notes its input, and exits with 75 until its third start.
const FLAKY: &str = r#"echo "try $(cat)" >> tries; [ "$(wc -l < tries)" -ge 3 ] || exit 75"#;

/// The exit code and the tries of a shell script, in which `$0` is Wakeline and `$1` is [`FLAKY`].
fn tries(me: &User, script: &str) -> (Option<i32>, String) {
    let mut shell = me.sandbox.command("sh");
    let script = format!("rm -f tries; {script}; code=$?; cat tries; exit $code");
    let output =
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_wakeline"), FLAKY]).output().unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap())
}

#[test]
fn each_try_gets_the_same_input_and_they_are_one_step() {
    let me = impatient("");
    let exec = r#""$0" exec --retries 2 -- sh -c "$1""#;
    for script in [format!("echo a | {exec}"), format!("echo a > in; {exec} < in")] {
        assert_eq!(tries(&me, &script), (Some(0), "try a\n".repeat(3)));
        assert_eq!(helped(&me), json!([false, true]));
        assert_eq!((me.steps().len(), &me.steps()[0]["status"]), (3, &json!("ok")));
    }
}

#[test]
fn a_command_is_started_again_only_by_a_flag_or_by_a_rule_under_healing() {
    let me = impatient("tools = [{ name = 'deploy*', exit_codes = [75] }]");
    for (command, starts) in [
        ("exec --heal", 1),
        ("exec --tool deploy", 1),
        ("exec --retry-on 1", 1),
        ("exec --retries 1", 2),
        ("exec --tool deploy --heal=dry-run", 1),
        ("exec --tool deploy --heal", 3),
        (r#"run -- "$0" exec --tool deploy"#, 1),
        (r#"run --heal -- "$0" exec --tool deploy"#, 3),
    ] {
        let (code, tries) = tries(&me, &format!(r#""$0" {command} -- sh -c "$1""#));
        let expected = if starts == 3 { 0 } else { 75 };
        assert_eq!((code, tries.lines().count()), (Some(expected), starts), "{command}");
    }
}

#[test]
fn data_that_was_passed_on_is_not_sent_twice() {
    let me = impatient("");
    let output = me.output(&["exec", "--retries", "2", "--", "sh", "-c", "echo half; exit 1"]);
    assert_eq!((output.status.code(), &*output.stdout), (Some(1), &b"half\n"[..]));
    assert!(actions(&me)[0]["output"].as_str().unwrap().contains("standard output"));
}

#[test]
fn a_signal_ends_the_wait() {
    let me = impatient("tools = [{ name = 'sh', first_wait = '1h', retries = 1 }]");
    let log = me.sandbox.scratch().join("tries");
    let script = format!("echo >> {}; exit 1", log.display());
    let mut exec = Process::start(me.command(&["exec", "--heal", "--", "sh", "-c", &script]));
    exec.wait_for_notice("trying again");
    exec.signal(Signal::TERM);
    assert_eq!((exec.finish().0, fs::read(log).unwrap().len()), (Some(1), 1));
}
