//! What a scenario has to know of an agent.

use std::process::Command;

use serde_json::Value;

use crate::agents::{claude_code, codex, gemini_cli, mini_swe_agent};
use crate::lab::Lab;
use crate::provider::{Script, Turn};
use crate::task::{ANSWER, PROMPT};

pub(super) struct Agent {
    pub(super) command: fn(&Lab) -> Command,
    pub(super) without_retries: fn(&Lab) -> Command,
    pub(super) shell: fn(&str) -> Turn,
    /// How its model says that it is done.
    pub(super) done: Turn,
    pub(super) has_stop_hook: bool,
    pub(super) mcp: Option<Mcp>,
}

pub(super) struct Mcp {
    /// Starts it with a server, given as `command` and `args`, under the name `archive`.
    pub(super) command: fn(&Lab, &Value) -> Command,
    /// Calls that server's tool `lookup`.
    pub(super) look_up: Turn,
}

impl Agent {
    pub(super) fn claude_code() -> Self {
        use claude_code::{command, look_up, shell, with_mcp_server, without_retries};
        let mcp = Some(Mcp { command: with_mcp_server, look_up: look_up() });
        Self { command, without_retries, shell, done: Turn::say(ANSWER), has_stop_hook: true, mcp }
    }

    pub(super) fn codex() -> Self {
        use codex::{command, look_up, shell, with_mcp_server, without_retries};
        let mcp = Some(Mcp { command: with_mcp_server, look_up: look_up() });
        Self { command, without_retries, shell, done: Turn::say(ANSWER), has_stop_hook: true, mcp }
    }

    pub(super) fn gemini_cli() -> Self {
        use gemini_cli::{look_up, shell, with_mcp_server, without_retries};
        let command = gemini_cli::without_loop_detection;
        let mcp = Some(Mcp { command: with_mcp_server, look_up: look_up() });
        Self { command, without_retries, shell, done: Turn::say(ANSWER), has_stop_hook: false, mcp }
    }

    pub(super) fn mini_swe_agent() -> Self {
        use mini_swe_agent::{command, shell, submit, without_retries};
        Self { command, without_retries, shell, done: submit(), has_stop_hook: false, mcp: None }
    }

    /// The model runs `lines` one by one, and then says that it is done.
    pub(super) fn runs(&self, lines: &[impl AsRef<str>]) -> Vec<Turn> {
        let calls = lines.iter().map(|line| (self.shell)(line.as_ref()));
        calls.chain([self.done.clone()]).collect()
    }
}

pub(super) fn script(turns: Vec<Turn>) -> Script {
    Script::new(PROMPT, turns).with_aside(&gemini_cli::routing())
}
