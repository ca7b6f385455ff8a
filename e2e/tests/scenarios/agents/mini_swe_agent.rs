use std::process::Command;

use serde_json::json;

use crate::lab::{Lab, tools};
use crate::provider::Turn;
use crate::task::PROMPT;

pub(crate) fn command(lab: &Lab) -> Command {
    let mut command = lab.command(tools::installed("python/bin/mini"));
    command
        .args(["--yolo", "--exit-immediately", "--model", "openai/gpt-4o", "--task", PROMPT])
        .env("MSWEA_CONFIGURED", "true")
        // It cannot download prices here, and must neither wait for them nor insist on them.
        .env("MSWEA_COST_TRACKING", "ignore_errors")
        .env("LITELLM_LOCAL_MODEL_COST_MAP", "true");
    command
}

/// The SDK under it still tries three times.
pub(crate) fn without_retries(lab: &Lab) -> Command {
    let mut command = command(lab);
    command.env("MSWEA_MODEL_RETRY_STOP_AFTER_ATTEMPT", "1");
    command
}

pub(crate) fn shell(line: &str) -> Turn {
    Turn::call("bash", json!({ "command": line }))
}

/// The agent ends with this call, so its result is never sent to the model.
pub(crate) fn submit() -> Turn {
    shell("echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT")
}
