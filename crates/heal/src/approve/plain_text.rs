//! What an agent without tools may run of a reply's text.

use serde_json::json;
use wakeline_model::ToolCall;

/// Each fenced block is a call of the tool that its language names.
pub(super) fn blocks(text: &str) -> impl Iterator<Item = ToolCall> {
    let fenced = text.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    fenced.map(|(language, code)| call(language.trim(), code.trim()))
}

/// For a format that only the agent knows.
pub(super) fn whole(text: &str) -> ToolCall {
    call("", text)
}

fn call(tool: &str, command: &str) -> ToolCall {
    let name = if tool.is_empty() { "text" } else { tool };
    ToolCall { id: None, name: name.to_owned(), arguments: json!({ "command": command }) }
}
