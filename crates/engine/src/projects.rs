//! The projects that share a store. Each sees only its own sessions, content and figures.

use std::collections::BTreeSet;

use anyhow::Result;
use wakeline_model::{DigestKey, Project};
use wakeline_store::Store;

use crate::access;

/// What a recorder needs to file its observations and content under a project.
#[derive(Clone)]
pub(crate) struct ProjectKey {
    pub(crate) project: Project,
    pub(crate) digests: DigestKey,
}

/// The default one, and then those that have a session or have had a token.
pub(crate) fn all(store: &dyn Store) -> Result<Vec<Project>> {
    let of_tokens = access::tokens_in(store)?.into_iter().map(|token| token.project);
    let others = BTreeSet::from_iter(store.projects()?.into_iter().chain(of_tokens));
    Ok([Project::default()]
        .into_iter()
        .chain(others.into_iter().filter(|it| !it.is_default()))
        .collect())
}

impl ProjectKey {
    pub(crate) fn new(secret: &[u8], project: &Project) -> Self {
        Self { project: project.clone(), digests: DigestKey::new(secret, project) }
    }
}
