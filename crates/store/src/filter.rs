use jiff::{SignedDuration, Timestamp};
use wakeline_model::{Project, SessionId, SessionStatus, StepKind};

use crate::codec::nanos;

/// From `since` up to, but not including, `until`. The default is all time.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, utoipa::ToSchema)]
pub struct Period {
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
}

impl Period {
    pub fn contains(self, time: Timestamp) -> bool {
        self.covers(time, time)
    }

    pub fn covers(self, first: Timestamp, last: Timestamp) -> bool {
        self.since.is_none_or(|since| since <= first) && self.until.is_none_or(|until| last < until)
    }
}

/// How a session's hard checks stood at their last runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize, utoipa::ToSchema)]
#[derive(strum::EnumString, strum::VariantNames)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Checks {
    /// It has some, and all passed.
    Passed,
    /// One failed.
    Failed,
}

/// Sessions that meet every condition that is set.
#[derive(Debug, Clone, Default)]
pub struct SessionFilter {
    pub project: Project,
    /// Any of its names.
    pub session: Option<SessionId>,
    pub agent: Option<String>,
    pub user: Option<String>,
    /// This folder or one inside it.
    pub folder: Option<String>,
    /// A model that the session called: its name, with or without a release date, or a glob.
    pub model: Option<String>,
    /// Each a name, and the value that it must have if any is given.
    pub tags: Vec<(String, Option<String>)>,
    /// With a step of any of these.
    pub step_kinds: Vec<StepKind>,
    /// The agent's process, or that of one of its steps.
    pub pid: Option<u32>,
    /// Any of these, as of `now`.
    pub statuses: Vec<SessionStatus>,
    pub now: Timestamp,
    /// Active at some time in it.
    pub period: Period,
    /// Whether its model was a script, as in the demo.
    pub scripted: Option<bool>,
    pub pinned: Option<bool>,
    pub checks: Option<Checks>,
    pub limit: Option<usize>,
}

impl SessionFilter {
    /// What a session's folder starts with, once that ends in a slash too.
    pub(crate) fn folder_prefix(&self) -> Option<String> {
        self.folder.as_ref().map(|folder| format!("{}/", folder.trim_end_matches('/')))
    }

    /// In nanoseconds, as times are stored.
    pub(crate) fn before_now(&self, span: SignedDuration) -> i64 {
        self.now.checked_sub(span).map_or(i64::MIN, nanos)
    }
}
