//! The audit, a page at a time.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::card::Card;
use super::scope::listed;
use super::{Catalogue, Paging, Scope};
use crate::read::{AuditEntry, AuditKind, SessionFilter};

#[derive(Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct AuditQuery {
    /// Types of step and `deed`, with commas between: `model,tool,approval,process,deed` unless given.
    #[serde(rename = "type", default, deserialize_with = "listed")]
    #[param(value_type = Option<String>)]
    pub kind: Vec<AuditKind>,
    pub user: Option<String>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct AuditPage {
    /// The latest first.
    pub entries: Vec<AuditEntry>,
    pub has_more: bool,
}

impl Catalogue {
    pub fn audit(&self, scope: &Scope, query: AuditQuery, paging: Paging) -> Result<AuditPage> {
        let (shelves, reader) = self.current()?;
        let AuditQuery { kind, user } = query;
        let is_of_user = |card: &&Card| user.is_none() || card.session().labels.user == user;
        let cards = shelves.last_seen_first(scope).filter(is_of_user);
        let sessions =
            cards.map(|card| (card.session(), || self.trees.steps(&reader, &card.listing)));
        let filter = SessionFilter {
            user: user.clone(),
            limit: Some(paging.reach().saturating_add(1)),
            ..scope.filter()
        };
        let kinds = if kind.is_empty() { AuditKind::USUAL.into() } else { kind };
        let mut entries = reader.audit_among(sessions, &filter, &kinds, paging.offset)?;
        let has_more = entries.len() > paging.reach() - paging.offset;
        entries.truncate(paging.reach() - paging.offset);
        Ok(AuditPage { entries, has_more })
    }
}
