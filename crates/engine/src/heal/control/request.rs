//! What can be asked over the socket.

use serde::{Deserialize, Serialize};
use wakeline_model::SessionId;

use super::{ApprovalAnswer, Steering};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// The answer is why the agent may not stop, or null.
    Hook(super::HookEvent),
    /// Of the session that has any of these names.
    State {
        names: Vec<SessionId>,
    },
    /// `clients` are the processes on whose behalf a server asks.
    Steer {
        names: Vec<SessionId>,
        steering: Steering,
        clients: Vec<u32>,
    },
    Approvals,
    Answer {
        id: String,
        answer: ApprovalAnswer,
        clients: Vec<u32>,
    },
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

impl Declined {
    pub(super) fn not_live() -> Self {
        let why = "the session is not live under `wakeline run` or `wakeline proxy --heal`, so it \
            cannot be steered; `wakeline resume` carries on a run that has ended";
        Self::Invalid(why.to_owned())
    }

    pub(super) fn no_approval(id: &str) -> Self {
        Self::Unknown(format!("no approval `{id}` waits; `wakeline approve` lists those that do"))
    }
}
