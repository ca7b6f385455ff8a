//! The derived tables, as the fold reads and writes them.

use rusqlite::types::ValueRef;
use rusqlite::{Connection, Params, params};
use wakeline_analyze::Spell;
use wakeline_ledger::{SessionKey, adds_nothing};
use wakeline_model::{Interruption, InterruptionId, Observation, Session, Step, StepId};

use super::codec::{self, nanos};
use super::queries::Queries;
use crate::fold::{Books, Progress, Seq};
use crate::{Result, StoreError};

pub(super) struct Tables<'a>(pub(super) &'a Connection);

impl Tables<'_> {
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

    pub(super) fn integers(&self, sql: &str, params: impl Params) -> Result<Vec<i64>> {
        let mut statement = self.0.prepare_cached(sql)?;
        Ok(statement.query_map(params, |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    pub(super) fn run(&self, sql: &str, params: impl Params) -> Result<()> {
        self.0.prepare_cached(sql)?.execute(params)?;
        Ok(())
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

    fn observation(&mut self, seq: Seq) -> Result<Option<Observation>> {
        match Queries(self.0).observation_at(seq) {
            Err(StoreError::Damaged(_)) => {
                self.run("INSERT OR IGNORE INTO skipped VALUES (?)", [seq]).map(|()| None)
            }
            read => read.map(Some),
        }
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
