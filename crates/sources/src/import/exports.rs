//! An ATIF export has new ids for its calls, so beside its original each would count twice.

use std::collections::HashSet;

use anyhow::Result;
use wakeline_decode::logs::atif::{exported_session, is_of_trajectory};
use wakeline_engine::Intake;
use wakeline_model::{Report, SessionId};

/// The sessions that this import has from other formats, which may not be stored yet.
#[derive(Default)]
pub(super) struct Originals(HashSet<SessionId>);

impl Originals {
    /// Drops the exports of sessions that came from another source, and returns how many.
    pub(super) fn drop_copies(
        &mut self,
        reports: &mut Vec<Report>,
        intake: &Intake,
    ) -> Result<u64> {
        let others = reports.iter().filter(|it| it.call().is_some() && !is_of_trajectory(it));
        self.0.extend(others.flat_map(|report| &report.names).map(|name| name.id.clone()));
        let mut copies = HashSet::new();
        for report in reports.iter() {
            let Some(session) = exported_session(report) else { continue };
            let is_known = self.0.contains(&session) || intake.leads_to(&session, &session)?;
            // A later export adds to an earlier one, as their keys agree.
            if is_known && intake.conversation_of(&report.key)?.is_none() {
                copies.insert(session);
            }
        }
        let is_copy = |report: &Report| report.names.iter().any(|name| copies.contains(&name.id));
        reports.retain(|report| !(is_of_trajectory(report) && is_copy(report)));
        Ok(copies.len() as u64)
    }
}
