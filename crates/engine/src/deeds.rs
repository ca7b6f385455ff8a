//! What people did that is no step of a session, for `audit`.

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use wakeline_model::Project;
use wakeline_store::{Entry, Store};

use crate::new_session_id;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Deed {
    pub id: String,
    pub at: Timestamp,
    pub project: Project,
    /// A user's name, or a token's.
    pub by: Option<String>,
    pub kind: DeedKind,
    /// What it was done to, in words that hold no recorded text.
    pub subject: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DeedKind {
    Erasure,
}

impl Entry for Deed {
    const REGISTER: &str = "deeds";

    fn name(&self) -> String {
        self.id.clone()
    }
}

impl Deed {
    pub fn new(project: &Project, by: Option<String>, kind: DeedKind, subject: String) -> Self {
        let (id, at) = (new_session_id().to_string(), Timestamp::now());
        Self { id, at, project: project.clone(), by, kind, subject }
    }

    pub fn record(&self, store: &mut dyn Store) -> Result<()> {
        Ok(store.enter(self)?)
    }
}
