//! `wakeline run` and the agent's process.

use std::collections::HashMap;
use std::fs;

use rustix::process::{Signal, WaitOptions, waitpid};
use serde_json::{Value, json};

use crate::support::chat::{self, answer, call, tool_call, user};
use crate::support::{Process, User, column};

/// The exit code, status and interruptions of a run that `ends` in the middle of a tool.
fn end_mid_tool(ends: impl FnOnce(&mut Process)) -> (Option<i32>, Value, Value) {
    let me = User::new();
    let mut run = me.run(&[]);
    run.exchange(call(&[user("go")]), answer(tool_call("a", "make")));
    ends(&mut run.process);
    let (code, _) = run.process.finish();
    let mut trace = me.json(&["show", "last"]);
    (code, trace["session"]["status"].take(), column(&trace["interruptions"], "type"))
}

fn environment_of(
    me: &User,
    command: &[&str],
    variables: &[(&str, &str)],
) -> HashMap<String, String> {
    let mut run = me.command(&[&["run"], command].concat());
    let printed = String::from_utf8(run.envs(variables.to_vec()).output().unwrap().stdout).unwrap();
    let pairs = printed.lines().filter_map(|line| line.split_once('='));
    pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}

#[test]
fn a_run_is_one_labelled_session_and_ends_with_a_summary() {
    let me = User::new();
    fs::create_dir(me.sandbox.workspace().join(".git")).unwrap();
    fs::write(me.sandbox.workspace().join(".git/HEAD"), "ref: refs/heads/fix/login\n").unwrap();
    let mut run = me.run(&["--agent", "mine", "--tag", "team=a"]);
    for _ in 0..2 {
        let (call, answer) = chat::hello();
        run.exchange(call, answer);
    }
    assert_eq!(me.json(&["sessions"])[0]["status"], "running");
    run.process.send("exit 7");
    let (code, said) = run.process.finish();

    assert_eq!(code, Some(7));
    assert!(
        said.contains(
            "failed: 2 model calls, 0 tool calls, tokens 2,000 in and 200 out, cost $0.0070"
        ),
        "{said}"
    );
    let sessions = me.json(&["sessions"]);
    let fields =
        ["agent", "tags", "branch", "user", "exit_code", "folder"].map(|it| column(&sessions, it));
    assert_eq!(
        json!(fields),
        json!([["mine"], [{"team": "a"}], ["fix/login"], ["ann"], [7], [me.sandbox.workspace()]])
    );
}

#[test]
fn a_killed_agent_has_crashed() {
    let ended = end_mid_tool(|agent| agent.send("kill -KILL $$"));
    assert_eq!(ended, (Some(137), json!("crashed"), json!(["agent_crash"])));
}

#[test]
fn a_signal_to_wakeline_stops_the_agent_and_is_no_interruption() {
    let ended = end_mid_tool(|agent| agent.signal(Signal::TERM));
    assert_eq!(ended, (Some(143), json!("stopped"), json!([])));
}

#[test]
fn an_agent_that_handles_a_signal_keeps_its_own_exit_code() {
    let ended = end_mid_tool(|agent| {
        agent.send("trap 'exit 3' TERM; echo ready; while :; do sleep 0.05; done");
        assert_eq!(agent.read_line(), "ready");
        agent.signal(Signal::TERM);
    });
    assert_eq!(ended, (Some(3), json!("stopped"), json!([])));
}

#[test]
fn wakeline_is_suspended_and_continued_with_its_agent() {
    let ended = end_mid_tool(|agent| {
        // The kernel drops SIGTSTP where no shell could continue the job, so stop as editors do.
        agent.send("trap 'kill -STOP $$; exit 0' TSTP; echo ready; while :; do sleep 0.05; done");
        assert_eq!(agent.read_line(), "ready");
        agent.signal(Signal::TSTP);
        assert!(waitpid(Some(agent.pid()), WaitOptions::UNTRACED).unwrap().unwrap().1.stopped());
        agent.signal(Signal::CONT);
    });
    assert_eq!(ended, (Some(0), json!("succeeded"), json!([])));
}

