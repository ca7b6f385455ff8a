use jiff::Timestamp;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OptionalExtension, Row, params};
use wakeline_model::{Interruption, Mark, ObservationKey, Project, Session, SessionId, Step};

use super::SqliteStore;
use super::books::Tables;
use super::codec::{self, nanos};
use crate::Result;
use crate::alerts::{AlertLog, Cause, RaisedAlert, Raising, StoredAlert};

macro_rules! alerts {
    ($rest:literal) => {
        concat!(
            "SELECT body, name, (SELECT count(*) FROM alerted_sessions WHERE alert = seq), last_at,
                    failures, error, delivered_at
             FROM alerts ",
            $rest
        )
    };
}

const NEXT_DUE: &str = alerts!(
    "WHERE destination = ? AND delivered_at IS NULL AND at >= ? AND not_before <= ?
     ORDER BY failures, seq LIMIT 1"
);
const LATEST: &str = alerts!("WHERE NOT ? OR delivered_at IS NULL ORDER BY seq DESC LIMIT ?");

/// `CROSS` keeps the order of the joins, and so the work in proportion to the keys.
const SESSIONS_OF: &str = "
    SELECT sessions.body, json_group_array(wanted.key)
    FROM json_each(?2) AS wanted
    CROSS JOIN observations ON observations.project = ?1 AND observations.key = wanted.value
    CROSS JOIN filings USING (seq)
    CROSS JOIN sessions ON sessions.key = filings.session
    WHERE sessions.body IS NOT NULL
    GROUP BY sessions.key ORDER BY min(wanted.key)";

/// The `+` keeps it from searching by time, through those of all sessions.
const RECENT_INTERRUPTIONS: &str = "
    SELECT body, (SELECT steps.body FROM steps WHERE session = ?1 AND kind = 'model'
                                           AND steps.id = interruptions.body ->> '$.step')
    FROM interruptions
    WHERE session = ?1 AND +last_at >= ?2 AND NOT EXISTS (
        SELECT 1 FROM resolutions WHERE project = ?3 AND interruption = interruptions.id
                                    AND last_at <= coalesce(holds_until, last_at))
    ORDER BY at, id";

const REPEAT: &str = "
    UPDATE alerts SET last_at = max(last_at, ?3)
    WHERE seq = (SELECT max(seq) FROM alerts
                 WHERE destination = ?1 AND cause IN (?2, ?6) AND at >= ?4 AND last_at >= ?5)
    RETURNING seq";

const RAISE: &str = "
    INSERT INTO alerts (id, destination, name, cause, at, last_at, body, not_before)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?)";

const RAISED: &str = "
    SELECT id, destination, name, cause, at, last_at, body, not_before, error, delivered_at,
           (SELECT json_group_array(session) FROM alerted_sessions WHERE alert = seq)
    FROM alerts ORDER BY seq";

impl SqliteStore {
    /// The earliest first.
    pub fn raised_alerts(&self) -> Result<Vec<RaisedAlert>> {
        self.queries().rows(RAISED, [], raised)
    }
}

impl AlertLog for SqliteStore {
    fn sessions_of(
        &self,
        project: &Project,
        keys: &[&ObservationKey],
    ) -> Result<Vec<(Session, Vec<usize>)>> {
        let params = [project.as_str(), &serde_json::to_string(keys)?];
        self.queries()
            .rows(SESSIONS_OF, params, |row| Ok((codec::json(row, 0)?, codec::json(row, 1)?)))
    }

    fn recent_interruptions(
        &self,
        project: &Project,
        session: &SessionId,
        since: Timestamp,
    ) -> Result<Vec<(Interruption, Option<Step>)>> {
        let key = Tables(&self.connection).named(project, session)?.map(|key| key.0);
        self.queries().rows(
            RECENT_INTERRUPTIONS,
            params![key, nanos(since), project.as_str()],
            |row| {
                let has_call = row.get_ref(1)? != ValueRef::Null;
                Ok((codec::json(row, 0)?, has_call.then(|| codec::unpack(row, 1)).transpose()?))
            },
        )
    }

