//! An MCP tool fails twice before it answers, and the model gives up at the first error.

use std::path::Path;

use serde_json::json;

use super::agent::{Agent, script};
use super::trial::trial;
use crate::lab::{Lab, tools};
use crate::task::WRITE;

for_agents!(it_is_called_again: claude_code, codex, gemini_cli);

fn it_is_called_again(agent: &Agent) {
    let mcp = agent.mcp.as_ref().unwrap();
    let script = script(vec![mcp.look_up.clone(), agent.done.clone()])
        .with_sequel(&["Found in the archive"], agent.runs(&[WRITE.line]));
    let command = |lab: &Lab| {
        let server = Path::new(env!("CARGO_MANIFEST_DIR")).join("clients/node/flaky_server.mjs");
        let wrapped = json!(["mcp", "wrap", "--", "node", server]);
        (mcp.command)(lab, &json!({ "command": tools::wakeline(), "args": wrapped }))
    };
    trial(script, "", command, |trial| {
        let unaided = trial.unaided();
        assert!(!unaided.is_task_done());
        assert!(unaided.conversations[1].iter().any(|it| it.mentions("temporarily unavailable")));

        let healed = trial.healed(&["--heal"], "heal.retry.first_wait = '20ms'");
        healed.assert_repaired_by(&["retry"; 2]);
    });
}
