//! An alert is changed by writing its row again. If two processes do so at once, one change is
//! lost, and at worst the alert is sent twice under its one id.

use std::sync::{Mutex, MutexGuard, PoisonError};

use jiff::Timestamp;
use wakeline_model::{
    Interruption, Mark, ObservationKey, Project, Session, SessionId, Step, StepId,
};

use super::novelty::grouped;
use super::rows::{InterruptionRow, tables};
use super::sql::{Sql, live, sql};
use super::{ClickHouseStore, now};
use crate::Result;
use crate::alerts::{AlertLog, Raising, StoredAlert};
use crate::codec::{nanos, time};

/// Within a process, the threads that raise and that send take turns.
static CHANGING: Mutex<()> = Mutex::new(());

tables! {
    "alerts": pub(super) struct AlertRow {
        destination: i64,
        id: String,
        /// The order of raising.
        seq: i64,
        name: String,
        cause: i64,
        at: i64,
        last_at: i64,
        body: String,
        sessions: Vec<String>,
        not_before: i64,
        failures: u32,
        error: Option<String>,
        delivered_at: Option<i64>,
        version: i64,
    }
}

impl AlertLog for ClickHouseStore {
    fn sessions_of(
        &self,
        project: &Project,
        keys: &[&ObservationKey],
    ) -> Result<Vec<(Session, Vec<usize>)>> {
        let stored = self.look().keys(keys.iter().map(|key| (project, *key)))?;
        let sessions = self.database.sessions(stored.values().map(|row| row.session))?;
        let heir = |key: &ObservationKey| {
            Some(sessions.heir(stored.get(&(project.clone(), key.clone()))?.session)?.key)
        };
        let placed =
            keys.iter().zip(0..).filter_map(|(key, position)| Some((heir(key)?, position)));
        let mut found = Vec::from_iter(grouped(placed));
        found.sort_by_key(|(_, positions)| positions.first().copied());
        found
            .into_iter()
            .map(|(key, positions)| Ok((sessions.0[&key].session()?, positions)))
            .collect()
    }

    fn recent_interruptions(
        &self,
        project: &Project,
        session: &SessionId,
        since: Timestamp,
    ) -> Result<Vec<(Interruption, Option<Step>)>> {
        let Some(session) = self.database.named(project, session)? else { return Ok(Vec::new()) };
        let recent = sql!("session = ? AND last_at >= ?", session.key, nanos(since));
        let mut rows: Vec<InterruptionRow> =
            self.database.select(live::<InterruptionRow>().and(recent).then("ORDER BY at, id"))?;
        if !rows.is_empty() {
            let resolutions = self.database.resolutions(project)?;
            rows.retain(|row| resolutions.of(row).is_none());
        }
        let edition = session.edition();
        let call = |id: &StepId| Ok(self.read_step(edition, id)?.filter(|it| it.call().is_some()));
        let with_call = |row: &InterruptionRow| -> Result<_> {
            let found: Interruption = serde_json::from_str(&row.body)?;
            let call: Result<_> = found.step.as_ref().map_or(Ok(None), call);
            Ok((found, call?))
        };
        rows.iter().map(with_call).collect()
    }

    fn raise(&mut self, alerts: &[Raising]) -> Result<Vec<bool>> {
        alerts.iter().map(|alert| self.raise_one(alert)).collect()
    }

    fn next_due(
        &self,
        destination: Mark,
        since: Timestamp,
        now: Timestamp,
    ) -> Result<Option<StoredAlert>> {
        let due =
            owed(destination).and(sql!("at >= ? AND not_before <= ?", nanos(since), nanos(now)));
        Ok(self.database.one(due.then("ORDER BY failures, seq LIMIT 1"))?.map(stored))
    }

    fn note_delivery(&mut self, destination: Mark, id: &str, at: Timestamp) -> Result<()> {
        self.change(to(destination).and(sql!("id = ?", id)), |row| {
            (row.delivered_at, row.error) = (Some(nanos(at)), None);
        })
    }

    fn note_failure(
        &mut self,
        destination: Mark,
        id: &str,
        error: &str,
        not_before: Option<Timestamp>,
    ) -> Result<()> {
        self.change(to(destination).and(sql!("id = ?", id)), |row| {
            (row.failures, row.error) = (row.failures + 1, Some(error.to_owned()));
        })?;
        let put_off = |time| self.change(owed(destination), |row| row.not_before = nanos(time));
        not_before.map_or(Ok(()), put_off)
    }

    fn alerts(&self, only_undelivered: bool, limit: Option<usize>) -> Result<Vec<StoredAlert>> {
        let query =
            live::<AlertRow>().and_all(only_undelivered.then(|| "isNull(delivered_at)".into()));
        let rows = self.database.select(query.then("ORDER BY seq DESC").limit(limit))?;
        Ok(rows.into_iter().map(stored).collect())
    }
}

impl ClickHouseStore {
    fn raise_one(&self, alert: &Raising) -> Result<bool> {
        let _turn = turn();
        let Raising { cause, destination, .. } = alert;
        let repeated = to(*destination).and(sql!(
            "cause IN (?, ?) AND at >= ? AND last_at >= ?",
            cause.mark.0,
            cause.part_of.unwrap_or(cause.mark).0,
            nanos(cause.raised_since),
            nanos(cause.seen_since),
        ));
        let repeated: Option<AlertRow> =
            self.database.one(repeated.then("ORDER BY seq DESC LIMIT 1"))?;
        let is_new = repeated.is_none();
        let mut row = repeated.unwrap_or_else(|| AlertRow {
            destination: destination.0,
            id: alert.id.clone(),
            seq: now(),
            name: alert.destination_name.clone(),
            cause: cause.mark.0,
            at: nanos(alert.at),
            last_at: i64::MIN,
            body: alert.body.clone(),
            not_before: nanos(alert.not_before),
            ..AlertRow::default()
        });
        row.last_at = row.last_at.max(nanos(cause.seen_at));
        let session = alert.session.as_ref().map(ToString::to_string);
        let session = session.filter(|it| !row.sessions.contains(it));
        row.sessions.extend(session);
        row.version = now().max(row.version + 1);
        self.database.insert(&[row]).map(|()| is_new)
    }

    fn change(&self, which: Sql, change: impl Fn(&mut AlertRow)) -> Result<()> {
        let _turn = turn();
        let mut rows: Vec<AlertRow> = self.database.select(which)?;
        for row in &mut rows {
            change(row);
            row.version = now().max(row.version + 1);
        }
        self.database.insert(&rows)
    }
}

fn turn() -> MutexGuard<'static, ()> {
    CHANGING.lock().unwrap_or_else(PoisonError::into_inner)
}

fn to(destination: Mark) -> Sql {
    live::<AlertRow>().and(sql!("destination = ?", destination.0))
}

fn owed(destination: Mark) -> Sql {
    to(destination).and("isNull(delivered_at)")
}

fn stored(row: AlertRow) -> StoredAlert {
    StoredAlert {
        body: row.body,
        destination_name: row.name,
        sessions: row.sessions.len() as u32,
        last_at: time(row.last_at),
        failures: row.failures,
        error: row.error,
        delivered_at: row.delivered_at.map(time),
    }
}
