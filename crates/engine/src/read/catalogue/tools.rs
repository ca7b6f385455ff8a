//! The figures of each tool.

use std::cmp::Reverse;

use anyhow::Result;
use serde::Serialize;
use utoipa::ToSchema;
use wakeline_analyze::metrics::{Summary, Tally};

use super::{Catalogue, Scope};

#[derive(Debug, Serialize, ToSchema)]
pub struct Tools {
    pub total: Summary,
    /// The most called first.
    pub tools: Vec<Tool>,
}

/// Its tokens and cost are those of the model calls that asked for it.
#[derive(Debug, Serialize, ToSchema)]
pub struct Tool {
    pub key: String,
    #[serde(flatten)]
    pub summary: Summary,
}

impl Catalogue {
    pub fn tools(&self, scope: &Scope) -> Result<Tools> {
        let (shelves, reader) = self.current()?;
        let tallies = shelves.tallies(scope, &shelves.rollups(&reader, scope)?);
        let tool = |(name, tally): (&String, &Tally)| Tool {
            key: name.clone(),
            summary: tally.clone().into(),
        };
        let mut tools = Vec::from_iter(tallies.tools.iter().map(tool));
        tools.sort_by_key(|tool| Reverse(tool.summary.tool_calls));
        Ok(Tools { total: tallies.total.clone().into(), tools })
    }
}
