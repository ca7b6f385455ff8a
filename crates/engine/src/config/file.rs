//! The shape of `wakeline.toml`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use wakeline_model::prices::Rates;
use wakeline_model::redact::{Preset, Rule};
use wakeline_model::{Keep, Tags, Tuning};
use wakeline_store::Address;

use super::alerts::Alerts;
use super::checkpoints::Keeping;
use super::{Forward, Healing, Retention, Team, Tracing};

/// The settings from one place: a file, or the flags and variables.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Layer {
    #[serde(skip_serializing_if = "is_default")]
    pub store: Option<Address>,
    pub content: Option<Keep>,
    pub messages: Option<Keep>,
    pub tools: Option<Keep>,
    /// Paths that a rollback never touches, written as in `.gitignore`.
    #[serde(skip_serializing_if = "is_default")]
    pub protect: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub agents: BTreeMap<String, Payload>,
    #[serde(skip_serializing_if = "is_default")]
    pub tags: Tags,
    #[serde(skip_serializing_if = "is_default")]
    pub redact: Redact,
    #[serde(skip_serializing_if = "is_default")]
    pub proxy: Proxy,
    #[serde(skip_serializing_if = "is_default")]
    pub prices: PriceList,
    #[serde(skip_serializing_if = "is_default")]
    pub forward: Forward,
    #[serde(skip_serializing_if = "is_default")]
    pub team: Team,
    #[serde(skip_serializing_if = "is_default")]
    pub detect: Tuning,
    #[serde(skip_serializing_if = "is_default")]
    pub alerts: Alerts,
    #[serde(skip_serializing_if = "is_default")]
    pub checkpoints: Keeping,
    #[serde(skip_serializing_if = "is_default")]
    pub heal: Healing,
    #[serde(skip_serializing_if = "is_default")]
    pub trace: Tracing,
    #[serde(skip_serializing_if = "is_default")]
    pub retention: Retention,
}

/// `messages` and `tools` each refine `content`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Payload {
    pub content: Option<Keep>,
    pub messages: Option<Keep>,
    pub tools: Option<Keep>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Redact {
    pub presets: Vec<Preset>,
    pub patterns: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Proxy {
    /// Replaces the built-in list of model hosts.
    pub hosts: Option<Vec<String>>,
    pub extra_hosts: Vec<String>,
    pub upstreams: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PriceList {
    /// Relative to the file that names it.
    pub file: Option<PathBuf>,
    pub models: BTreeMap<String, Rates>,
}

impl Layer {
    /// The part that a stranger may set: labels, more redaction and protection, and thresholds.
    pub(super) fn harmless(&self) -> Self {
        let detect = Tuning { thresholds: self.detect.thresholds.clone(), ..Tuning::default() };
        let Self { tags, redact, protect, .. } = self.clone();
        Self { tags, redact, protect, detect, ..Self::default() }
    }

    pub(super) fn privacy(&self) -> Self {
        let Self { content, messages, tools, agents, redact, .. } = self.clone();
        Self { content, messages, tools, agents, redact, ..Self::default() }
    }

    pub(super) fn redaction_rules(&self) -> impl Iterator<Item = Result<Rule>> {
        let presets = self.redact.presets.iter().map(|&preset| Ok(preset.into()));
        let own = self.redact.patterns.iter();
        presets.chain(own.map(|pattern| Rule::new("pattern", pattern).context("redact.patterns")))
    }

    /// What this layer says for `agent`, the most specific first.
    pub(super) fn payloads(&self, agent: Option<&str>) -> impl Iterator<Item = Payload> {
        let general = Payload { content: self.content, messages: self.messages, tools: self.tools };
        agent.and_then(|agent| self.agents.get(agent)).copied().into_iter().chain([general])
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
