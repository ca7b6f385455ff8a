//! What a session can be picked by, as words in one column.

use serde::Serialize;
use wakeline_model::Session;

use super::sql::{Sql, sql};

/// Its JSON is part of the format.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Facet<'a> {
    Agent(&'a str),
    User(&'a str),
    Pid(u32),
    /// With no value, it stands for any.
    Tag(&'a str, Option<&'a str>),
    Scripted(bool),
    Pinned(bool),
    Replay(bool),
}

impl Facet<'_> {
    pub(super) fn all_of(session: &Session) -> Vec<String> {
        let labels = &session.labels;
        let mut facets = vec![
            Facet::Scripted(labels.scripted),
            Facet::Pinned(session.pinned),
            Facet::Replay(session.is_replay()),
        ];
        facets.extend(labels.agent_name().map(Facet::Agent));
        facets.extend(labels.user.as_deref().map(Facet::User));
        facets.extend(labels.pid.map(Facet::Pid));
        for (name, value) in &labels.tags {
            facets.extend([Facet::Tag(name, None), Facet::Tag(name, Some(value))]);
        }
        facets.iter().map(Facet::word).collect()
    }

    pub(super) fn condition(self) -> Sql {
        sql!("has(facets, ?)", self.word())
    }

    fn word(&self) -> String {
        serde_json::json!(self).to_string()
    }
}
