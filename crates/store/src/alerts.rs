//! What has been alerted, and what each destination is still owed.

use jiff::Timestamp;
use wakeline_model::{Interruption, Mark, ObservationKey, Project, Session, SessionId, Step};

use crate::Result;

pub trait AlertLog {
    /// The sessions that these observations are in, each with the positions of its own in `keys`.
    fn sessions_of(
        &self,
        project: &Project,
        keys: &[&ObservationKey],
    ) -> Result<Vec<(Session, Vec<usize>)>>;

    /// Those that are not resolved and last showed at `since` or later, the earliest first. One
    /// that first showed at a model call comes with that step.
    fn recent_interruptions(
        &self,
        project: &Project,
        session: &SessionId,
        since: Timestamp,
    ) -> Result<Vec<(Interruption, Option<Step>)>>;

    /// Says of each whether it is new. Any other only adds to the alert that it repeats.
    fn raise(&mut self, alerts: &[Raising]) -> Result<Vec<bool>>;

    /// Of those raised at `since` or later, the one that has failed least, so that an alert which
    /// is always refused holds up no other.
    fn next_due(
        &self,
        destination: Mark,
        since: Timestamp,
        now: Timestamp,
    ) -> Result<Option<StoredAlert>>;

    fn note_delivery(&mut self, destination: Mark, id: &str, at: Timestamp) -> Result<()>;

    /// `not_before` puts off all that the destination is owed.
    fn note_failure(
        &mut self,
        destination: Mark,
        id: &str,
        error: &str,
        not_before: Option<Timestamp>,
    ) -> Result<()>;

    /// The latest first.
    fn alerts(&self, only_undelivered: bool, limit: Option<usize>) -> Result<Vec<StoredAlert>>;
}

/// An alert for one destination.
#[derive(Debug, Clone)]
pub struct Raising {
    pub id: String,
    pub destination: Mark,
    pub destination_name: String,
    pub cause: Cause,
    pub session: Option<SessionId>,
    pub at: Timestamp,
    /// JSON.
    pub body: String,
    pub not_before: Timestamp,
}

/// What an alert is about, and which earlier alert about the same it would only repeat.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Cause {
    pub mark: Mark,
    /// A wider cause. It repeats an alert about that one too.
    pub part_of: Option<Mark>,
    pub seen_at: Timestamp,
    /// It repeats an alert that was raised at this time or later,
    pub raised_since: Timestamp,
    /// and whose cause last showed at this time or later.
    pub seen_since: Timestamp,
}

/// All that another store needs to hold an alert as this one does.
#[derive(Debug, Clone)]
pub struct RaisedAlert {
    /// Its cause repeats no earlier alert.
    pub raising: Raising,
    pub sessions: Vec<SessionId>,
    pub error: Option<String>,
    pub delivered_at: Option<Timestamp>,
}

#[derive(Debug, Clone)]
pub struct StoredAlert {
    pub body: String,
    pub destination_name: String,
    /// How many its cause has shown in.
    pub sessions: u32,
    pub last_at: Timestamp,
    pub failures: u32,
    /// Why the last attempt failed.
    pub error: Option<String>,
    pub delivered_at: Option<Timestamp>,
}
