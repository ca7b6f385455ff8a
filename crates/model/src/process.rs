//! What the kernel shows of an agent's processes.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Exit, StepId};

/// What a traced `process` step holds beyond its name and times.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProcessFacts {
    pub deed: Deed,
    /// The step of the process that started this one, or that wrote or connected. The agent's own
    /// process has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<StepId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exit: Option<Exit>,
    /// Without its children's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cpu_ms: Option<u64>,
}

/// A traced step's facts as commands print them and events tell them.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct ProcessView {
    pub deed: Deed,
    /// The step of the process that started this one, or that wrote or connected.
    pub parent_id: Option<StepId>,
    pub exit_code: Option<i32>,
    /// The one that killed it.
    pub signal: Option<i32>,
    #[serde(default)]
    #[schema(required)]
    pub out_of_memory: bool,
    /// Without its children's.
    pub cpu_ms: Option<u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[derive(utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Deed {
    /// A process that ran a program.
    Exec,
    /// A process that stayed a copy of its parent.
    Fork,
    /// A file was opened for writing, or another was moved to its name.
    Write,
    Connect,
}

/// How an agent and all its processes were doing at one moment.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Vitals {
    pub at: Timestamp,
    /// None are left once the agent has ended.
    pub processes: u32,
    /// In all, with the processes that have ended.
    pub cpu_ms: u64,
    /// Of one core, since the sample before.
    pub cpu_percent: u32,
    /// Resident.
    pub memory_bytes: u64,
    /// The most of any sample, or of any one process.
    pub peak_memory_bytes: u64,
    /// In all: what the tracer had no room for.
    pub lost_events: u64,
}

impl Vitals {
    pub fn latest<'a>(samples: impl IntoIterator<Item = &'a Self>) -> Option<Self> {
        samples.into_iter().max_by_key(|sample| sample.at).cloned()
    }
}

impl From<&ProcessFacts> for ProcessView {
    fn from(facts: &ProcessFacts) -> Self {
        let signal = facts.exit.and_then(Exit::signal);
        Self {
            deed: facts.deed,
            parent_id: facts.parent.clone(),
            exit_code: facts.exit.and_then(Exit::code).filter(|_| signal.is_none()),
            signal,
            out_of_memory: facts.exit == Some(Exit::OutOfMemory),
            cpu_ms: facts.cpu_ms,
        }
    }
}

impl From<ProcessView> for ProcessFacts {
    fn from(view: ProcessView) -> Self {
        let killed =
            view.out_of_memory.then_some(Exit::OutOfMemory).or(view.signal.map(Exit::Signal));
        let exit = killed.or(view.exit_code.map(Exit::Code));
        Self { deed: view.deed, parent: view.parent_id, exit, cpu_ms: view.cpu_ms }
    }
}
