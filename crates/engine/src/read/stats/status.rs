//! How things stand right now.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use wakeline_model::{SessionStatus, Severity};

use super::{Allowance, Allowances};
use crate::Queue;
use crate::forward::team::{self, Backlog};
use crate::read::{Grouping, InterruptionFilter, Period, Reader, SessionFilter, Total};

/// That of a subscription's longest window.
const LOOK_BACK: SignedDuration = SignedDuration::from_hours(7 * 24);

#[derive(Debug, Serialize)]
pub struct Status {
    /// Those that are running or idle.
    pub live_sessions: usize,
    pub running_sessions: usize,
    pub today: Total,
    pub open_interruptions: usize,
    pub open_by_severity: BTreeMap<Severity, usize>,
    pub usage_windows: Vec<Allowance>,
    /// One for each team server that this store pushes to.
    pub team: Vec<Backlog>,
    /// Of a store on ClickHouse.
    pub queue: Option<Queue>,
}

impl Reader {
    /// Scripted sessions are left out. Today is that of `zone`.
    pub fn status(&self, zone: &TimeZone) -> Result<Status> {
        let scripted = Some(false);
        let statuses = vec![SessionStatus::Running, SessionStatus::Idle];
        let live = self.matching(SessionFilter { statuses, scripted, ..Default::default() })?;
        let running = live.iter().filter(|it| it.status(self.now) == SessionStatus::Running);

        let start = self.now.to_zoned(zone.clone()).start_of_day()?;
        let today = during(start.timestamp(), Some(start.tomorrow()?.start_of_day()?.timestamp()));

        let open = InterruptionFilter { is_open: Some(true), scripted, ..Default::default() };
        let open = self.interruptions(&InterruptionFilter { without_replays: true, ..open })?;
        let mut open_by_severity = BTreeMap::new();
        for found in &open {
            *open_by_severity.entry(found.interruption.severity).or_default() += 1;
        }
        Ok(Status {
            live_sessions: live.len(),
            running_sessions: running.count(),
            today: self.spending(today, Grouping::Agent, zone)?.total,
            open_interruptions: open.len(),
            open_by_severity,
            usage_windows: self.usage_windows()?,
            team: team::backlogs(&self.home, self.store.as_ref())?,
            queue: self.queue()?,
        })
    }

    fn usage_windows(&self) -> Result<Vec<Allowance>> {
        let recent = during(self.now.checked_sub(LOOK_BACK)?, None);
        let mut allowances = Allowances::default();
        for (session, sums) in self.summed_sessions(&recent)? {
            allowances.see(&session, &sums.plans);
        }
        Ok(allowances.current(recent.period, self.now))
    }
}

fn during(since: Timestamp, until: Option<Timestamp>) -> SessionFilter {
    SessionFilter { period: Period { since: Some(since), until }, ..SessionFilter::default() }
}
