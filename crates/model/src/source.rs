//! Who saw an observation.

use serde::{Deserialize, Serialize};

/// Where sources disagree, the one that sorts first is believed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Source {
    Proxy,
    /// The supervisor of a `wakeline run`.
    Run,
    /// The kernel, through `wakeline trace`.
    Ebpf,
    Mcp,
    /// An agent's own log, or another file of whole conversations.
    Log,
    Otlp,
    /// The user's own events.
    Event,
}

impl Source {
    /// Whether it is a Wakeline process that stood between the agent and its model.
    pub fn is_in_line(self) -> bool {
        matches!(self, Self::Proxy | Self::Run)
    }

    /// Whether it copies the agent's own calls as they pass, so that two such see them alike.
    pub fn is_tap(self) -> bool {
        matches!(self, Self::Proxy | Self::Ebpf)
    }

    /// Whether it has seen the bytes that the agent and its model sent.
    pub fn is_wire(self) -> bool {
        self.is_in_line() || self == Self::Ebpf
    }
}
