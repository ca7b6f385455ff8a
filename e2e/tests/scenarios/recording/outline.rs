//! A session's tree as text, which a scenario compares with the tree that it expects.

use super::Recording;
use super::json::{Kind, Step};
use crate::provider::Speaker;

impl Recording {
    /// Compares the conversation with `expected`: one step to a line, indented under its parent.
    ///
    /// Side calls are left out, since they race with the conversation. The audit covers them. So are
    /// processes, and a framework's plumbing unless it failed: what is inside moves up a level.
    pub(crate) fn assert_tree(&self, expected: &str) {
        let (tree, expected) = (self.tree(), dedent(expected));
        assert!(tree == expected, "recorded:\n{tree}\n\nexpected:\n{expected}");
    }

    pub(crate) fn tree(&self) -> String {
        self.outline(None, 0).join("\n")
    }

    fn outline(&self, parent: Option<&str>, depth: usize) -> Vec<String> {
        let mut lines = Vec::new();
        for step in self.children(parent) {
            let line = label(step).map(|label| format!("{}{label}", "  ".repeat(depth)));
            let inner_depth = depth + usize::from(line.is_some());
            lines.extend(line.into_iter().chain(self.outline(Some(&step.id), inner_depth)));
        }
        lines
    }
}

fn label(step: &Step) -> Option<String> {
    let name = match &step.kind {
        Kind::Other if step.status == "ok" || step.sources == ["proxy"] => return None,
        Kind::Process => return None,
        Kind::Model(call) if call.thread.kind == Speaker::Side => return None,
        Kind::Model(_) => "model",
        Kind::Agent => "agent",
        Kind::Approval { decision } => decision.as_deref().unwrap_or("approval"),
        Kind::StateChange => {
            &format!("{}: {}", step.name, step.output.as_str().unwrap_or_default())
        }
        Kind::Tool(_) | Kind::Heal | Kind::Check | Kind::Other => &step.name,
    };
    Some(if step.status == "ok" { name.to_owned() } else { format!("{name}: {}", step.status) })
}

fn dedent(text: &str) -> String {
    let (margin, rest) = text.split_at(text.len() - text.trim_start().len());
    if margin.is_empty() { text.to_owned() } else { rest.replace(margin, "\n") }
}
