//! The figures of a group, over any number of sessions.

use std::ops::AddAssign;

use jiff::Timestamp;
use wakeline_model::{Session, SessionStatus};

use super::{Figures, Row, Sheet, Spend, Time};

#[derive(Debug, Clone, Default)]
pub struct Tally {
    pub figures: Figures,
    pub sessions: u64,
    pub succeeded_sessions: u64,
    /// Those that crashed too.
    pub failed_sessions: u64,
    pub interrupted_sessions: u64,
    /// These two are known only of whole sessions.
    pub time: Option<Time>,
    pub dropped_calls: Option<u64>,
    /// The sessions with a known cost, and their tools' successes: all that a mean cost is of.
    pub(super) costed_sessions: u64,
    pub(super) costed_successes: u64,
    seen: Option<(i64, i64)>,
}

impl Tally {
    pub fn add_session(&mut self, session: &Session, sheet: &Sheet) {
        self.add_rows(session, &sheet.rows);
        *self.time.get_or_insert_default() += sheet.time;
        *self.dropped_calls.get_or_insert_default() += session.dropped_calls;
    }

    /// Takes all that the group has of one session.
    pub fn add_rows<'a>(&mut self, session: &Session, rows: impl IntoIterator<Item = &'a Row>) {
        self.add(session, rows, Spend::default());
    }

    /// As [`Self::add_rows`], with what it cost to ask for the tool.
    pub fn add_tool_rows(&mut self, session: &Session, rows: &[&Row]) {
        let mut callers = Spend::default();
        rows.iter().for_each(|row| callers += row.callers);
        self.add(session, rows.iter().copied(), callers);
    }

    /// All of a session's tools, with what it cost to ask for them.
    pub fn add_tools(&mut self, session: &Session, sheet: &Sheet) {
        let mut callers = Spend::default();
        sheet.rows.iter().for_each(|row| callers += row.own_callers);
        self.add(session, sheet.rows.iter().filter(|row| row.place.tool.is_some()), callers);
    }

    pub fn first_seen_at(&self) -> Option<Timestamp> {
        Timestamp::from_millisecond(self.seen?.0).ok()
    }

    pub fn last_seen_at(&self) -> Option<Timestamp> {
        Timestamp::from_millisecond(self.seen?.1).ok()
    }

    fn add<'a>(&mut self, session: &Session, rows: impl IntoIterator<Item = &'a Row>, more: Spend) {
        let (interruptions, successes) = (self.figures.interruptions, self.figures.tool_successes);
        let mut has_cost = more.totals.cost_usd.is_some();
        self.figures.spend += more;
        for row in rows {
            has_cost |= row.figures.spend.totals.cost_usd.is_some();
            self.figures += &row.figures;
            self.see(Some(row.seen));
        }
        self.sessions += 1;
        self.interrupted_sessions += u64::from(self.figures.interruptions > interruptions);
        if has_cost {
            self.costed_sessions += 1;
            self.costed_successes += self.figures.tool_successes - successes;
        }
        // A failure that is replayed is still one failure.
        match session.verdict.filter(|_| !session.is_replay()) {
            Some(SessionStatus::Succeeded) => self.succeeded_sessions += 1,
            Some(SessionStatus::Failed | SessionStatus::Crashed) => self.failed_sessions += 1,
            _ => {}
        }
    }

    fn see(&mut self, more: Option<(i64, i64)>) {
        self.seen = self.seen.into_iter().chain(more).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    }
}

/// A session that is in both counts twice.
impl AddAssign<&Self> for Tally {
    fn add_assign(&mut self, other: &Self) {
        self.figures += &other.figures;
        self.sessions += other.sessions;
        self.succeeded_sessions += other.succeeded_sessions;
        self.failed_sessions += other.failed_sessions;
        self.interrupted_sessions += other.interrupted_sessions;
        self.costed_sessions += other.costed_sessions;
        self.costed_successes += other.costed_successes;
        if let Some((time, dropped_calls)) = other.time.zip(other.dropped_calls) {
            *self.time.get_or_insert_default() += time;
            *self.dropped_calls.get_or_insert_default() += dropped_calls;
        }
        self.see(other.seen);
    }
}
