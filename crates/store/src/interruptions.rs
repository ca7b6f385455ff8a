//! What went wrong, and what people made of it.

use wakeline_model::{Interruption, InterruptionKind, Project, Resolution, SessionId, Severity};

use crate::{Edition, Period, Result};

pub trait Interruptions {
    /// The latest to show first, each with its resolution if that still holds.
    fn cases(&self, filter: &InterruptionFilter) -> Result<Vec<Case>>;

    /// The same for all of some sessions, which are of this project.
    fn cases_in(&self, project: &Project, sessions: &[Edition]) -> Result<Vec<Case>>;

    fn interruptions(&self, filter: &InterruptionFilter) -> Result<Vec<(SessionId, Interruption)>> {
        Ok(self.cases(filter)?.into_iter().map(|case| (case.session, case.interruption)).collect())
    }

    /// With no resolution, opens them again.
    fn resolve(
        &mut self,
        project: &Project,
        interruptions: &[&Interruption],
        resolution: Option<&Resolution>,
    ) -> Result<()>;

    /// Finds the spikes of cost among what has changed. That takes other sessions, so it is not
    /// part of the fold.
    fn weigh_costs(&mut self) -> Result<()>;
}

pub struct Case {
    pub session: SessionId,
    /// Of the session.
    pub title: Option<String>,
    pub agent: Option<String>,
    pub interruption: Interruption,
    pub resolution: Option<Resolution>,
}

/// Interruptions that meet every condition that is set.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct InterruptionFilter {
    pub project: Project,
    pub session: Option<SessionId>,
    pub agent: Option<String>,
    /// Whether its session's model was a script, as in the demo.
    pub scripted: Option<bool>,
    /// Leaves out those of replays, which mostly repeat the original's.
    pub without_replays: bool,
    /// How its id starts.
    pub id: Option<String>,
    /// Any of these.
    pub kinds: Vec<InterruptionKind>,
    /// Any of these.
    pub severities: Vec<Severity>,
    /// Whether no resolution holds for it.
    pub is_open: Option<bool>,
    /// Going on at some time in it.
    pub period: Period,
    pub limit: Option<usize>,
}
