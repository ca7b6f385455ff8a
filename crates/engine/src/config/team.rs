//! The `[team]` table.

use serde::{Deserialize, Serialize};
use wakeline_model::Keep;

use super::alerts::Secret;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Team {
    /// An empty one turns pushing off.
    pub(crate) server: Option<String>,
    pub(crate) token: Option<Secret>,
    pub(crate) content: Option<Keep>,
}

impl Team {
    pub fn new(server: Option<String>, token: Option<String>, content: Option<Keep>) -> Self {
        Self { server, token: token.filter(|it| !it.trim().is_empty()).map(Secret), content }
    }

    /// Takes from `below` what this does not say, unless that is meant for another server.
    pub(super) fn over(self, below: &Self) -> Self {
        let [own, other] =
            [&self, below].map(|it| it.server.as_deref().map(|url| url.trim_end_matches('/')));
        if own.zip(other).is_some_and(|(own, other)| own != other) {
            return self;
        }
        Self {
            server: self.server.or_else(|| below.server.clone()),
            token: self.token.or_else(|| below.token.clone()),
            content: self.content.or(below.content),
        }
    }
}
