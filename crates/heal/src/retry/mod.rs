//! Whether to try again, and when. A [`Failure`] goes into a [`Streak`], and a [`Verdict`] comes
//! out. The time and the randomness are arguments.

mod failure;
mod settings;
mod streak;
mod tool;

use std::time::Duration;

pub use self::failure::Failure;
pub use self::settings::{Retries, Retry, ToolRule};
pub use self::streak::{Backoff, Reason, Streak, Verdict};
pub use self::tool::ToolPolicy;
use crate::{Action, ActionKind, Outcome, clause};

const LONGEST_CAUSE: usize = 300;

/// The try of this number, of a model call or a tool, after `wait`.
pub fn action(what: &str, cause: &str, number: u32, wait: Duration) -> Action {
    Action::new(ActionKind::Retry, format!("{what} failed: {}", brief(cause)))
        .with("try", number)
        .with("wait_ms", u64::try_from(wait.as_millis()).unwrap_or(u64::MAX))
}

/// Of the try of this number, which failed if it has a cause.
pub fn outcome(number: u32, cause: Option<&str>) -> Outcome {
    outcome_of(&format!("Try {number}"), cause)
}

/// As [`outcome`], where another model stood in.
pub fn outcome_with(model: &str, number: u32, cause: Option<&str>) -> Outcome {
    outcome_of(&format!("Try {number}, with {model},"), cause)
}

fn outcome_of(attempt: &str, cause: Option<&str>) -> Outcome {
    match cause {
        Some(cause) => Outcome::DidNotHelp(format!("{attempt} failed too: {}", brief(cause))),
        None => Outcome::Helped(format!("{attempt} worked")),
    }
}

/// Cut between words, as redaction would not know half a secret.
fn brief(cause: &str) -> String {
    let mut length = 0;
    let words = cause.split_whitespace().take_while(|word| {
        length += word.len() + 1;
        length <= LONGEST_CAUSE
    });
    clause(&Vec::from_iter(words).join(" ")).to_owned()
}
