//! The `mcp` commands, with the test as the client, and small mock servers.

mod proxy;
mod serve;
mod shutdown;
pub(crate) mod wrap;

use serde_json::{Value, json};

use crate::support::User;

pub(crate) fn call(id: u32, tool: &str, arguments: Value) -> String {
    let params = json!({"name": tool, "arguments": arguments});
    json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params}).to_string()
}

pub(crate) fn answer(id: u32, text: &str) -> String {
    let result = json!({"content": [{"type": "text", "text": text}]});
    json!({"jsonrpc": "2.0", "id": id, "result": result}).to_string()
}

/// A shell script that answers each line with the next of `replies`, and ends with its input.
pub(crate) fn server(replies: &[String]) -> String {
    let turns = replies.iter().map(|reply| format!("read -r _; printf '%s\\n' '{reply}'; "));
    turns.collect::<String>() + "cat >/dev/null"
}

/// The name and status of each step of the last session.
fn outline(me: &User) -> Vec<String> {
    let line = |step: &Value| format!("{} {}", step["name"], step["status"]).replace('"', "");
    me.steps().iter().map(line).collect()
}
