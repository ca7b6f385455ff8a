//! `import`, with logs in the shapes that the agents write.

pub(crate) mod claude_code;
mod codex;
mod corpus;
mod files;
mod gemini_cli;
mod opencode;
mod trajectories;
mod watching;

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::User;

pub(crate) fn jsonl<'a>(records: impl IntoIterator<Item = &'a Value>) -> String {
    records.into_iter().map(|record| format!("{record}\n")).collect()
}

fn at(second: u32) -> String {
    format!("2026-05-01T12:{:02}:{:02}.000Z", second / 60, second % 60)
}

impl User {
    /// Into the folder that [`Self::import`] reads.
    pub(crate) fn save(&self, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.sandbox.workspace().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub(crate) fn import(&self) -> String {
        self.text(&["import", "."])
    }

    fn who_imported(records: &[Value]) -> Self {
        let me = Self::new();
        me.save("log.jsonl", jsonl(records));
        me.import();
        me
    }

    /// Calls, input tokens and output tokens.
    pub(crate) fn counts(&self) -> Value {
        let total = &self.json(&["token", "--period", "all"])["total"];
        json!([
            total["model_calls"],
            total["usage"]["input_tokens"],
            total["usage"]["output_tokens"]
        ])
    }

    /// Each step as its kind, name and any trouble, indented by its depth.
    pub(crate) fn outline(&self, session: &str) -> Vec<String> {
        let steps = self.json(&["show", session])["steps"].take();
        let steps = steps.as_array().unwrap();
        let parent = |step: &&Value| steps.iter().find(|it| it["id"] == step["parent_id"]);
        let line = |step| {
            let indent = "  ".repeat(std::iter::successors(Some(step), parent).count() - 1);
            let [kind, name, status] =
                ["kind", "name", "status"].map(|it| Value::as_str(&step[it]).unwrap());
            format!("{indent}{kind} {name}: {status}").replace(": ok", "")
        };
        steps.iter().map(line).collect()
    }
}
