//! What a session is called, and what else is said of it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{SessionId, Tags};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SessionName {
    pub origin: NameOrigin,
    pub id: SessionId,
}

/// Who gave a session a name. A session is shown under the name whose origin sorts first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NameOrigin {
    /// The `x-wakeline-session` header.
    Header,
    /// The id of a row in a data set. The importer takes it away if another session has it.
    Row,
    /// The agent's own conversation id.
    Agent,
    /// The Wakeline process that recorded it.
    Run,
    /// A trace id, given only where nothing else names the session.
    Trace,
}

/// What an observation says about its session.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Labels {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// Which instance of the agent it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent_id: Option<String>,
    /// The agent as guessed from its traffic, for where nobody says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guessed_agent: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// The systemd unit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub container: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pod: Option<String>,
    /// Of the agent's process.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pid: Option<u32>,
    #[serde(skip_serializing_if = "Tags::is_empty")]
    pub tags: Tags,
    /// The session that this one is a replay of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replay_of: Option<SessionId>,
    /// The model was a script, so the session stays out of totals.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub scripted: bool,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub push_limits: BTreeSet<PushLimit>,
}

/// What a run was told of pushing to a team's server. It binds whichever process pushes later.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PushLimit {
    Never,
    OnlyMetadata,
    /// As its folder's own file had a `[team]`.
    OnlyFromItsFolder,
}

impl Labels {
    /// Takes over whatever `later` says.
    pub fn update(&mut self, later: &Self) {
        for (label, later) in [
            (&mut self.agent, &later.agent),
            (&mut self.agent_id, &later.agent_id),
            (&mut self.guessed_agent, &later.guessed_agent),
            (&mut self.user, &later.user),
            (&mut self.host, &later.host),
            (&mut self.folder, &later.folder),
            (&mut self.branch, &later.branch),
            (&mut self.unit, &later.unit),
            (&mut self.container, &later.container),
            (&mut self.pod, &later.pod),
        ] {
            if later.is_some() {
                label.clone_from(later);
            }
        }
        self.pid = later.pid.or(self.pid);
        self.replay_of = later.replay_of.clone().or(self.replay_of.take());
        self.tags.extend(later.tags.clone());
        self.scripted |= later.scripted;
        self.push_limits.extend(&later.push_limits);
    }

    pub fn agent_name(&self) -> Option<&str> {
        self.agent.as_deref().or(self.guessed_agent.as_deref())
    }
}
