//! What routing remembers.

use jiff::Timestamp;
use rusqlite::{OptionalExtension, Row, params};
use wakeline_ledger::{Directory, Holder, SessionKey, Side};
use wakeline_model::{Mark, Project, SessionId};

use super::books::Tables;
use super::codec::{self, nanos};
use crate::fold::Books;
use crate::{Result, StoreError};

impl Tables<'_> {
    pub(super) fn named(&self, project: &Project, name: &SessionId) -> Result<Option<SessionKey>> {
        let sql = "SELECT coalesce(merged_into, key) FROM names JOIN sessions ON key = session
                   WHERE names.project = ? AND name = ?";
        let mut statement = self.0.prepare_cached(sql)?;
        let found = statement.query_row([project.as_str(), name.as_str()], |row| row.get(0));
        Ok(found.optional()?.map(SessionKey))
    }

    /// Names and links keep the key that they were given; a merged session forwards to its heir.
    pub(super) fn current(&self, session: i64) -> Result<SessionKey> {
        let sql = "SELECT coalesce(merged_into, key) FROM sessions WHERE key = ?";
        Ok(SessionKey(self.0.prepare_cached(sql)?.query_row([session], |row| row.get(0))?))
    }
}

impl Directory for Tables<'_> {
    type Error = StoreError;

    fn create(&mut self, project: &Project) -> Result<SessionKey> {
        self.run("INSERT INTO sessions (project) VALUES (?)", [project.as_str()])?;
        Ok(SessionKey(self.0.last_insert_rowid()))
    }

    fn find(&mut self, project: &Project, name: &SessionId) -> Result<Option<SessionKey>> {
        self.named(project, name)
    }

    fn name(
        &mut self,
        project: &Project,
        name: &SessionId,
        session: SessionKey,
        is_firm: bool,
    ) -> Result<()> {
        if is_firm {
            self.run("UPDATE sessions SET has_firm_name = 1 WHERE key = ?", [session.0])?;
        }
        let row = params![project.as_str(), name.as_str(), session.0];
        self.run("INSERT OR IGNORE INTO names VALUES (?, ?, ?)", row)
    }

    fn has_firm_name(&mut self, session: SessionKey) -> Result<bool> {
        let sql = "SELECT has_firm_name FROM sessions WHERE key = ?";
        Ok(self.0.prepare_cached(sql)?.query_row([session.0], |row| row.get(0))?)
    }

    fn merge(&mut self, from: SessionKey, into: SessionKey) -> Result<()> {
        for sql in [
            "UPDATE filings SET session = ?2 WHERE session = ?1",
            "UPDATE sessions SET merged_into = ?2, body = NULL WHERE key = ?1 OR merged_into = ?1",
            "UPDATE sessions SET folded = NULL, has_firm_name =
                 (SELECT max(has_firm_name) FROM sessions WHERE key IN (?1, ?2))
             WHERE key = ?2",
        ] {
            self.run(sql, [from.0, into.0])?;
        }
        self.keep_steps(from, &[])?;
        self.clear_findings(from)
    }

    fn hold(&mut self, call_id: Mark, Holder { session, source, at }: Holder) -> Result<()> {
        let row = params![call_id.0, nanos(at), <&str>::from(source), session.0];
        self.run("INSERT OR IGNORE INTO call_ids VALUES (?, ?, ?, ?)", row)
    }

    fn holders(&mut self, call_id: Mark) -> Result<Vec<Holder>> {
        let sql = "SELECT coalesce(merged_into, key), source, at
                   FROM call_ids JOIN sessions ON key = session
                   WHERE mark = ? ORDER BY at DESC LIMIT 16";
        let holder = |row: &Row<'_>| {
            let (session, source, at) =
                (SessionKey(row.get(0)?), codec::word(row, 1)?, row.get(2)?);
            Ok(Holder { session, source, at: codec::time(at) })
        };
        self.0.prepare_cached(sql)?.query_and_then([call_id.0], holder)?.collect()
    }

    fn leave(&mut self, side: Side, mark: Mark, at: Timestamp, session: SessionKey) -> Result<()> {
        let sql = match side {
            Side::Reply => "INSERT OR IGNORE INTO replies VALUES (?, 0, ?, ?)",
            Side::Follower => "INSERT OR IGNORE INTO followers VALUES (?, ?, ?)",
        };
        self.run(sql, [mark.0, nanos(at), session.0])
    }

    fn reply(
        &mut self,
        mark: Mark,
        at: Timestamp,
        own: Option<SessionKey>,
        claim: bool,
    ) -> Result<Option<SessionKey>> {
        // A greeting may have been given a million times, so only the latest are candidates.
        let sql = "SELECT at, session, heir.key
                   FROM (SELECT * FROM replies WHERE mark = ?1 AND at <= ?2
                         ORDER BY is_claimed, at DESC LIMIT iif(?3 IS NULL, 16, 4096))
                   JOIN sessions AS given ON given.key = session
                   JOIN sessions AS heir ON heir.key = coalesce(given.merged_into, given.key)
                   ORDER BY heir.key IS NOT ?3, heir.has_firm_name, is_claimed, at DESC LIMIT 1";
        let params = params![mark.0, nanos(at), own.map(|own| own.0)];
        let found = self.0.prepare_cached(sql)?.query_row(params, |row| row.try_into());
        let Some((replied_at, session, heir)): Option<(i64, i64, i64)> = found.optional()? else {
            return Ok(None);
        };
        if claim {
            let sql = "UPDATE OR REPLACE replies SET is_claimed = 1
                       WHERE mark = ? AND is_claimed = 0 AND at = ? AND session = ?";
            self.run(sql, [mark.0, replied_at, session])?;
        }
        Ok(Some(SessionKey(heir)))
    }

    fn take_followers(&mut self, mark: Mark, at: Timestamp) -> Result<Vec<SessionKey>> {
        let after = [mark.0, nanos(at)];
        let found =
            self.integers("SELECT session FROM followers WHERE mark = ? AND at > ?", after)?;
        if !found.is_empty() {
            self.run("DELETE FROM followers WHERE mark = ? AND at > ?", after)?;
        }
        let mut sessions: Vec<_> =
            found.into_iter().map(|it| self.current(it)).collect::<Result<_>>()?;
        sessions.sort();
        sessions.dedup();
        Ok(sessions)
    }
}
