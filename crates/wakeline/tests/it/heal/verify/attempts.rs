use rustix::process::Signal;

use crate::support::chat::hello;
use crate::support::{Process, Recorder, User, is_running, wait_until};

/// It ends when the test tells it to.
const AGENT: &str = r#"echo "$OPENAI_BASE_URL"; until rm "$HOME/end"; do sleep 0.05; done 2>&-"#;

fn ask(run: &Recorder<'_>) -> String {
    let (call, answer) = hello();
    String::from_utf8(run.forward(call, answer).into()).unwrap()
}

#[test]
fn each_start_is_told_only_what_failed_last() {
    let me = User::new();
    let check = "cat state; test -e made";
    let mut run =
        me.supervise(&["run", "--check", check, "--attempts", "4", "--", "sh", "-c", AGENT]);
    assert!(!ask(&run).contains("[Wakeline]"));
    for (state, earlier) in [("one", "two"), ("two", "one")] {
        me.sh(&format!("echo {state} > state; touch ~/end"));
        run.process.read_line();
        let asked = ask(&run);
        assert!(asked.contains(&format!("> {state}")) && !asked.contains(&format!("> {earlier}")));
    }
    me.sh("touch made ~/end");
    let (code, said) = run.process.finish();
    assert!(code == Some(0) && said.contains("restart: The check"), "{said}");
    assert_eq!(me.actions_taken(), ["restart false", "restart true"]);
    assert_eq!(me.json(&["sessions"]).as_array().unwrap().len(), 1);
}

#[test]
fn every_start_gets_the_whole_input() {
    let wakeline = env!("CARGO_BIN_EXE_wakeline");
    let run = format!("{wakeline} run --check false --attempts 3 -- tee -a tasks");
    for line in [format!("echo task | {run}"), format!("echo task > ~/in; {run} < ~/in")] {
        let me = User::new();
        me.sh(&format!("{line} || test $? = 123"));
        assert_eq!(me.files(), "tasks=task\ntask\ntask");
    }
}

#[test]
fn an_interruption_is_never_answered_by_a_restart() {
    let me = User::new();
    let agent = "trap 'exit 0' TERM; echo x | tee -a starts; while :; do sleep 0.05; done";
    let arguments = ["run", "--check", "false", "--attempts", "3", "--", "sh", "-c", agent];
    let mut run = Process::start(me.command(&arguments));
    run.read_line();
    run.signal(Signal::TERM);
    assert_eq!((run.finish().0, me.files()), (Some(123), "starts=x".into()));
    assert_eq!(me.last_status(), "stopped");
}

#[test]
fn a_stopped_run_takes_its_descendants_with_it() {
    let me = User::new();
    let agent = "sh -c 'sleep 600 & echo $! > pid; wait' >&- 2>&- & wait";
    let flags = ["--max-time", "2s", "--check", "false", "--attempts", "3"];
    assert_eq!(me.runs_script(&flags, agent).0, Some(123));
    assert_eq!(
        (me.last_status(), me.actions_taken()),
        ("stopped".into(), vec!["stop null".into()])
    );
    wait_until(|| !is_running(me.sh("cat pid").trim()));
}

#[test]
#[cfg(feature = "dashboard")]
fn a_person_gets_checks_only_after_changes_and_no_restart() {
    for (script, checks) in [("true", &[][..]), ("echo x >> starts", &["done error"])] {
        let me = User::new();
        let mut command = me.sandbox.command("sh");
        command.args(["-c", r#"exec "$0" "$@" <&1"#, env!("CARGO_BIN_EXE_wakeline"), "run"]);
        command.args(["--check", "false", "--attempts", "3", "--", "sh", "-c", script]);
        assert_eq!(
            crate::support::terminal::Terminal::start(command).succeeds(),
            checks.is_empty()
        );
        assert_eq!(me.checks_run(), checks);
    }
}
