//! The list that an agent keeps of its work, read from its calls to the tools for that.

use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;
use serde::Serialize;
use serde_json::Value;
use wakeline_model::{StepStatus, ThreadKind};

use super::is_in;
use crate::read::StepView;

/// Tools that write the whole list, each with its argument for that and an item's field for its text.
const REWRITING_TOOLS: &[(&str, &str, &str)] = &[
    ("TodoWrite", "todos", "content"),       // Claude Code
    ("todowrite", "todos", "content"),       // opencode
    ("update_plan", "plan", "step"),         // Codex
    ("write_todos", "todos", "description"), // Gemini CLI
];
/// Claude Code's newer list, which it changes item by item and shares with its sub-agents.
const CREATE: &str = "TaskCreate";
const UPDATE: &str = "TaskUpdate";
const PENDING: &str = "pending";

#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Todo {
    pub text: String,
    /// The agent's word, such as `pending`, `in_progress` or `completed`.
    pub status: String,
    #[serde(skip)]
    id: Option<String>,
}

#[derive(Default)]
pub(super) struct Todos(Vec<Todo>);

pub(super) fn is_for_list(tool: &str) -> bool {
    [CREATE, UPDATE].contains(&tool) || REWRITING_TOOLS.iter().any(|(name, ..)| *name == tool)
}

impl Todos {
    pub(super) fn see(
        &mut self,
        step: &StepView,
        arguments: &Value,
        result: impl FnOnce() -> Result<String>,
    ) -> Result<()> {
        match step.name.as_str() {
            _ if matches!(step.status, StepStatus::Error | StepStatus::Cancelled) => {}
            CREATE => self.create(arguments, &result()?),
            UPDATE => self.update(arguments),
            _ if is_in(step, ThreadKind::SubAgent) => {}
            tool => self.rewrite(tool, arguments),
        }
        Ok(())
    }

    pub(super) fn into_list(self) -> Vec<Todo> {
        self.0
    }

    /// Only the result names the item: `Task #1 created successfully: …`.
    fn create(&mut self, arguments: &Value, result: &str) {
        let id = result.strip_prefix("Task #").and_then(|rest| rest.split(' ').next());
        let todo = arguments["subject"].as_str().map(|text| Todo::new(text, PENDING));
        self.0.extend(todo.map(|todo| Todo { id: id.map(str::to_owned), ..todo }));
    }

    fn update(&mut self, arguments: &Value) {
        let is_meant =
            |todo: &&mut Todo| todo.id.as_ref().is_some_and(|id| arguments["taskId"] == *id);
        let Some(todo) = self.0.iter_mut().rfind(is_meant) else { return };
        for (field, name) in [(&mut todo.text, "subject"), (&mut todo.status, "status")] {
            if let Some(value) = arguments[name].as_str() {
                value.clone_into(field);
            }
        }
        self.0.retain(|todo| todo.status != "deleted");
    }

    fn rewrite(&mut self, tool: &str, arguments: &Value) {
        if let Some(list) = in_arguments(tool, arguments).or_else(|| in_script(arguments.as_str()?))
        {
            self.0 = list;
        }
    }
}

impl Todo {
    fn new(text: &str, status: &str) -> Self {
        Self { text: text.to_owned(), status: status.to_owned(), id: None }
    }
}

fn in_arguments(tool: &str, arguments: &Value) -> Option<Vec<Todo>> {
    let (_, list, text) = REWRITING_TOOLS.iter().find(|(name, ..)| *name == tool)?;
    let todo = |item: &Value| {
        Some(Todo::new(item[text].as_str()?, item["status"].as_str().unwrap_or(PENDING)))
    };
    Some(arguments[list].as_array()?.iter().filter_map(todo).collect())
}

/// Codex may call its tools from JavaScript.
pub fn in_script(script: &str) -> Option<Vec<Todo>> {
    static FIELD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"\b(step|status)["']?\s*:\s*("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"#)
            .expect("a valid pattern")
    });
    let (_, call) = script.rsplit_once("tools.update_plan(")?;
    let fields = Vec::from_iter(FIELD.captures_iter(call).map(|found| found.extract().1));
    let values = |wanted| {
        fields.iter().filter(move |[name, _]| *name == wanted).map(|[_, literal]| unquoted(literal))
    };
    let items = values("step").zip(values("status"));
    let list = Vec::from_iter(items.map(|(text, status)| Todo::new(&text, &status)));
    (!list.is_empty()).then_some(list)
}

fn unquoted(literal: &str) -> String {
    let inside = &literal[1..literal.len() - 1];
    serde_json::from_str(literal).unwrap_or_else(|_| inside.replace("\\'", "'"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn shown(todos: &Todos) -> Vec<String> {
        todos.0.iter().map(|todo| format!("{}: {}", todo.status, todo.text)).collect()
    }

    #[test]
    fn each_agents_list_replaces_the_one_before() {
        let script = r#"await tools.update_plan({plan: [{status: 'completed', step: 'Read'},
            {"step": "Fix \"it\"", "status": "in_progress"}]});"#;
        let items = |text: &str| json!([{text: "Read", "status": "completed"}, {text: "Fix \"it\"", "status": "in_progress"}]);
        for (tool, arguments) in [
            ("TodoWrite", json!({"todos": items("content")})),
            ("todowrite", json!({"todos": items("content")})),
            ("update_plan", json!({"plan": items("step")})),
            ("write_todos", json!({"todos": items("description")})),
            ("exec", json!(script)),
        ] {
            let mut todos = Todos(vec![Todo::new("Old", PENDING)]);
            todos.rewrite(tool, &arguments);
            todos.rewrite("Bash", &json!({"todos": []}));
            assert_eq!(shown(&todos), ["completed: Read", "in_progress: Fix \"it\""], "{tool}");
        }
    }

    #[test]
    fn items_are_changed_by_the_id_that_their_result_gave() {
        let mut todos = Todos::default();
        for (id, subject) in [(7, "Read"), (8, "Fix"), (9, "Boast")] {
            todos.create(&json!({"subject": subject}), &format!("Task #{id} created successfully"));
        }
        todos.update(&json!({"taskId": "7", "status": "completed"}));
        todos.update(&json!({"taskId": "8", "subject": "Fix it"}));
        todos.update(&json!({"taskId": "9", "status": "deleted"}));
        todos.update(&json!({"taskId": "1", "status": "completed"}));
        assert_eq!(shown(&todos), ["completed: Read", "pending: Fix it"]);
    }
}
