use std::process::Command;

use serde_json::{Value, json};

use crate::lab::{Lab, tools};
use crate::provider::Turn;
use crate::task::{PROMPT, SUB_ANSWER, SUB_PROMPT};

pub(crate) fn command(lab: &Lab) -> Command {
    let mut command = program(lab);
    command.args(["--yolo", "--skip-trust", "--prompt", PROMPT]);
    command
}

pub(crate) fn without_retries(lab: &Lab) -> Command {
    with_settings(lab, &json!({ "general": { "maxAttempts": 1 } }))
}

/// By default it ends a turn in which one call comes five times in a row.
pub(crate) fn without_loop_detection(lab: &Lab) -> Command {
    with_settings(lab, &json!({ "model": { "disableLoopDetection": true } }))
}

pub(crate) fn with_mcp_server(lab: &Lab, server: &Value) -> Command {
    let mut command = with_settings(lab, &json!({ "mcpServers": { "archive": server } }));
    // Its flag for this comes too late for servers to be started.
    command.env("GEMINI_CLI_TRUST_WORKSPACE", "true");
    command
}

fn with_settings(lab: &Lab, settings: &Value) -> Command {
    lab.write_home(".gemini/settings.json", settings);
    command(lab)
}

/// It asks before it runs a command. The first prompt is to follow.
pub(crate) fn interactive(lab: &Lab) -> Command {
    let auth = json!({ "selectedType": "gemini-api-key" });
    lab.write_home(".gemini/settings.json", &json!({ "security": { "auth": auth } }));
    let mut command = program(lab);
    command.args(["--skip-trust", "--prompt-interactive"]);
    command
}

fn program(lab: &Lab) -> Command {
    lab.command(tools::installed("node/node_modules/.bin/gemini"))
}

/// The reply to the side call by which each agent and sub-agent picks its model.
pub(crate) fn routing() -> Value {
    json!({ "complexity_reasoning": "A small job", "complexity_score": 1 })
}

pub(crate) fn shell(line: &str) -> Turn {
    Turn::call("run_shell_command", json!({ "command": line }))
}

pub(crate) fn look_up() -> Turn {
    Turn::call("mcp_archive_lookup", json!({}))
}

pub(crate) fn delegate() -> Turn {
    Turn::call("invoke_agent", json!({ "agent_name": "generalist", "prompt": SUB_PROMPT }))
}

/// A sub-agent ends with this call, so its result is never sent to the model.
pub(crate) fn report_back() -> Turn {
    Turn::call("complete_task", json!({ "result": { "response": SUB_ANSWER } }))
}
