//! What is remembered of a conversation's steps: less of each, the older it is.

use std::collections::{BTreeMap, VecDeque};

use serde_json::Value;
use wakeline_analyze::shown_command;
use wakeline_analyze::signs::Output;
use wakeline_model::ToolCall;

pub(super) const IN_FULL: usize = 5;
const IN_BRIEF: usize = 15;
/// Twice what is ever shown, so that a secret which this cuts in two is not shown either.
pub(super) const KEPT_BYTES: usize = 16 << 10;
const LONGEST_NAME: usize = 80;
const MOST_TALLIED: usize = 8;

#[derive(Debug, Clone, Default)]
pub(super) struct History {
    /// What the user last asked for.
    pub(super) task: String,
    /// The latest last.
    pub(super) steps: VecDeque<Entry>,
    older: Tally,
}

#[derive(Debug, Clone)]
pub(super) struct Entry {
    pub(super) number: u64,
    pub(super) tool: String,
    pub(super) has_failed: bool,
    /// The line that says what went wrong.
    pub(super) complaint: Option<String>,
    /// Empty once it is not among the last few, as is the result.
    pub(super) arguments: String,
    pub(super) result: String,
}

#[derive(Debug, Clone, Default)]
struct Tally {
    steps: u64,
    failures: u64,
    by_tool: BTreeMap<String, u64>,
}

impl History {
    pub(super) fn push(&mut self, call: &ToolCall, output: &Output<'_>) {
        let complaint = output.complaint(false).map(|line| clip(line, KEPT_BYTES / 8));
        self.steps.push_back(Entry {
            number: self.steps.back().map_or(1, |last| last.number + 1),
            tool: clip(&call.name, LONGEST_NAME),
            has_failed: output.tells_of_failure() || complaint.is_some(),
            complaint,
            arguments: clip(&shown(&call.arguments), KEPT_BYTES),
            result: clip(output.text(), KEPT_BYTES),
        });
        if let Some(entry) = self.steps.iter_mut().nth_back(IN_FULL) {
            (entry.arguments, entry.result) = Default::default();
        }
        let is_full = self.steps.len() > IN_FULL + IN_BRIEF;
        self.older.add(self.steps.pop_front_if(|_| is_full));
    }

    pub(super) fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        let steps =
            self.steps.iter_mut().flat_map(|Entry { complaint, arguments, result, .. }| {
                complaint.iter_mut().chain([arguments, result])
            });
        steps.chain([&mut self.task])
    }

    /// All that came before `steps`, in a line.
    pub(super) fn older(&self) -> Option<String> {
        let Tally { steps, failures, by_tool } = &self.older;
        let tools = Vec::from_iter(by_tool.iter().map(|(tool, count)| format!("{count} {tool}")));
        (*steps > 0).then(|| format!("Steps 1 to {steps}: {}; {failures} failed", tools.join(", ")))
    }
}

impl Tally {
    fn add(&mut self, entry: Option<Entry>) {
        let Some(Entry { tool, has_failed, .. }) = entry else { return };
        self.steps += 1;
        self.failures += u64::from(has_failed);
        let has_room = self.by_tool.len() < MOST_TALLIED || self.by_tool.contains_key(&tool);
        *self.by_tool.entry(if has_room { tool } else { "other".to_owned() }).or_default() += 1;
    }
}

fn shown(arguments: &Value) -> String {
    shown_command(arguments).unwrap_or_else(|| arguments.to_string())
}

/// Both ends of a text that is longer than `bytes`.
pub(super) fn clip(text: &str, bytes: usize) -> String {
    let text = text.trim();
    if text.len() <= bytes {
        return text.to_owned();
    }
    let head = &text[..text.floor_char_boundary(bytes / 2)];
    let tail = &text[text.ceil_char_boundary(text.len() - bytes / 2)..];
    format!("{head}[…]{tail}")
}
