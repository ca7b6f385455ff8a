//! What people did that is no step of a session, for `audit`.

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use wakeline_model::{Project, SessionId};
use wakeline_store::{Entry, Store};

use crate::run::user_name;
use crate::{Home, new_session_id};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Deed {
    pub(crate) id: String,
    pub(crate) at: Timestamp,
    pub(crate) project: Project,
    /// A user's name, or a token's.
    pub(crate) by: Option<String>,
    pub(crate) kind: DeedKind,
    /// What it was done to, in words that hold no recorded text.
    pub(crate) subject: String,
    #[serde(default)]
    pub(crate) session: Option<SessionId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum DeedKind {
    Approval,
    Denial,
    Erasure,
    Rollback,
    Steering,
    TokenCreated,
    TokenRevoked,
}

impl Entry for Deed {
    const REGISTER: &str = "deeds";

    fn name(&self) -> String {
        self.id.clone()
    }
}

impl Deed {
    pub(crate) fn new(
        project: &Project,
        by: Option<String>,
        kind: DeedKind,
        subject: String,
    ) -> Self {
        let (id, at) = (new_session_id().to_string(), Timestamp::now());
        Self { id, at, project: project.clone(), by, kind, subject, session: None }
    }

    /// For what the user of this process has just done.
    pub(crate) fn own_up(
        home: &Home,
        kind: DeedKind,
        session: Option<SessionId>,
        subject: String,
    ) -> Result<()> {
        let deed = Self { session, ..Self::new(home.project(), user_name(), kind, subject) };
        let recorded = home.open_store().and_then(|mut store| deed.record(store.as_mut()));
        recorded.with_context(|| format!("the {kind} is done, but is missing from `audit`"))
    }

    pub(crate) fn record(&self, store: &mut dyn Store) -> Result<()> {
        Ok(store.enter(self)?)
    }
}
