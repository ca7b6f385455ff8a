//! The fields of Wakeline's `--json` output that the scenarios rely on.

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use crate::provider::Speaker;
use crate::usage::Usage;

/// `wakeline show`.
#[derive(Debug, Deserialize)]
pub(super) struct Shown {
    pub(super) steps: Vec<Step>,
    pub(super) interruptions: Vec<Value>,
}

/// A row of `wakeline sessions`.
#[derive(Debug, Deserialize)]
pub(crate) struct Session {
    pub(crate) id: String,
    pub(crate) agent: String,
    pub(crate) title: Option<String>,
    pub(crate) folder: Option<PathBuf>,
    pub(crate) user: Option<String>,
    pub(crate) tags: BTreeMap<String, String>,
    pub(crate) status: String,
    pub(crate) tool_calls: usize,
    #[serde(default)]
    pub(crate) vitals: Value,
    #[serde(flatten)]
    pub(crate) totals: Totals,
}

/// `wakeline token`.
#[derive(Debug, Deserialize)]
pub(super) struct TokenReport {
    pub(super) total: Totals,
}

#[derive(Debug, PartialEq, Deserialize)]
pub(crate) struct Totals {
    pub(crate) model_calls: usize,
    pub(crate) usage: Usage,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Step {
    pub(crate) id: String,
    pub(crate) parent_id: Option<String>,
    pub(crate) name: String,
    pub(crate) status: String,
    pub(crate) started_at: Timestamp,
    pub(crate) ended_at: Option<Timestamp>,
    pub(crate) error: Option<String>,
    pub(crate) problem: Option<String>,
    pub(crate) sources: Vec<String>,
    #[serde(default)]
    pub(crate) input: Value,
    #[serde(default)]
    pub(crate) output: Value,
    #[serde(flatten)]
    pub(crate) kind: Kind,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Kind {
    Agent,
    Model(ModelCall),
    Tool(ToolRun),
    Approval { decision: Option<String> },
    Process,
    StateChange,
    Heal,
    Check,
    Other,
}

#[derive(Debug, Deserialize)]
pub(crate) struct ModelCall {
    pub(crate) model: String,
    pub(crate) thread: Thread,
    pub(crate) usage: Option<Usage>,
    pub(crate) estimated_usage: Option<Usage>,
    pub(crate) cost_usd: Option<f64>,
    pub(crate) tool_calls: Vec<RequestedTool>,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Thread {
    pub(crate) kind: Speaker,
}

#[derive(Debug, PartialEq, Deserialize)]
pub(crate) struct RequestedTool {
    pub(crate) name: String,
    pub(crate) arguments: Value,
}

#[derive(Debug, Deserialize)]
pub(crate) struct ToolRun {
    pub(crate) arguments: Value,
    pub(crate) result: Option<String>,
}

impl Step {
    pub(crate) fn as_model(&self) -> Option<&ModelCall> {
        if let Kind::Model(call) = &self.kind { Some(call) } else { None }
    }

    pub(crate) fn as_tool(&self) -> Option<&ToolRun> {
        if let Kind::Tool(run) = &self.kind { Some(run) } else { None }
    }

    /// A tool step, as the model would have asked for it.
    pub(crate) fn as_request(&self) -> Option<RequestedTool> {
        let arguments = self.as_tool()?.arguments.clone();
        Some(RequestedTool { name: self.name.clone(), arguments })
    }
}
