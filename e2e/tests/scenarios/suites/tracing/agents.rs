//! Each client gives the kernel what it gives the proxy. With both on, each call counts once.

use std::process::Command;

use super::tracer::{Held, Tracer};
use super::{audit, record_from_kernel};
use crate::agents::{claude_code, codex, gemini_cli, sdk, shell_agent};
use crate::lab::{Lab, run, scenario};
use crate::provider::{Route, Script, Turn};
use crate::recording::{Recording, record, under_wakeline, with_flags};
use crate::task::{ANSWER, FAIL, PROMPT, WRITE};

#[test]
fn openai_in_python_by_its_pid() {
    assert_same_as_proxy(shell_agent::script(&[WRITE.line]), python, record_by_pid);
}

#[test]
fn openai_in_node_under_run() {
    assert_same_as_proxy(shell_agent::script(&[WRITE.line]), node, record_from_kernel);
}

#[test]
fn curl_over_http2_as_a_child() {
    assert_same_as_proxy(shell_agent::script(&[WRITE.line]), curl, |lab, agent| {
        let recording = record_by_pid(lab, agent);
        assert!(lab.provider.model_requests().iter().all(|it| it.version == "HTTP/2.0"));
        recording
    });
}

#[test]
fn gemini_cli_found_as_it_starts() {
    use gemini_cli::{command, routing, shell};
    let turns = [shell(WRITE.line), shell(FAIL.line), Turn::say(ANSWER)];
    let script = Script::new(PROMPT, turns).with_aside(&routing());
    assert_same_as_proxy(script, command, record_when_found);
}

#[test]
fn claude_code_found_as_it_starts() {
    assert_same_as_proxy(claude_code::delegating_script(), claude_code::command, record_when_found);
}

#[test]
fn claude_code_under_run_with_both_on() {
    scenario(claude_code::short_script(), |lab| {
        print!("{}", run(&mut with_flags(lab, &["--ebpf"], &claude_code::command(lab))));

        assert_counted_once(lab, &Recording::read(lab));
    });
}

#[test]
fn claude_code_under_run_beside_trace() {
    scenario(claude_code::short_script(), |lab| {
        let recording = record_when_found(lab, &under_wakeline(lab, &claude_code::command(lab)));

        assert_counted_once(lab, &recording);
    });
}

#[test]
fn codex_has_its_processes_though_its_tls_is_unread() {
    scenario(Script::new(PROMPT, [codex::shell(WRITE.line), Turn::say(ANSWER)]), |lab| {
        let recording = record_from_kernel(lab, &codex::command(lab));

        assert_eq!((lab.provider.bills().len(), recording.model_calls().count()), (2, 0));
        assert!(recording.step("unread").problem.is_some());
        assert_eq!(recording.step("tee").input, "tee hello.txt");
        assert_eq!(recording.session.status, "succeeded");
    });
}

#[test]
fn codex_under_run_beside_trace() {
    scenario(Script::new(PROMPT, [codex::shell(WRITE.line), Turn::say(ANSWER)]), |lab| {
        let recording = record_when_found(lab, &under_wakeline(lab, &codex::command(lab)));

        recording.audit(lab);
        assert_eq!(recording.step("tee").input, "tee hello.txt");
    });
}

fn assert_same_as_proxy(
    script: Script,
    agent: fn(&Lab) -> Command,
    trace: fn(&Lab, &Command) -> Recording,
) {
    scenario(script.clone(), |lab| {
        let proxied = record(lab, &agent(lab));
        lab.start_afresh(script);

        let traced = trace(lab, &agent(lab));

        audit(lab, &traced);
        assert!(lab.provider.model_requests().iter().all(|it| it.route == Route::Direct));
        assert_eq!(conversation(&traced), conversation(&proxied));
        assert_eq!(traced.session.totals, proxied.session.totals);
        assert_write_is_under_its_tool(lab, &traced);
    });
}

fn assert_counted_once(lab: &Lab, recording: &Recording) {
    recording.audit(lab);
    recording.assert_sources_include(&["proxy", "ebpf"]);
    assert_write_is_under_its_tool(lab, recording);
}

fn assert_write_is_under_its_tool(lab: &Lab, recording: &Recording) {
    let file = lab.sandbox.workspace().join("hello.txt");
    recording
        .assert_did(WRITE.line, &["tee: tee hello.txt", &format!("write: {}", file.display())]);
}

/// Without the changed files, which only `run` lists.
fn conversation(recording: &Recording) -> Vec<String> {
    recording.tree().lines().filter(|line| !line.contains("files: ")).map(str::to_owned).collect()
}

fn record_by_pid(lab: &Lab, agent: &Command) -> Recording {
    let agent = Held::before_exec(lab, agent);
    let tracer = Tracer::follow(lab, &agent);
    agent.finish();
    tracer.finish()
}

fn record_when_found(lab: &Lab, agent: &Command) -> Recording {
    let tracer = Tracer::start(lab, &[]);
    print!("{}", run(lab.wrap(agent.get_program(), agent).args(agent.get_args())));
    tracer.finish()
}

fn python(lab: &Lab) -> Command {
    with_argument(sdk::python(lab, "openai_client.py"), PROMPT)
}

fn node(lab: &Lab) -> Command {
    with_argument(sdk::node(lab, "openai_client.mjs"), PROMPT)
}

fn curl(lab: &Lab) -> Command {
    with_argument(shell_agent::command(lab), "--curl")
}

fn with_argument(mut command: Command, argument: &str) -> Command {
    command.arg(argument);
    command
}
