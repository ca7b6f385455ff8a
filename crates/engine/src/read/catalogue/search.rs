//! Search for a page, which highlights what was found.

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;
use wakeline_model::{SessionId, StepId};

use super::{Catalogue, Paging, Scope};
use crate::read::{Hit, Search, SessionFilter, Snippet, TextKind};

/// A longer backlog is left to the indexer in the background.
const MOST_TO_INDEX: u64 = 2_048;
/// In blocks of the index.
const FIRST_STRIDE: u32 = 32;

#[derive(Debug, Serialize, ToSchema)]
pub struct Findings {
    /// The latest first. Where there are more than the limit, those that were recorded last.
    pub hits: Vec<Finding>,
    /// How many of the latest records could not be searched yet.
    pub unindexed: u64,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Finding {
    pub session_id: SessionId,
    pub session_title: Option<String>,
    pub agent: Option<String>,
    pub step_id: StepId,
    pub step_number: usize,
    pub step_name: String,
    pub at: Timestamp,
    #[serde(rename = "in")]
    pub kind: TextKind,
    pub before: String,
    pub found: String,
    pub after: String,
}

impl Catalogue {
    pub fn search(&self, scope: &Scope, text: String, paging: Paging) -> Result<Findings> {
        let mut reader = self.readers.lend()?;
        let mut unindexed = reader.unindexed()?;
        let is_quick = unindexed <= MOST_TO_INDEX && !reader.home.is_on_clickhouse();
        if is_quick && reader.catch_up_index(drop).is_ok() {
            unindexed = 0;
        }
        let filter = SessionFilter { limit: Some(paging.reach()), ..scope.filter() };
        let search = Search { text, kinds: Vec::new(), filter };
        let hits =
            reader.search_back(&search, FIRST_STRIDE, &|it| self.trees.steps(&reader, it))?;
        Ok(Findings { hits: hits.into_iter().map(Finding::from).collect(), unindexed })
    }
}

impl From<Hit> for Finding {
    fn from(hit: Hit) -> Self {
        let Snippet { before, found, after } = hit.snippet;
        Self {
            session_id: hit.session_id,
            session_title: hit.session_title,
            agent: hit.agent,
            step_id: hit.step_id,
            step_number: hit.step_number,
            step_name: hit.step_name,
            at: hit.at,
            kind: hit.kind,
            before,
            found,
            after,
        }
    }
}