#[test]
fn a_run_whose_wakeline_was_killed_is_ended_by_the_next_command() {
    let me = User::new();
    let run = me.run(&[]);
    let (call, answer) = chat::hello();
    run.exchange(call, answer);
    assert_eq!(column(&me.json(&["sessions"]), "status"), json!(["running"]));
    run.process.signal(Signal::KILL);
    run.process.finish();
    assert_eq!(column(&me.json(&["sessions"]), "status"), json!(["ended"]));
    assert_eq!(fs::read_dir(me.sandbox.wakeline_home().join("runs")).unwrap().count(), 0);
}

#[test]
fn sessions_named_apart_within_a_run_stay_apart() {
    let me = User::new();
    let run = me.run(&["--tag", "batch"]);
    for name in ["first", "second", "first"] {
        let (call, answer) = chat::hello();
        run.exchange(call.in_session(name), answer);
    }
    assert!(run.stop().contains("1 call named other sessions"));
    let sessions = me.json(&["sessions", "--tag", "batch"]);
    assert_eq!(
        (column(&sessions, "id"), column(&sessions, "model_calls")),
        (json!(["second", "first"]), json!([1, 2]))
    );
}

#[test]
fn standard_output_is_the_agents_alone_and_silence_gets_advice() {
    let output = User::new().output(&["run", "--", "echo", "--json", "hi"]);
    assert_eq!(output.stdout, b"--json hi\n");
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(
        said.contains("no model call was seen") && said.contains("--base-urls always"),
        "{said}"
    );
}

#[test]
fn an_agent_that_cannot_start_is_125_and_no_session() {
    let me = User::new();
    let (code, message) = me.failure(&["run", "--", "no-such-agent"]);
    assert_eq!(code, 125);
    assert!(message.contains("cannot start no-such-agent: it is not on PATH"), "{message}");
    assert_eq!(me.json(&["sessions"]), json!([]));
}

#[test]
fn a_wrong_flag_is_125_wherever_another_code_could_be_the_agents() {
    let me = User::new();
    let code = |command: &str| {
        me.failure(&Vec::from_iter(command.split(' ').chain(["--no-such-flag", "true"]))).0
    };
    for command in ["run", "resume", "replay", "--project x run", "--project=x exec", "mcp wrap"] {
        assert_eq!(code(command), 125, "{command}");
    }
    assert_eq!(code("--project run sessions"), 2);
}

#[test]
fn base_urls_are_set_only_where_the_proxy_may_be_ignored() {
    let me = User::new();
    let claude = me.sandbox.scratch().join("claude");
    std::os::unix::fs::symlink("/usr/bin/env", &claude).unwrap();
    let known = environment_of(&me, &[claude.to_str().unwrap()], &[]);
    assert!(known["HTTPS_PROXY"].starts_with("http://127.0.0.1:"));
    assert!(!known.keys().any(|name| name.ends_with("BASE_URL") || name == "HTTP_PROXY"));

    assert!(environment_of(&me, &["printenv"], &[])["OPENAI_BASE_URL"].ends_with("/v1"));
    let never = environment_of(&me, &["--base-urls", "never", "printenv"], &[]);
    assert!(never.contains_key("WAKELINE_RUN") && !never.contains_key("OPENAI_BASE_URL"));
}

#[test]
fn the_runs_ca_joins_the_agents_own_roots_and_leaves_no_key_or_file() {
    let me = User::new();
    let own = me.sandbox.scratch().join("company.pem");
    fs::write(&own, "# the company's roots").unwrap();
    let script = r#"echo "file=$DENO_CERT"; echo "text=$(tr -d '\n' < "$DENO_CERT")""#;
    let seen = environment_of(&me, &["sh", "-c", script], &[("DENO_CERT", own.to_str().unwrap())]);
    assert!(seen["text"].starts_with("# the company's roots-----BEGIN CERTIFICATE-----"));
    assert!(!seen["text"].contains("PRIVATE KEY"));
    assert!(!fs::exists(&seen["file"]).unwrap());
}

#[test]
fn a_signal_that_was_ignored_stays_ignored() {
    let me = User::new();
    let script = r#"trap '' HUP; exec "$0" run -- sh -c 'kill -HUP $$; echo survived'"#;
    let output =
        me.sandbox.command("sh").args(["-c", script, env!("CARGO_BIN_EXE_wakeline")]).output();
    assert_eq!(output.unwrap().stdout, b"survived\n");
}
