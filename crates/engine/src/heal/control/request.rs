//! What can be asked over the socket.

use serde::{Deserialize, Serialize};
use wakeline_model::SessionId;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// The answer is why the agent may not stop, or null.
    Hook(super::HookEvent),
    /// Of the session that has any of these names.
    State { names: Vec<SessionId> },
}

/// Why a request was not carried out.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum Declined {
    #[error("{0}")]
    Unknown(String),
    #[error("{0}")]
    Forbidden(String),
    #[error("{0}")]
    Invalid(String),
}
