use serde_json::{Value, json};

use crate::json::{Grow, Read};

/// Where in its item a kind of delta goes.
pub(super) struct Delta {
    pub name: &'static str,
    item_type: &'static str,
    /// The list that holds the part, and the part's type. `None` for a field of the item itself.
    part: Option<(&'static str, &'static str)>,
    pub key: &'static str,
}

static DELTAS: [Delta; 8] = [
    Delta::new("output_text", "message", "text").in_part("content", "output_text"),
    Delta::new("refusal", "message", "refusal").in_part("content", "refusal"),
    Delta::new("reasoning_text", "reasoning", "text").in_part("content", "reasoning_text"),
    Delta::new("reasoning_summary_text", "reasoning", "text").in_part("summary", "summary_text"),
    Delta::new("function_call_arguments", "function_call", "arguments"),
    Delta::new("custom_tool_call_input", "custom_tool_call", "input"),
    Delta::new("mcp_call_arguments", "mcp_call", "arguments"),
    Delta::new("code_interpreter_call_code", "code_interpreter_call", "code"),
];

impl Delta {
    const fn new(name: &'static str, item_type: &'static str, key: &'static str) -> Self {
        Self { name, item_type, part: None, key }
    }

    const fn in_part(self, list: &'static str, part_type: &'static str) -> Self {
        Self { part: Some((list, part_type)), ..self }
    }

    pub(super) fn named(name: &str) -> Option<&'static Self> {
        DELTAS.iter().find(|delta| delta.name == name)
    }

    /// The kind that fills this item or part itself.
    pub(super) fn filling(holder: &Value) -> Option<&'static Self> {
        let holder_type = |delta: &Self| delta.part.map_or(delta.item_type, |(_, kind)| kind);
        DELTAS.iter().find(|delta| holder["type"] == holder_type(delta))
    }

    pub(super) fn apply(&self, event: &Value, item: &mut Value) {
        let Some(text) = event["delta"].as_str() else { return };
        item.make_object().entry("type").or_insert_with(|| self.item_type.into());
        let holder = match self.part {
            None => item,
            Some((list, part_type)) => {
                let index = event["content_index"].or(&event["summary_index"]).count();
                let part = item.field(list).element(index.unwrap_or(0));
                if part.is_null() {
                    *part = json!({"type": part_type});
                }
                part
            }
        };
        holder.field(self.key).append_text(text);
    }
}
