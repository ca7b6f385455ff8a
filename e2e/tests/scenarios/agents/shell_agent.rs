//! The smallest agent. It runs on the system's Python, which every user may start.

use std::fs;
use std::process::Command;

use serde_json::json;

use super::sdk::clients;
use crate::lab::Lab;
use crate::provider::{Script, ToolCall, Turn};
use crate::task::{ANSWER, PROMPT};

const PROGRAM: &str = "shell_agent.py";

/// The settings that make it known as an agent.
pub(crate) const RULE: &str =
    "trace.agents = [{ name = 'shell-agent', pattern = 'shell_agent.py' }]";

pub(crate) fn command(lab: &Lab) -> Command {
    with_prompt(lab, PROMPT)
}

pub(crate) fn with_prompt(lab: &Lab, prompt: &str) -> Command {
    let program = lab.sandbox.scratch().join(PROGRAM);
    fs::copy(clients().join("python").join(PROGRAM), &program).unwrap();
    let mut command = lab.command("python3");
    command.arg(program).arg(prompt);
    command
}

/// The model runs `lines` one by one, and then answers.
pub(crate) fn script(lines: &[&str]) -> Script {
    let calls = lines.iter().map(|line| shell(line));
    Script::new(PROMPT, Vec::from_iter(calls.chain([Turn::say(ANSWER)])))
}

pub(crate) fn shell(line: &str) -> Turn {
    Turn::Call(call(line))
}

pub(crate) fn shells_at_once(first: &str, second: &str) -> Turn {
    Turn::Call(ToolCall { beside: vec![call(second)], ..call(first) })
}

fn call(line: &str) -> ToolCall {
    ToolCall::new("shell", json!({ "command": line }))
}
