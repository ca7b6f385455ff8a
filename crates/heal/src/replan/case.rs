//! A trouble and what led to it, as the agent and a reviewer are told of it.

use serde::Serialize;
use serde_json::{Value, json};
use wakeline_model::estimate;

use super::history::{Entry, History, IN_FULL, KEPT_BYTES, clip};
use super::{Trigger, Trouble};

const LONGEST_QUOTE: usize = 160;

#[derive(Debug, Clone)]
pub struct Case {
    pub trouble: Trouble,
    /// From 1.
    pub number: u32,
    pub(super) summary_tokens: u32,
    pub(super) history: History,
}

/// Its JSON is what a reviewer gets, so it may only grow.
#[derive(Debug, Serialize)]
struct Summary<'a> {
    task: String,
    #[serde(flatten)]
    trouble: &'a Trouble,
    replan: u32,
    older: Option<String>,
    earlier: Vec<Brief<'a>>,
    recent: Vec<Full<'a>>,
}

#[derive(Debug, Serialize)]
struct Brief<'a> {
    step: u64,
    tool: &'a str,
    outcome: String,
}

#[derive(Debug, Serialize)]
struct Full<'a> {
    #[serde(flatten)]
    brief: Brief<'a>,
    arguments: String,
    result: String,
}

impl Case {
    /// Before anything is cut to size, which would hide a secret from the patterns.
    pub fn redact(&mut self, redact: impl FnMut(&mut String)) {
        self.history.texts().for_each(redact);
    }

    /// The longest texts give way until it is within the budget.
    pub fn summary(&self) -> Value {
        let sizes = std::iter::successors(Some(KEPT_BYTES / 2), |it| (*it > 0).then(|| it * 3 / 4));
        let budget = u64::from(self.summary_tokens);
        let fits = |summary: &Value| estimate::of_text(&summary.to_string()) <= budget;
        let mut summaries = sizes.map(|bytes| json!(self.summary_of(bytes)));
        summaries.find(fits).unwrap_or_else(|| {
            json!(Summary { older: None, earlier: Vec::new(), ..self.summary_of(0) })
        })
    }

    /// Plain facts, few enough for a small model. `advice` is a reviewer's.
    pub fn note(&self, advice: Option<&str>) -> String {
        let finding = format!("[Wakeline] {}.", self.trouble.finding);
        let mut recent = self.history.steps.iter().rev().take(IN_FULL);
        let shown_by = recent.find(|it| Some(it.number) == self.trouble.step);
        let outlook = match advice {
            Some(advice) => {
                format!("A reviewer of this run says: {advice}")
            }
            None => outlook(self.trouble.trigger).to_owned(),
        };
        Vec::from_iter([finding].into_iter().chain(shown_by.map(told)).chain([outlook])).join(" ")
    }

    fn summary_of(&self, bytes: usize) -> Summary<'_> {
        let steps = self.history.steps.iter();
        let earlier = steps.len().saturating_sub(IN_FULL);
        let full = |entry| Full {
            brief: Brief::of(entry, bytes),
            arguments: clip(&entry.arguments, bytes),
            result: clip(&entry.result, bytes),
        };
        Summary {
            task: clip(&self.history.task, bytes),
            trouble: &self.trouble,
            replan: self.number,
            older: self.history.older(),
            earlier: steps.clone().take(earlier).map(|it| Brief::of(it, bytes)).collect(),
            recent: steps.skip(earlier).map(full).collect(),
        }
    }
}

impl<'a> Brief<'a> {
    fn of(entry: &'a Entry, bytes: usize) -> Self {
        let outcome = match &entry.complaint {
            Some(line) => format!("failed: {}", clip(line, bytes.min(LONGEST_QUOTE))),
            None if entry.has_failed => "failed".to_owned(),
            None => "ok".to_owned(),
        };
        Self { step: entry.number, tool: &entry.tool, outcome }
    }
}

fn told(entry: &Entry) -> String {
    let call = quoted(&entry.arguments);
    match entry.complaint.as_ref().unwrap_or(&entry.result) {
        result if result.is_empty() => format!("The call {call} gave no output."),
        result => format!("The call {call} gave {}.", quoted(result)),
    }
}

/// As a JSON string on one line, so that nothing in it can pass for Wakeline's own words.
fn quoted(text: &str) -> Value {
    clip(&Vec::from_iter(text.split_whitespace()).join(" "), LONGEST_QUOTE).into()
}

fn outlook(trigger: Trigger) -> &'static str {
    match trigger {
        Trigger::TestRegression => "They passed before the latest changes.",
        Trigger::LowToolSuccess => "This approach is not working. A different one may.",
        Trigger::DeadLoop | Trigger::RepeatedError | Trigger::NoProgress => {
            "Doing the same again is unlikely to help. A different approach may."
        }
    }
}
