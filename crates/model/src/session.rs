use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::{DatedAnnotation, Exit, Labels, SessionId, StepId, Vitals, is_default};

/// One run or conversation of an agent.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Session {
    pub id: SessionId,
    pub labels: Labels,
    pub title: Option<String>,
    pub forked_from: Option<SessionId>,
    pub started_at: Timestamp,
    pub last_seen_at: Timestamp,
    /// Known from the agent's process, or from its word. Without it, the status follows from time.
    pub verdict: Option<SessionStatus>,
    pub exit_code: Option<i32>,
    pub dropped_calls: u64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub crashes: Vec<Crash>,
    /// The latest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub vitals: Option<Vitals>,
    /// Nothing of it may be pruned.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub pinned: bool,
    /// The earliest first, without the notes that were removed. `labels` and `pinned` follow them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub annotations: Vec<DatedAnnotation>,
    /// Of what was observed up to then, only the content that other sessions share is left.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pruned_until: Option<Timestamp>,
    /// Those that sampling left out.
    #[serde(default, skip_serializing_if = "is_default")]
    pub skipped_thoughts: u64,
}

/// The agent's process died in the middle of its work.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Crash {
    /// Of the observation that tells of it.
    pub id: StepId,
    pub at: Timestamp,
    pub exit: Exit,
    /// What it was last seen doing.
    pub step: Option<StepId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[derive(strum::Display, strum::EnumString, strum::VariantNames, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum SessionStatus {
    Running,
    Idle,
    Succeeded,
    Failed,
    Stopped,
    Crashed,
    /// Over, with no verdict.
    Ended,
}

impl Session {
    pub const IDLE_AFTER: SignedDuration = SignedDuration::from_mins(2);
    pub const ENDED_AFTER: SignedDuration = SignedDuration::from_mins(30);

    pub fn status(&self, now: Timestamp) -> SessionStatus {
        self.verdict.unwrap_or(match now.duration_since(self.last_seen_at) {
            quiet if quiet < Self::IDLE_AFTER => SessionStatus::Running,
            quiet if quiet < Self::ENDED_AFTER => SessionStatus::Idle,
            _ => SessionStatus::Ended,
        })
    }

    pub fn note_ids(&self) -> impl Iterator<Item = &StepId> {
        self.annotations.iter().filter(|it| it.annotation.note.is_some()).map(|it| &it.id)
    }

    pub fn is_replay(&self) -> bool {
        self.labels.replay_of.is_some()
    }

    pub fn ended_at(&self, now: Timestamp) -> Option<Timestamp> {
        let is_live = matches!(self.status(now), SessionStatus::Running | SessionStatus::Idle);
        (!is_live).then_some(self.last_seen_at)
    }
}