    fn raise(&mut self, alerts: &[Raising]) -> Result<Vec<bool>> {
        self.write_aside(|connection| alerts.iter().map(|alert| raise(connection, alert)).collect())
    }

    fn next_due(
        &self,
        destination: Mark,
        since: Timestamp,
        now: Timestamp,
    ) -> Result<Option<StoredAlert>> {
        Ok(self.queries().rows(NEXT_DUE, [destination.0, nanos(since), nanos(now)], stored)?.pop())
    }

    fn note_delivery(&mut self, destination: Mark, id: &str, at: Timestamp) -> Result<()> {
        let sql =
            "UPDATE alerts SET delivered_at = ?, error = NULL WHERE id = ? AND destination = ?";
        self.write_aside(|connection| {
            connection.execute(sql, params![nanos(at), id, destination.0])?;
            Ok(())
        })
    }

    fn note_failure(
        &mut self,
        destination: Mark,
        id: &str,
        error: &str,
        not_before: Option<Timestamp>,
    ) -> Result<()> {
        self.write_aside(|connection| {
            let sql = "UPDATE alerts SET failures = failures + 1, error = ?
                       WHERE id = ? AND destination = ?";
            connection.execute(sql, params![error, id, destination.0])?;
            if let Some(time) = not_before {
                let sql = "UPDATE alerts SET not_before = ?
                           WHERE destination = ? AND delivered_at IS NULL";
                connection.execute(sql, [nanos(time), destination.0])?;
            }
            Ok(())
        })
    }

    fn alerts(&self, only_undelivered: bool, limit: Option<usize>) -> Result<Vec<StoredAlert>> {
        self.queries().rows(LATEST, params![only_undelivered, codec::limit(limit)], stored)
    }
}

fn raise(connection: &Connection, alert: &Raising) -> Result<bool> {
    let Raising { id, destination, destination_name: name, cause, body, .. } = alert;
    let [seen_at, raised_since, seen_since, at, not_before] =
        [cause.seen_at, cause.raised_since, cause.seen_since, alert.at, alert.not_before]
            .map(nanos);
    let wider = cause.part_of.unwrap_or(cause.mark);
    let repeat = [destination.0, cause.mark.0, seen_at, raised_since, seen_since, wider.0];
    let repeated: Option<i64> =
        connection.prepare_cached(REPEAT)?.query_row(repeat, |row| row.get(0)).optional()?;
    let seq = match repeated {
        Some(seq) => seq,
        None => {
            let row = params![id, destination.0, name, cause.mark.0, at, seen_at, body, not_before];
            connection.prepare_cached(RAISE)?.insert(row)?
        }
    };
    if let Some(session) = &alert.session {
        let sql = "INSERT OR IGNORE INTO alerted_sessions VALUES (?, ?)";
        connection.prepare_cached(sql)?.execute(params![seq, session.as_str()])?;
    }
    Ok(repeated.is_none())
}

fn stored(row: &Row<'_>) -> Result<StoredAlert> {
    Ok(StoredAlert {
        body: row.get(0)?,
        destination_name: row.get(1)?,
        sessions: row.get(2)?,
        last_at: codec::time(row.get(3)?),
        failures: row.get(4)?,
        error: row.get(5)?,
        delivered_at: row.get::<_, Option<i64>>(6)?.map(codec::time),
    })
}

fn raised(row: &Row<'_>) -> Result<RaisedAlert> {
    let time = |column| row.get(column).map(codec::time);
    let (mark, at, seen_at) = (Mark(row.get(3)?), time(4)?, time(5)?);
    let raising = Raising {
        id: row.get(0)?,
        destination: Mark(row.get(1)?),
        destination_name: row.get(2)?,
        cause: Cause { mark, part_of: None, seen_at, raised_since: at, seen_since: seen_at },
        session: None,
        at,
        body: row.get(6)?,
        not_before: time(7)?,
    };
    Ok(RaisedAlert {
        raising,
        sessions: codec::json(row, 10)?,
        error: row.get(8)?,
        delivered_at: row.get::<_, Option<i64>>(9)?.map(codec::time),
    })
}
