//! Removes whole sessions.

use std::time::{Duration, Instant};

use rusqlite::{Connection, params};

use crate::codec::stretches_of_marks;
use crate::sqlite::SqliteStore;
use crate::{Result, SessionKey};

const LONGEST_WRITE: Duration = Duration::from_millis(20);

/// In this order, as the earlier ones read what the later ones remove. The session's row stays,
/// empty: other processes remember its key, which must not be given again.
const REMOVALS: &[&str] = &[
    "DELETE FROM resolutions WHERE (project, interruption) IN (
         SELECT project, id FROM interruptions JOIN sessions ON key = session WHERE key = ?1)",
    "DELETE FROM deliveries WHERE destination IN (SELECT DISTINCT destination FROM deliveries)
                              AND step IN (SELECT id FROM steps WHERE session = ?1)",
    "DELETE FROM observations WHERE (project, key) IN (
         SELECT project, key FROM filings JOIN observations USING (seq) WHERE session = ?1)",
    "DELETE FROM filings WHERE session = ?1",
    "DELETE FROM steps WHERE session = ?1",
    "DELETE FROM interruptions WHERE session = ?1",
    "DELETE FROM spells WHERE session = ?1",
    "DELETE FROM notes WHERE session = ?1",
    "UPDATE sessions SET folded = NULL, started_at = NULL, last_seen_at = NULL, body = NULL,
                         memo = NULL WHERE key = ?1",
];

const REMOVE_ALERTS: &str = "
    DELETE FROM alerts WHERE seq IN (
        SELECT alert FROM json_each(?) JOIN alerted_sessions ON session = value ->> 1
        JOIN alerts ON seq = alert AND coalesce(body ->> '$.project', value ->> 0) = value ->> 0)";

impl SqliteStore {
    pub(super) fn remove_keyed(&mut self, sessions: &[SessionKey]) -> Result<()> {
        let mut keys = Vec::<i64>::new();
        for session in sessions {
            let sql = "SELECT key FROM sessions WHERE key = ?1 OR merged_into = ?1";
            keys.extend(self.queries().rows(sql, [session.0], |row| Ok(row.get::<_, i64>(0)?))?);
        }
        let keys = serde_json::to_string(&keys)?;
        let sql = "SELECT names.project, name, coalesce(merged_into, key)
                   FROM names JOIN sessions ON key = session
                   WHERE key IN (SELECT value FROM json_each(?)) ORDER BY 3";
        let names: Vec<Name> = self.queries().rows(sql, [&keys], |row| Ok(row.try_into()?))?;

        self.remove_links(&keys)?;
        self.write_briefly(|connection| remove_alerts(connection, &names))?;
        let mut left = names.chunk_by(|one, other| one.2 == other.2).peekable();
        while left.peek().is_some() {
            self.write_briefly(|connection| {
                let start = Instant::now();
                while start.elapsed() < LONGEST_WRITE
                    && let Some(names) = left.next()
                {
                    remove_session(connection, names)?;
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    /// So that no later call is routed to one of `keys`, a JSON list.
    fn remove_links(&mut self, keys: &str) -> Result<()> {
        // These tables have no index by session.
        stretches_of_marks().try_for_each(|marks| {
            let (first, last) = marks.into_inner();
            self.write_briefly(|connection| {
                for table in ["replies", "followers", "call_ids"] {
                    let sql = format!(
                        "DELETE FROM {table} WHERE mark BETWEEN ? AND ?
                         AND session IN (SELECT value FROM json_each(?))"
                    );
                    connection.prepare_cached(&sql)?.execute(params![first, last, keys])?;
                }
                Ok(())
            })
        })
    }
}

/// A project, a name in it, and the key of the session that has it.
type Name = (String, String, i64);

fn remove_alerts(connection: &Connection, names: &[Name]) -> Result<()> {
    connection.execute(REMOVE_ALERTS, [serde_json::to_string(names)?])?;
    let sql = "DELETE FROM alerted_sessions WHERE alert NOT IN (SELECT seq FROM alerts)";
    connection.execute(sql, [])?;
    Ok(())
}

/// `names` are all those of one session.
fn remove_session(connection: &Connection, names: &[Name]) -> Result<()> {
    let [(.., key), ..] = names else { return Ok(()) };
    for sql in REMOVALS {
        connection.prepare_cached(sql)?.execute([key])?;
    }
    let mut unname =
        connection.prepare_cached("DELETE FROM names WHERE project = ? AND name = ?")?;
    for (project, name, _) in names {
        unname.execute([project, name])?;
    }
    Ok(())
}
