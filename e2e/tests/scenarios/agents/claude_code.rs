use std::process::Command;

use serde_json::{Value, json};

use crate::lab::{Lab, tools};
use crate::provider::{Script, Turn};
use crate::task::{ANSWER, COUNT, FAIL, PROMPT, SUB_ANSWER, SUB_PROMPT, WRITE};

pub(crate) fn command(lab: &Lab) -> Command {
    let mut command = program(lab);
    command.args(["--allowedTools", "Bash", "-p", PROMPT]);
    command
}

pub(crate) fn without_retries(lab: &Lab) -> Command {
    let mut command = command(lab);
    command.env("CLAUDE_CODE_MAX_RETRIES", "0");
    command
}

pub(crate) fn with_mcp_server(lab: &Lab, server: &Value) -> Command {
    let servers = json!({ "mcpServers": { "archive": server } });
    let mut command = command(lab);
    command.args(["--mcp-config", &servers.to_string(), "--allowedTools", "mcp__archive"]);
    command
}

/// Past its welcome tour. It asks before it runs a command.
pub(crate) fn interactive(lab: &Lab) -> Command {
    let workspace = lab.sandbox.workspace().display().to_string();
    let projects = json!({ workspace: { "hasTrustDialogAccepted": true } });
    lab.write_home(
        ".claude.json",
        &json!({ "hasCompletedOnboarding": true, "projects": projects }),
    );

    let mut command = program(lab);
    // It would ask whether to use an API key, and have a model judge each command.
    command.env_remove("ANTHROPIC_API_KEY").env("CLAUDE_CODE_OAUTH_TOKEN", "dummy-login-token");
    command.args(["--permission-mode", "default"]);
    command
}

fn program(lab: &Lab) -> Command {
    lab.command(tools::native("@anthropic-ai/claude-code", "claude"))
}

/// The task at its shortest: one command, then the answer.
pub(crate) fn short_script() -> Script {
    Script::new(PROMPT, [shell(WRITE.line), Turn::say(ANSWER)])
}

/// A command that works, one that fails, and a sub-agent.
pub(crate) fn delegating_script() -> Script {
    let wait = Turn::say("The count is under way.");
    let turns = [shell(WRITE.line), shell(FAIL.line), delegate(), wait, Turn::say(ANSWER)];
    Script::new(PROMPT, turns)
        .with_sub_agent(SUB_PROMPT, [shell(COUNT.line), Turn::say(SUB_ANSWER)])
}

pub(crate) fn shell(line: &str) -> Turn {
    Turn::call("Bash", json!({ "command": line }))
}

pub(crate) fn look_up() -> Turn {
    Turn::call("mcp__archive__lookup", json!({}))
}

/// The sub-agent runs in the background, and its end wakes the parent for another turn.
fn delegate() -> Turn {
    let kind = "general-purpose";
    Turn::call(
        "Agent",
        json!({ "description": "Count", "prompt": SUB_PROMPT, "subagent_type": kind }),
    )
}
