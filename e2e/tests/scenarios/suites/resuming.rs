//! The other ways in which a killed agent carries on: each agent's own, in a terminal too, and a summary.

use std::fs;
use std::process::Command;

use serde_json::json;

use crate::agents::{claude_code, codex, gemini_cli, mini_swe_agent};
use crate::crash::{self, HISTORY, SUMMARY};
use crate::lab::{Lab, Terminal, run, scenario};
use crate::provider::{Script, Turn};
use crate::recording::{Recording, under_wakeline};
use crate::task::{ANSWER, PROMPT};

#[test]
fn codex_carries_on_with_its_history() {
    scenario(with_history(codex::shell), |lab| {
        assert_eq!(crash::kill_and_resume(lab, &codex::command(lab))["method"], "conversation");
    });
}

#[test]
fn gemini_cli_carries_on_with_its_history_and_not_with_a_later_one() {
    const OTHER: &str = "Say something else";
    let script = with_history(gemini_cli::shell)
        .with_sequel(&[OTHER], [Turn::say("Else.")])
        .with_aside(&gemini_cli::routing());
    scenario(script, |lab| {
        let agent = gemini_cli::command(lab);
        crash::kill(lab, &agent);
        let mut other = lab.wrap(agent.get_program(), &agent);
        lab.provider.off_the_books(|| {
            run(other.args(["--yolo", "--skip-trust", "--prompt", OTHER]));
        });
        assert_eq!(crash::finish(lab, &agent)["method"], "conversation");
    });
}

#[test]
fn mini_swe_agent_starts_again_with_a_summary_that_stays_in_place() {
    scenario(crash::script(mini_swe_agent::shell, SUMMARY, mini_swe_agent::submit()), |lab| {
        let plan = crash::kill_and_resume(lab, &mini_swe_agent::command(lab));

        assert_eq!(Recording::read(lab).step("resume note").output, plan["note"]);
        let requests = lab.provider.model_requests();
        let [.., first, second] = requests.as_slice() else { panic!("{requests:#?}") };
        let [first, second] = [first, second].map(|it| it.body["messages"].as_array().unwrap());
        assert!(second.starts_with(first));
    });
}

#[test]
fn codex_without_its_log_gets_a_summary_and_says_so() {
    scenario(crash::script(codex::shell, SUMMARY, Turn::say(ANSWER)), |lab| {
        let agent = codex::command(lab);
        crash::kill(lab, &agent);
        fs::remove_dir_all(lab.sandbox.home().join(".codex")).unwrap();

        let plan = crash::finish(lab, &agent);
        assert!(plan["warnings"][0].to_string().contains("codex has no log of this session"));
    });
}

#[test]
fn interactive_claude_code_comes_back_interactive() {
    let script = with_history(claude_code::shell).with_aside(&json!({ "title": "A greeting" }));
    scenario(script, |lab| {
        let mut agent = claude_code::interactive(lab);
        in_terminal(lab, agent.args([PROMPT, "--allowedTools", "Bash"]), "/exit", |_| {});
    });
}

#[test]
fn interactive_codex_comes_back_interactive() {
    let script = with_history(codex::shell).with_aside(&json!({ "title": "A greeting" }));
    scenario(script, |lab| {
        let mut agent = codex::in_terminal(lab);
        let options = ["--ask-for-approval", "never", "--sandbox", "danger-full-access"];
        in_terminal(lab, agent.args(options).arg(PROMPT), "/quit", |_| {});
    });
}

#[test]
fn interactive_gemini_cli_comes_back_interactive() {
    scenario(with_history(gemini_cli::shell).with_aside(&gemini_cli::routing()), |lab| {
        in_terminal(
            lab,
            gemini_cli::interactive(lab).args([PROMPT, "--yolo"]),
            "/quit",
            |terminal| {
                terminal.wait_for("step 42 of 50");
                terminal.wait_for("Type your message");
                terminal.submit("Go on");
            },
        );
    });
}

fn with_history(shell: fn(&str) -> Turn) -> Script {
    crash::script(shell, HISTORY, Turn::say(ANSWER))
}

fn in_terminal(lab: &Lab, agent: &Command, quit: &str, carry_on: impl FnOnce(&Terminal<'_>)) {
    let terminal = Terminal::open(lab, &under_wakeline(lab, agent));
    crash::kill_in_tool(lab, || terminal.command_pid());
    terminal.wait_for("exit code 137");

    let terminal = Terminal::open(lab, &crash::resume(lab, agent));
    carry_on(&terminal);
    terminal.wait_for(ANSWER);
    terminal.submit(quit);
    terminal.wait_for("exit code 0");
    crash::audit(lab);
}
