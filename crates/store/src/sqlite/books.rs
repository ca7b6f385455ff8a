//! The derived tables, as the fold reads and writes them.

use jiff::Timestamp;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OptionalExtension, Params, Row, params};
use wakeline_analyze::Spell;
use wakeline_ledger::{Directory, FOLD_VERSION, Holder, SessionKey, Side, adds_nothing};
use wakeline_model::{
    Interruption, InterruptionId, Mark, Observation, Project, Session, SessionId, Step, StepId,
};

use super::codec::{self, nanos};
use crate::fold::{Books, Progress, Seq};
use crate::{Result, StoreError};

pub(super) struct Tables<'a>(pub(super) &'a Connection);

/// How the derived tables stand to the observations.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Backlog {
    None,
    After(Seq),
    /// An older fold made them.
    Everything,
    /// A newer Wakeline shares the file, and the folding is left to it.
    NotOurs,
}

impl Tables<'_> {
    pub(super) fn backlog(&self) -> Result<Backlog> {
        let sql = "SELECT version, cursor, (SELECT max(seq) FROM observations) FROM fold";
        let (version, cursor, last): (u32, Seq, Option<Seq>) =
            self.0.prepare_cached(sql)?.query_row([], |row| row.try_into())?;
        Ok(match version {
            ..FOLD_VERSION => Backlog::Everything,
            FOLD_VERSION if last > Some(cursor) => Backlog::After(cursor),
            FOLD_VERSION => Backlog::None,
            _ => Backlog::NotOurs,
        })
    }

    pub(super) fn advance(&self, cursor: Seq) -> Result<()> {
        self.run("UPDATE fold SET cursor = ?", [cursor])
    }

    pub(super) fn reset(&self) -> Result<()> {
        self.0.execute_batch(
            "DELETE FROM sessions; DELETE FROM names; DELETE FROM replies; DELETE FROM followers;
             DELETE FROM call_ids; DELETE FROM filings; DELETE FROM steps; DELETE FROM interruptions;
             DELETE FROM spells;",
        )?;
        self.reset_index()?;
        self.run("UPDATE fold SET version = ?, cursor = 0", [FOLD_VERSION])
    }

    pub(super) fn reset_index(&self) -> Result<()> {
        Ok(self.0.execute_batch(
            "DELETE FROM passages; DELETE FROM mentions; UPDATE indexing SET cursor = 0, blocks = 0;
             INSERT INTO blocks (blocks) VALUES ('delete-all');",
        )?)
    }

    pub(super) fn named(&self, project: &Project, name: &SessionId) -> Result<Option<SessionKey>> {
        let sql = "SELECT coalesce(merged_into, key) FROM names JOIN sessions ON key = session
                   WHERE names.project = ? AND name = ?";
        let mut statement = self.0.prepare_cached(sql)?;
        let found = statement.query_row([project.as_str(), name.as_str()], |row| row.get(0));
        Ok(found.optional()?.map(SessionKey))
    }

    /// Whether this was exported from something that the store holds already.
    pub(super) fn has_original_of(&self, copy: &Observation) -> Result<bool> {
        let name = copy.names.first().filter(|_| copy.placement.is_exported());
        let key = name.map(|name| self.named(&copy.project, &name.id)).transpose()?.flatten();
        let Some(SessionKey(key)) = key else { return Ok(false) };
        let sql = "SELECT sessions.body, steps.body
                   FROM sessions LEFT JOIN steps ON session = key AND id = ?2 WHERE key = ?1";
        let mut statement = self.0.prepare_cached(sql)?;
        statement.query_row(params![key, copy.step_id().as_str()], |row| {
            let step = (row.get_ref(1)? != ValueRef::Null).then(|| codec::unpack(row, 1));
            let read = || Ok((codec::json(row, 0)?, step.transpose()?));
            Ok(read().map(|(session, step)| adds_nothing(copy, &session, step.as_ref())))
        })?
    }

    /// Names and links keep the key that they were given; a merged session forwards to its heir.
    fn current(&self, session: i64) -> Result<SessionKey> {
        let sql = "SELECT coalesce(merged_into, key) FROM sessions WHERE key = ?";
        Ok(SessionKey(self.0.prepare_cached(sql)?.query_row([session], |row| row.get(0))?))
    }

    fn integers(&self, sql: &str, params: impl Params) -> Result<Vec<i64>> {
        let mut statement = self.0.prepare_cached(sql)?;
        Ok(statement.query_map(params, |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    fn run(&self, sql: &str, params: impl Params) -> Result<()> {
        self.0.prepare_cached(sql)?.execute(params)?;
        Ok(())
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

impl Books for Tables<'_> {
    fn file(&mut self, seq: Seq, observation: &Observation, session: SessionKey) -> Result<()> {
        let row = [seq, session.0, nanos(observation.observed_at)];
        self.run("INSERT INTO filings VALUES (?, ?, ?)", row)
    }

    fn unfile_revised(&mut self, revision: &Observation) -> Result<Option<SessionKey>> {
        let sql =
            "SELECT seq FROM observations JOIN filings USING (seq) WHERE project = ? AND key = ?";
        let mut session = None;
        for seq in self.integers(sql, [revision.project.as_str(), revision.key.as_str()])? {
            let sql = "DELETE FROM filings WHERE seq = ? RETURNING session";
            session = self.integers(sql, [seq])?.pop();
            self.run("UPDATE sessions SET folded = NULL WHERE key = ?", [session])?;
        }
        Ok(session.map(SessionKey))
    }

    fn progress(&mut self, session: SessionKey) -> Result<(SessionKey, Progress)> {
        let session = self.current(session.0)?;
        let mut statement = self.0.prepare_cached("SELECT folded FROM sessions WHERE key = ?")?;
        let progress = match statement.query_row([session.0], |row| row.get(0))? {
            None => Progress::Stale,
            Some(0) => Progress::New,
            Some(seq) => Progress::Upto(seq),
        };
        Ok((session, progress))
    }

    fn filed(&mut self, session: SessionKey) -> Result<Vec<Seq>> {
        let sql = "SELECT seq FROM filings JOIN observations USING (seq) WHERE session = ?
                   ORDER BY observed_at, key";
        self.integers(sql, [session.0])
    }

    fn observation(&mut self, seq: Seq) -> Result<Observation> {
        let mut statement = self.0.prepare_cached("SELECT body FROM observations WHERE seq = ?")?;
        statement.query_row([seq], |row| Ok(codec::unpack(row, 0)))?
    }

    fn keep_steps(&mut self, session: SessionKey, steps: &[&StepId]) -> Result<()> {
        let sql =
            "DELETE FROM steps WHERE session = ? AND id NOT IN (SELECT value FROM json_each(?))";
        self.run(sql, params![session.0, serde_json::to_string(steps)?])
    }

    fn clear_findings(&mut self, session: SessionKey) -> Result<()> {
        self.run("DELETE FROM spells WHERE session = ?", [session.0])?;
        self.run("DELETE FROM interruptions WHERE session = ?", [session.0])
    }

    fn put_step(&mut self, session: SessionKey, step: &Step, folded: Seq) -> Result<()> {
        let sql = "INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?, ?)
                   ON CONFLICT DO UPDATE SET
                       kind = excluded.kind, name = excluded.name, pid = excluded.pid,
                       started_at = excluded.started_at, changed = excluded.changed,
                       body = excluded.body
                   WHERE body != excluded.body";
        let (kind, body): (&str, _) = (step.kind().into(), codec::pack(step)?);
        let (id, started_at, pid) = (step.id.as_str(), nanos(step.started_at), step.remarks.pid);
        self.run(sql, params![session.0, id, kind, step.name, started_at, folded, pid, body])
    }

    fn remove_step(&mut self, session: SessionKey, step: &StepId) -> Result<()> {
        self.run(
            "DELETE FROM steps WHERE session = ? AND id = ?",
            params![session.0, step.as_str()],
        )
    }

    fn put_interruption(
        &mut self,
        session: SessionKey,
        id: &InterruptionId,
        found: Option<&Interruption>,
    ) -> Result<()> {
        let Some(found) = found else {
            let sql = "DELETE FROM interruptions WHERE session = ? AND id = ?";
            return self.run(sql, params![session.0, id.as_str()]);
        };
        let (at, last_at, body) =
            (nanos(found.at), nanos(found.last_at), serde_json::to_string(found)?);
        let sql =
            "INSERT INTO interruptions (session, id, at, last_at, body) VALUES (?, ?, ?, ?, ?)
                   ON CONFLICT DO UPDATE SET at = ?3, last_at = ?4, body = ?5 WHERE body != ?5";
        self.run(sql, params![session.0, id.as_str(), at, last_at, body])
    }

    fn put_spell(
        &mut self,
        session: SessionKey,
        first: &StepId,
        spell: Option<&Spell>,
    ) -> Result<()> {
        let Some(spell) = spell else {
            self.put_interruption(session, &Spell::spike_id(first), None)?;
            let sql = "DELETE FROM spells WHERE session = ? AND first = ?";
            return self.run(sql, params![session.0, first.as_str()]);
        };
        let (started_at, body) = (nanos(spell.started_at), serde_json::to_string(spell)?);
        let sql = "INSERT INTO spells VALUES (?, ?, ?, NULL, 0, ?)
                   ON CONFLICT DO UPDATE SET started_at = ?3, is_weighed = 0, body = ?4";
        self.run(sql, params![session.0, first.as_str(), started_at, body])
    }

    fn put_session(&mut self, key: SessionKey, session: &Session, folded: Seq) -> Result<()> {
        let sql = "UPDATE sessions SET folded = ?, started_at = ?, last_seen_at = ?, body = ?,
                       memo = NULL
                   WHERE key = ?";
        let (started_at, last_seen_at) = (nanos(session.started_at), nanos(session.last_seen_at));
        self.run(
            sql,
            params![folded, started_at, last_seen_at, serde_json::to_string(session)?, key.0],
        )
    }
}
