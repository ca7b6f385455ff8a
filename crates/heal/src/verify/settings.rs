use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Length, ModelEndpoint};

pub const MOST_ATTEMPTS: u32 = 100;
const MOST_REFUSALS: u32 = 20;
const PATIENCE: Duration = Duration::from_secs(10 * 60);

/// `[heal.verify]`
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Verify {
    pub enabled: bool,
    /// How often the agent may be started in all.
    pub attempts: u32,
    /// How often a stop hook may refuse "done".
    pub refusals: u32,
    pub after_each_change: bool,
    pub timeout: Option<Length>,
    pub judge: Option<ModelEndpoint>,
    /// Left out if empty, so that a person can add `[[…checks]]` to a written file.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    checks: Vec<Entry>,
}

/// What the flags of a run ask for.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Demands {
    /// Each a command, or the name of a check in the settings.
    pub checks: Vec<String>,
    pub attempts: Option<u32>,
    pub auto_rollback: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Check {
    pub name: String,
    pub is_hard: bool,
    pub patience: Duration,
    pub method: Method,
}

/// Where there is no `file`, it is the final answer that is checked.
#[derive(Debug, Clone, PartialEq)]
pub enum Method {
    Command(String),
    Schema { schema: PathBuf, file: Option<PathBuf> },
    Judgement { criterion: String, file: Option<PathBuf>, judge: ModelEndpoint },
}

/// `[[heal.verify.checks]]`
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: String,
    command: Option<String>,
    schema: Option<PathBuf>,
    criterion: Option<String>,
    file: Option<PathBuf>,
    hard: Option<bool>,
    timeout: Option<Length>,
}

impl Default for Verify {
    fn default() -> Self {
        Self {
            enabled: true,
            attempts: 1,
            refusals: 3,
            after_each_change: false,
            timeout: None,
            judge: None,
            checks: Vec::new(),
        }
    }
}

impl Verify {
    pub fn validate(&self) -> Result<(), String> {
        if !(1..=MOST_ATTEMPTS).contains(&self.attempts) {
            return Err(format!("heal.verify.attempts must be from 1 to {MOST_ATTEMPTS}"));
        }
        if self.refusals > MOST_REFUSALS {
            return Err(format!("heal.verify.refusals must be from 0 to {MOST_REFUSALS}"));
        }
        let checked = self.checks.iter().enumerate().try_for_each(|(place, entry)| {
            match self.checks[..place].iter().any(|earlier| earlier.name == entry.name) {
                true => Err(format!("two checks are named `{}`", entry.name)),
                false => self.check_of(entry).map(drop),
            }
        });
        checked.map_err(|why| format!("heal.verify.checks: {why}"))
    }

    /// Those of the settings, and then those of the flags. One that a flag names is hard.
    pub fn checks(&self, demands: &Demands) -> Result<Vec<Check>, String> {
        self.entries(demands).iter().map(|entry| self.check_of(entry)).collect()
    }

    /// The settings that ask for the same as these and the flags do.
    #[must_use]
    pub fn with(self, demands: &Demands) -> Self {
        let attempts = demands.attempts.unwrap_or(self.attempts);
        Self { enabled: true, attempts, checks: self.entries(demands), ..self }
    }

    #[must_use]
    pub fn without_judge(mut self) -> Self {
        self.checks.retain(|entry| entry.criterion.is_none());
        Self { judge: None, ..self }
    }

    fn entries(&self, demands: &Demands) -> Vec<Entry> {
        let mut entries = Vec::new();
        for entry in &self.checks {
            if demands.checks.contains(&entry.name) {
                entries.push(Entry { hard: Some(true), ..entry.clone() });
            } else if self.enabled {
                entries.push(entry.clone());
            }
        }
        for command in &demands.checks {
            if entries.iter().all(|entry| entry.name != *command) {
                let (name, command) = (command.clone(), Some(command.clone()));
                entries.push(Entry { name, command, ..Entry::default() });
            }
        }
        entries
    }

    fn check_of(&self, entry: &Entry) -> Result<Check, String> {
        let name = entry.name.clone();
        let method = self.method_of(entry).map_err(|why| format!("the check `{name}` {why}"))?;
        Ok(Check {
            name,
            is_hard: entry.hard.unwrap_or(entry.criterion.is_none()),
            patience: entry.timeout.or(self.timeout).map_or(PATIENCE, Duration::from),
            method,
        })
    }

    fn method_of(&self, entry: &Entry) -> Result<Method, &'static str> {
        let Entry { command, schema, criterion, file, .. } = entry.clone();
        match (command, schema, criterion) {
            (Some(text), ..) | (.., Some(text)) if text.trim().is_empty() => Err("is empty"),
            (Some(_), None, None) if file.is_some() => Err("is a command, and takes no `file`"),
            (Some(command), None, None) => Ok(Method::Command(command)),
            (None, Some(schema), None) => Ok(Method::Schema { schema, file }),
            (None, None, Some(criterion)) => {
                let judge = self.judge.clone().ok_or("needs a model under [heal.verify.judge]")?;
                Ok(Method::Judgement { criterion, file, judge })
            }
            _ => Err("needs exactly one of `command`, `schema` and `criterion`"),
        }
    }
}

impl Method {
    /// If not, it runs only when the agent is done: there is no answer before, and a judge costs.
    pub fn applies_throughout(&self) -> bool {
        matches!(self, Self::Command(_) | Self::Schema { file: Some(_), .. })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn verify(table: Value) -> Verify {
        serde_json::from_value(table).unwrap()
    }

    #[test]
    fn a_flag_adds_a_command_or_hardens_the_check_that_it_names() {
        let lint = json!({"name": "lint", "command": "ruff check", "hard": false});
        let listed = |enabled: bool, flags: &[&str]| {
            let checks = flags.iter().map(|it| (*it).to_owned()).collect();
            let verify = verify(json!({"enabled": enabled, "checks": [lint]}));
            let checks = verify.checks(&Demands { checks, ..Demands::default() }).unwrap();
            Vec::from_iter(checks.iter().map(|it| format!("{} {}", it.name, it.is_hard)))
        };
        assert_eq!(listed(true, &["make", "make"]), ["lint false", "make true"]);
        assert_eq!(listed(true, &["lint"]), ["lint true"]);
        assert_eq!(listed(false, &["make"]), ["make true"]);
    }

    #[test]
    fn a_bad_table_is_explained() {
        let command = json!({"name": "a", "command": "true"});
        for (table, cause) in [
            (json!({"attempts": 0}), "from 1 to 100"),
            (json!({"refusals": 21}), "from 0 to 20"),
            (json!({"checks": [command, command]}), "two checks are named `a`"),
            (json!({"checks": [{"name": "a"}]}), "exactly one of"),
            (json!({"checks": [{"name": "a", "command": " "}]}), "is empty"),
            (json!({"checks": [{"name": "a", "command": "b", "file": "c"}]}), "takes no `file`"),
            (json!({"checks": [{"name": "a", "criterion": "b"}]}), "[heal.verify.judge]"),
        ] {
            let error = verify(table).validate().unwrap_err();
            assert!(error.contains(cause), "{error}");
        }
    }
}
