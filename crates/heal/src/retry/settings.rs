use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

use super::{Backoff, ToolPolicy};
use crate::Length;

/// `[heal.retry]`. What it leaves out of the backoff is as in [`Backoff::default`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Retry {
    pub enabled: bool,
    retries: Option<Retries>,
    first_wait: Option<Length>,
    longest_wait: Option<Length>,
    budget: Option<Length>,
    /// Asked once the model that the agent named has used up its retries.
    pub fallback_model: Option<String>,
    /// The first that matches applies.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<ToolRule>,
}

/// `[[heal.retry.tools]]`. The tools that it names are retried even if they have side effects.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ToolRule {
    name: String,
    #[serde(default)]
    errors: Vec<String>,
    #[serde(default)]
    exit_codes: Vec<u8>,
    retries: Option<Retries>,
    first_wait: Option<Length>,
    longest_wait: Option<Length>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "i64")]
pub struct Retries(u32);

impl Default for Retry {
    fn default() -> Self {
        let (retries, first_wait, longest_wait, budget, fallback_model, tools) = Default::default();
        Self { enabled: true, retries, first_wait, longest_wait, budget, fallback_model, tools }
    }
}

impl Retry {
    pub fn backoff(&self) -> Backoff {
        let usual = Backoff::default();
        Backoff {
            retries: self.retries.map_or(usual.retries, |it| it.0),
            first_wait: self.first_wait.map_or(usual.first_wait, Into::into),
            longest_wait: self.longest_wait.map_or(usual.longest_wait, Into::into),
            budget: self.budget.map_or(usual.budget, Into::into),
        }
    }

    pub fn rule_for(&self, tool: &str) -> Option<&ToolRule> {
        self.tools.iter().find(|rule| WildMatch::new(&rule.name).matches(tool))
    }

    /// A rule that says how often gets the time for it.
    pub fn policy(&self, rule: &ToolRule) -> ToolPolicy {
        let general = self.backoff();
        let first_wait = rule.first_wait.map_or(general.first_wait, Into::into);
        let longest_wait =
            rule.longest_wait.map_or(general.longest_wait.max(first_wait), Into::into);
        let backoff = Backoff {
            retries: rule.retries.map_or(general.retries, |it| it.0),
            first_wait,
            longest_wait,
            budget: general.budget.max(longest_wait * rule.retries.map_or(0, |it| it.0)),
        };
        let errors = rule.errors.iter().map(|words| words.to_lowercase()).collect();
        ToolPolicy { backoff, errors, exit_codes: rule.exit_codes.clone() }
    }
}

impl ToolRule {
    /// With what a command's own flags say.
    #[must_use]
    pub fn overridden(mut self, retries: Option<Retries>, exit_codes: &[u8]) -> Self {
        if !exit_codes.is_empty() {
            (self.exit_codes, self.errors) = (exit_codes.to_vec(), Vec::new());
        }
        Self { retries: retries.or(self.retries), ..self }
    }
}

impl TryFrom<i64> for Retries {
    type Error = &'static str;

    fn try_from(count: i64) -> Result<Self, Self::Error> {
        let count = u32::try_from(count).ok().filter(|count| *count <= 100);
        count.map(Self).ok_or("expected from 0 to 100 retries")
    }
}
