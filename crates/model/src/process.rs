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
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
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
    /// The most of any sample.
    pub peak_memory_bytes: u64,
    /// In all: what the tracer had no room for.
    pub lost_events: u64,
}
