use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use wakeline_e2e::DUMMY_KEY;

use crate::lab::{Lab, tools};
use crate::provider::{ToolCall, Turn};
use crate::task::{PROMPT, SUB_PROMPT};

pub(crate) fn command(lab: &Lab) -> Command {
    let mut command = program(lab);
    command.args(["exec", "--skip-git-repo-check", "--sandbox", "danger-full-access", PROMPT]);
    command
}

/// The built-in provider's retries cannot be set, so this is another at the same address.
pub(crate) fn without_retries(lab: &Lab) -> Command {
    let provider = "model_providers.once={name='OpenAI',base_url='https://api.openai.com/v1',\
                    env_key='OPENAI_API_KEY',request_max_retries=0,stream_max_retries=0}";
    let mut command = command(lab);
    command.args(["-c", provider, "-c", "model_provider='once'"]);
    command
}

pub(crate) fn with_mcp_server(lab: &Lab, server: &Value) -> Command {
    let (program, arguments) = (&server["command"], &server["args"]);
    let server = format!("{{command={program},args={arguments},required=true}}");
    let mut command = command(lab);
    command.args(["-c", &format!("mcp_servers.archive={server}")]);
    command
}

/// It asks before a command leaves its sandbox.
pub(crate) fn interactive(lab: &Lab) -> Command {
    let mut command = in_terminal(lab);
    command.args(["--ask-for-approval", "on-request", "--sandbox", "read-only"]);
    command
}

/// Logged in, in a folder that it trusts.
pub(crate) fn in_terminal(lab: &Lab) -> Command {
    lab.write_home(".codex/auth.json", &json!({ "OPENAI_API_KEY": DUMMY_KEY }));
    let trust = format!("[projects.{}]\ntrust_level = 'trusted'", json!(lab.sandbox.workspace()));
    fs::write(lab.sandbox.home().join(".codex/config.toml"), trust).unwrap();
    program(lab)
}

fn program(lab: &Lab) -> Command {
    lab.command(tools::installed("node/node_modules/.bin/codex"))
}

pub(crate) fn shell(line: &str) -> Turn {
    execute(&json!({ "cmd": line }))
}

pub(crate) fn shell_outside_sandbox(line: &str) -> Turn {
    execute(&json!({ "cmd": line, "sandbox_permissions": "require_escalated" }))
}

/// Codex reaches the shell through a tool that takes JavaScript.
fn execute(arguments: &Value) -> Turn {
    Turn::call("exec", format!("text(await tools.exec_command({arguments}));").into())
}

pub(crate) fn look_up() -> Turn {
    Turn::call("exec", "text(await tools.mcp__archive__lookup({}));".into())
}

/// The sub-agent runs in the background, on a copy of its parent's history.
pub(crate) fn delegate() -> Turn {
    collaborate("spawn_agent", json!({ "task_name": "count", "message": SUB_PROMPT }))
}

pub(crate) fn wait_for_sub_agent() -> Turn {
    collaborate("wait_agent", json!({}))
}

fn collaborate(name: &'static str, arguments: Value) -> Turn {
    Turn::Call(ToolCall { namespace: Some("collaboration"), ..ToolCall::new(name, arguments) })
}
