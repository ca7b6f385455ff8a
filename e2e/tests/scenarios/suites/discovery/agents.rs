//! Each real agent is found once, while it is in the middle of a tool.

use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::{Running, discover};
use crate::agents::{claude_code, codex, gemini_cli, mini_swe_agent, opencode};
use crate::lab::{Lab, scenario, tools, wait_until};
use crate::provider::{Script, Turn};
use crate::task::PROMPT;

const HANG: &str = "touch hanging; sleep 200";

/// It runs behind launchers, none of which may be taken for it.
fn check(shell: fn(&str) -> Turn, agent: fn(&Lab) -> Command, expected: &Value) {
    scenario(Script::new(PROMPT, [shell(HANG)]), |lab| {
        let agent = agent(lab);
        let mut launcher = lab.wrap(tools::wakeline(), &agent);
        launcher.args(["run", "--", "timeout", "200"]).arg(agent.get_program());
        let _running =
            Running(launcher.args(agent.get_args()).stdin(Stdio::null()).spawn().unwrap());
        wait_until("the agent's tool hangs", || lab.sandbox.workspace().join("hanging").exists());

        let [found] = discover(lab, &[]).try_into().unwrap();
        assert_eq!(&json!([found["agent"], found["traffic"]["kind"], found["instead"]]), expected);
        assert_eq!(found["evidence"]["kind"], "command");
        assert_eq!(found["folder"], json!(lab.sandbox.workspace()));
    });
}

#[test]
fn claude_code_has_tls_functions_without_names() {
    check(claude_code::shell, claude_code::command, &json!(["claude-code", "inferred", []]));
}

#[test]
fn opencode_has_them_too() {
    check(opencode::shell, opencode::command, &json!(["opencode", "inferred", []]));
}

#[test]
fn gemini_cli_is_one_agent_though_it_starts_itself_again() {
    check(gemini_cli::shell, gemini_cli::command, &json!(["gemini-cli", "named", []]));
}

#[test]
fn mini_swe_agent_is_known_by_its_script() {
    check(mini_swe_agent::shell, mini_swe_agent::command, &json!(["mini-swe-agent", "named", []]));
}

#[test]
fn codex_is_judged_by_its_native_program_and_not_by_node() {
    let instead = ["wakeline run", "wakeline import --watch"];
    check(codex::shell, codex::command, &json!(["codex", "unreadable", instead]));
}
