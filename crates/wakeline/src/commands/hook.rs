//! What an agent runs as its hook. It bypasses the parser of arguments, whose exit code for a
//! mistake is the one with which a hook blocks, and it never fails.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::json;
use wakeline_engine::control::{self, HookEvent, Request};

use crate::ui;

/// The agent's own time-out for the hook comes first.
const PATIENCE: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Deserialize)]
struct Input {
    hook_event_name: HookEvent,
}

/// `run` is the folder of the run. Saying nothing leaves every decision to the agent.
pub(crate) fn execute(run: Option<OsString>) {
    if let Ok(Some(reason)) = ask(run) {
        let _ = ui::print(&format!("{}\n", json!({"decision": "block", "reason": reason})));
    }
}

fn ask(run: Option<OsString>) -> Result<Option<String>> {
    let run = run.or_else(|| std::env::var_os("WAKELINE_RUN")).context("no run")?;
    let input = Input::deserialize(&mut serde_json::Deserializer::from_reader(io::stdin().lock()))?;
    control::ask(Path::new(&run), &Request::Hook(input.hook_event_name), PATIENCE)
}
