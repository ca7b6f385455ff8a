use super::failure::mentions;
use super::{Backoff, Failure};

/// How tools say that an error may pass, in lower case.
const PASSING: &[&str] = &[
    "bad gateway",
    "connection closed",
    "connection refused",
    "connection reset",
    "eai_again",
    "econnrefused",
    "econnreset",
    "etimedout",
    "overloaded",
    "rate limit",
    "socket hang up",
    "temporar",
    "timed out",
    "timeout",
    "too many requests",
    "transient",
    "try again later",
    "unavailable",
];
const PASSING_STATUSES: &[&str] = &["429", "502", "503", "504", "529"];
/// An argument may well be called `timeout`.
const MISUSE: &[&str] = &["-32602", "invalid arg", "invalid param", "validation error"];

/// Which of a tool's failures are tried again, and how.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ToolPolicy {
    pub backoff: Backoff,
    pub(super) errors: Vec<String>,
    pub(super) exit_codes: Vec<u8>,
}

impl ToolPolicy {
    /// Unless the policy names errors, those that sound as if they may pass are transient.
    pub fn of_error(&self, error: &str) -> Failure {
        let error = error.to_lowercase();
        let mut words = error.split(|c: char| !c.is_alphanumeric());
        let sounds_passing =
            mentions(&error, PASSING) || words.any(|word| PASSING_STATUSES.contains(&word));
        transient_if(if self.errors.is_empty() {
            sounds_passing && !mentions(&error, MISUSE)
        } else {
            mentions(&error, &self.errors)
        })
    }

    /// Unless the policy names errors or codes, all are transient but the shell's own from 126 up.
    pub fn of_exit(&self, code: i32, output: &str) -> Failure {
        let is_listed = self.exit_codes.iter().any(|listed| i32::from(*listed) == code);
        transient_if(if self.errors.is_empty() && self.exit_codes.is_empty() {
            code < 126
        } else {
            is_listed || mentions(&output.to_lowercase(), &self.errors)
        })
    }
}

fn transient_if(may_pass: bool) -> Failure {
    if may_pass { Failure::TRANSIENT } else { Failure::Lasting }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::retry::Retry;

    fn policy(tool: &str) -> ToolPolicy {
        let named = json!({"name": "fetch_*", "errors": ["Locked"], "exit_codes": [75]});
        let tools = json!({"retries": 2, "tools": [named, {"name": "*", "retries": 30}]});
        let retry: Retry = serde_json::from_value(tools).unwrap();
        retry.policy(retry.rule_for(tool).unwrap())
    }

    #[test]
    fn by_default_only_an_error_that_may_pass_is_transient() {
        let is_transient = |error| policy("any").of_error(error) == Failure::TRANSIENT;
        assert_eq!(["Request timed out", "upstream said 503."].map(is_transient), [true; 2]);
        let lasting = ["No such file", "no order 15031", "Invalid params: timeout is no number"];
        assert_eq!(lasting.map(is_transient), [false; 3]);
        let exits = [1, 127].map(|code| policy("any").of_exit(code, ""));
        assert_eq!(exits, [Failure::TRANSIENT, Failure::Lasting]);
    }

    #[test]
    fn the_first_rule_that_matches_says_which_and_how_often() {
        let own = policy("fetch_page");
        let transient = [own.of_error("row LOCKED"), own.of_exit(75, ""), own.of_exit(1, "locked")];
        assert_eq!(transient, [Failure::TRANSIENT; 3]);
        assert_eq!([own.of_error("timed out"), own.of_exit(1, "")], [Failure::Lasting; 2]);
        let other = policy("other").backoff;
        assert_eq!((own.backoff.retries, other.retries, other.budget.as_secs()), (2, 30, 600));
    }
}
