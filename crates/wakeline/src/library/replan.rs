//! Notices loops, repeated errors, stalls, broken tests and low tool success.
//!
//! ```
//! use wakeline::replan::{Advice, Replanner};
//!
//! let mut replanner = Replanner::new("Fetch the report");
//! let mut fetch = || replanner.after_tool("shell", "curl example.com", Err("403 Forbidden"));
//! assert!(matches!(fetch(), Advice::Continue));
//! let Advice::Replan(trouble) = fetch() else { panic!() };
//! assert!(trouble.note().contains("403 Forbidden"));
//! ```

use std::fmt;
use std::sync::LazyLock;

use jiff::Timestamp;
use wakeline_heal::replan::{self as policy, Case, Remedy, Replan};
use wakeline_model::redact::Redactor;
use wakeline_model::{DigestKey, Part, Project, ToolCall, ToolResult, Tuning};

static REDACTOR: LazyLock<Redactor> = LazyLock::new(|| {
    let secret = wakeline_engine::new_session_id();
    Redactor::new(DigestKey::new(secret.as_str().as_bytes(), &Project::default()), [])
});

/// Follows one agent's work on one task, by the default policy of `wakeline run --heal`.
pub struct Replanner {
    policy: policy::Replanner,
    last_step_at: Timestamp,
}

/// What to do before the model is asked again.
#[derive(Debug)]
#[non_exhaustive]
#[must_use]
pub enum Advice {
    /// Nothing.
    Continue,
    /// Tell the model of this.
    Replan(Trouble),
    /// Stop, or ask a person: replans have not helped.
    #[non_exhaustive]
    HandOver {
        /// Why, in a sentence.
        reason: String,
    },
}

/// What was noticed, and the steps that led to it. Recognisable credentials are redacted.
#[derive(Debug)]
pub struct Trouble(Box<Case>);

impl Replanner {
    /// `task` is what the user asked for.
    pub fn new(task: &str) -> Self {
        let mut policy = policy::Replanner::new(Replan::default(), &Tuning::default());
        policy.see_prompt(task);
        Self { policy, last_step_at: Timestamp::now() }
    }

    /// Takes a tool call, with its arguments as JSON or plain text, and its output or its error.
    pub fn after_tool(
        &mut self,
        name: &str,
        arguments: &str,
        result: Result<&str, &str>,
    ) -> Advice {
        let arguments = serde_json::from_str(arguments).unwrap_or_else(|_| arguments.into());
        let call = ToolCall { id: None, name: name.to_owned(), arguments };
        let (Ok(text) | Err(text)) = result;
        let (content, is_error) = (vec![Part::text(text)], result.is_err());
        let result = ToolResult { content, is_error, ..ToolResult::default() };

        // The time between two steps counts as the model's, or a slow one would seem to poll.
        let now = Timestamp::now();
        self.policy.see_reply(&[], std::mem::replace(&mut self.last_step_at, now)..now);
        self.policy.see_tool(&call, &result, false, now..now);
        match self.policy.decide().remedy {
            None => Advice::Continue,
            Some(Remedy::HandOver(reason)) => Advice::HandOver { reason },
            Some(Remedy::Replan(mut case)) => {
                case.redact(|text| REDACTOR.with(&[]).in_place(text));
                Advice::Replan(Trouble(case))
            }
        }
    }
}

impl fmt::Debug for Replanner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Replanner").finish_non_exhaustive()
    }
}

impl Trouble {
    /// A few plain facts for the model, to go into its conversation.
    pub fn note(&self) -> String {
        self.0.note(None)
    }

    /// The JSON that a reviewer gets: the last 5 steps in full, the 15 before them in brief, and
    /// older ones in a line.
    pub fn summary(&self) -> String {
        self.0.summary().to_string()
    }
}
