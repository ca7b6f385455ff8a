//! What a checkpoint holds beside its files and their git position. The commands and the progress
//! so far are in the ledger, which has each once. This JSON is stored: only ever add to it.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use wakeline_checkpoint::{Checkpoint, RelPath};
use wildmatch::WildMatch;

use super::Checkpoints;
use crate::record::{redact_variable, redactor};
use crate::run::Environment;

/// Those that decide which tools and which model an agent gets.
const NOTED_VARIABLES: &[&str] = &[
    "*_BASE_URL",
    "*_MODEL",
    "CI",
    "CONDA_DEFAULT_ENV",
    "JAVA_HOME",
    "LANG",
    "LC_ALL",
    "NODE_ENV",
    "OLLAMA_HOST",
    "PATH",
    "PYTHONPATH",
    "RUSTUP_TOOLCHAIN",
    "SHELL",
    "TZ",
    "VIRTUAL_ENV",
];

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Note {
    pub(crate) moment: Moment,
    /// When that was. The snapshot may have had to wait for another.
    pub at: Timestamp,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// Only the first of a run has it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub environment: BTreeMap<String, String>,
    /// The same for the `protect` list, which the agent could take out of the settings.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) protect: Vec<String>,
    /// What a rollback has written since the checkpoint before, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) restored: Vec<RelPath>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Moment {
    RunStart,
    /// A call came from the agent, so the tools of its thread are done.
    Request,
    /// A reply's first tool call, or else its end, was about to reach the agent.
    Reply,
    RunEnd,
    Manual,
    BeforeRollback,
    AfterRollback,
}

impl Note {
    pub(super) fn at(moment: Moment, at: Timestamp) -> Self {
        let environment = BTreeMap::new();
        Self { moment, at, message: None, environment, protect: Vec::new(), restored: Vec::new() }
    }

    pub fn of(checkpoint: &Checkpoint) -> Result<Self> {
        Ok(Self::deserialize(&checkpoint.note)?)
    }
}

impl Moment {
    pub(super) fn is_of_run(self) -> bool {
        matches!(self, Self::RunStart | Self::Request | Self::Reply | Self::RunEnd)
    }
}

impl Checkpoints {
    /// The variables that are allowed, redacted.
    pub fn noted(&self, environment: &Environment) -> Result<BTreeMap<String, String>> {
        let allowed = NOTED_VARIABLES.iter().copied().chain(self.settings.noted_variables());
        let allowed = Vec::from_iter(allowed.map(WildMatch::new));
        let redactor = redactor(&self.home, &self.settings)?;
        let noted = environment.iter().filter_map(|(name, value)| {
            let name = name.to_str().filter(|name| allowed.iter().any(|it| it.matches(name)))?;
            let value = redact_variable(name, &value.to_string_lossy(), redactor.with(&[]));
            Some((name.to_owned(), value))
        });
        Ok(noted.collect())
    }
}
