use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[derive(strum::EnumString, strum::VariantNames)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Mode {
    /// Only explicit limits and checks act.
    #[default]
    Off,
    /// Records what it would do, and does none of it.
    DryRun,
    On,
}

/// It is recorded as a `heal` step before it is carried out.
#[derive(Debug, Clone, PartialEq)]
pub struct Action {
    pub kind: ActionKind,
    /// What set it off, in a sentence.
    pub trigger: String,
    /// Figures, and `note` for what the agent is told.
    pub facts: Map<String, Value>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[derive(strum::Display, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ActionKind {
    Retry,
    Note,
    Replan,
    Rollback,
    /// The agent is started again.
    Restart,
    /// Only in a dry run: a call would have waited for approval.
    Hold,
    Pause,
    Continue,
    Stop,
}

/// What came of an action, in a sentence.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Outcome {
    /// It was carried out, and there is no more to say.
    Done(String),
    Helped(String),
    DidNotHelp(String),
    /// It could not be carried out.
    Failed(String),
}

impl Action {
    pub fn new(kind: ActionKind, trigger: impl Into<String>) -> Self {
        Self { kind, trigger: trigger.into(), facts: Map::new() }
    }

    #[must_use]
    pub fn with(mut self, fact: &str, value: impl Into<Value>) -> Self {
        self.facts.insert(fact.to_owned(), value.into());
        self
    }
}

impl Outcome {
    /// Of an action that a stop has cut short.
    pub fn called_off() -> Self {
        Self::Done("Called off, as the session was stopped".to_owned())
    }
}

/// Somebody else's words, to end a trigger or an outcome with. Whoever shows those adds the full stop.
pub fn clause(words: &str) -> &str {
    words.trim_end().trim_end_matches('.')
}
