//! The settings under `[trace]`. Whose processes are traced is for flags alone to say.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
#[cfg(target_os = "linux")]
use wakeline_ebpf::census::{self, Filter, Rules};

use super::Settings;

const MOST_MB: u32 = 1024;
const MOST_ENTRIES: u32 = 1 << 20;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tracing {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub include_cgroups: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exclude_cgroups: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub include_commands: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exclude_commands: Vec<String>,
    pub ring_mb: Option<u32>,
    pub call_mb: Option<u32>,
    pub held_mb: Option<u32>,
    pub queue_mb: Option<u32>,
    pub processes: Option<u32>,
    pub connections: Option<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub agents: Vec<AgentRule>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AgentRule {
    name: String,
    pattern: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct TraceLimits {
    /// The kernel's ring buffer.
    pub ring_mb: u32,
    /// The bodies of one call.
    pub call_mb: u32,
    /// The bodies of all open calls.
    pub held_mb: u32,
    /// What waits for the recorder.
    pub queue_mb: u32,
    pub processes: u32,
    pub connections: u32,
}

impl Default for TraceLimits {
    fn default() -> Self {
        Self {
            ring_mb: 32,
            call_mb: 16,
            held_mb: 48,
            queue_mb: 48,
            processes: 8192,
            connections: 4096,
        }
    }
}

impl TraceLimits {
    pub fn check(&self) -> Result<()> {
        for (name, amount, most) in [
            ("ring_mb", self.ring_mb, MOST_MB),
            ("call_mb", self.call_mb, MOST_MB),
            ("held_mb", self.held_mb, MOST_MB),
            ("queue_mb", self.queue_mb, MOST_MB),
            ("processes", self.processes, MOST_ENTRIES),
            ("connections", self.connections, MOST_ENTRIES),
        ] {
            ensure!((1..=most).contains(&amount), "trace.{name} must be from 1 to {most}");
        }
        ensure!(self.ring_mb.is_power_of_two(), "trace.ring_mb must be a power of two, such as 64");
        Ok(())
    }
}

impl Tracing {
    pub(super) fn check(&self) -> Result<()> {
        let is_whole = |it: &AgentRule| !it.name.trim().is_empty() && !it.pattern.trim().is_empty();
        ensure!(self.agents.iter().all(is_whole), "trace.agents: each needs a name and a pattern");
        self.over(TraceLimits::default()).check()
    }

    fn over(&self, below: TraceLimits) -> TraceLimits {
        TraceLimits {
            ring_mb: self.ring_mb.unwrap_or(below.ring_mb),
            call_mb: self.call_mb.unwrap_or(below.call_mb),
            held_mb: self.held_mb.unwrap_or(below.held_mb),
            queue_mb: self.queue_mb.unwrap_or(below.queue_mb),
            processes: self.processes.unwrap_or(below.processes),
            connections: self.connections.unwrap_or(below.connections),
        }
    }
}

impl Settings {
    pub fn trace_limits(&self) -> TraceLimits {
        self.layers().rev().fold(TraceLimits::default(), |below, layer| layer.trace.over(below))
    }

    /// The nearest list of includes counts. Excludes and agents add up.
    #[cfg(target_os = "linux")]
    pub fn trace_rules(&self) -> Rules {
        type List = fn(&Tracing) -> &Vec<String>;
        let tables = || self.layers().map(|layer| &layer.trace);
        let filter = |include: List, exclude: List| Filter {
            include: tables().map(include).find(|it| !it.is_empty()).cloned().unwrap_or_default(),
            exclude: tables().flat_map(exclude).cloned().collect(),
        };
        let agents = tables().flat_map(|table| table.agents.clone());
        Rules {
            agents: agents
                .map(|AgentRule { name, pattern }| census::AgentRule { name, pattern })
                .collect(),
            cgroups: filter(|it| &it.include_cgroups, |it| &it.exclude_cgroups),
            commands: filter(|it| &it.include_commands, |it| &it.exclude_commands),
            model_hosts: self.model_hosts(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::load::parse;
    use super::super::tests::settings;
    use super::*;

    #[test]
    fn the_nearest_limit_wins() {
        let limits = settings(&["trace.ring_mb = 8", "trace = { ring_mb = 64, call_mb = 1 }"])
            .trace_limits();
        assert_eq!(limits, TraceLimits { ring_mb: 8, call_mb: 1, ..TraceLimits::default() });
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_nearer_file_replaces_includes_and_lifts_no_exclude() {
        let file =
            |it| format!("[trace]\ninclude_commands = ['{it}']\nexclude_commands = ['{it}']");
        let Filter { include, exclude } =
            settings(&[&file("a"), &file("b")]).trace_rules().commands;
        assert_eq!((include.concat(), exclude.concat()), ("a".into(), "ab".into()));
    }

    #[test]
    fn a_bad_setting_is_named() {
        for (text, cause) in [
            ("trace.ring_mb = 24", "trace.ring_mb must be a power of two"),
            ("trace.processes = 0", "trace.processes must be from 1"),
            ("trace.held_mb = 4000000", "trace.held_mb must be from 1 to 1024"),
            ("trace.agents = [{ name = 'a', pattern = '' }]", "a name and a pattern"),
            ("trace.all_users = true", "unknown field `all_users`"),
        ] {
            let error = format!("{:#}", parse(text).unwrap_err());
            assert!(error.contains(cause), "{text}: {error}");
        }
    }
}
