//! Reading a session's steps.

use rusqlite::params;
use wakeline_ledger::arrange;
use wakeline_model::{Project, SessionId, Step, StepId};

use super::books::Tables;
use super::codec;
use super::queries::Queries;
use crate::tree::with_parents;
use crate::{Edition, Result};

impl Queries<'_> {
    pub(super) fn steps(&self, project: &Project, session: &SessionId) -> Result<Vec<Step>> {
        let key = Tables(self.0).named(project, session)?.map(|key| key.0);
        let sql = "SELECT body FROM steps WHERE session = ?";
        Ok(arrange(self.rows(sql, [key], |row| codec::unpack(row, 0))?))
    }

    /// Steps are mostly written in order of start, and to sort all by that would read every row.
    pub(super) fn first_steps(&self, edition: Edition, most: usize) -> Result<(Vec<Step>, usize)> {
        let _one_snapshot = self.0.unchecked_transaction()?;
        let sql = "SELECT body FROM steps WHERE rowid IN (
                       SELECT rowid FROM steps WHERE session = ?1 ORDER BY rowid LIMIT 4 * ?2)
                   ORDER BY started_at LIMIT ?2";
        let first = [edition.session.0, most.min(u32::MAX as usize) as i64];
        let first = self.rows(sql, first, |row| codec::unpack(row, 0))?;
        let steps = with_parents(first, |id| self.step(edition, id))?;
        let sql = "SELECT count(*) FROM steps WHERE session = ?";
        let all: u32 =
            self.0.prepare_cached(sql)?.query_row([edition.session.0], |row| row.get(0))?;
        Ok((steps, all as usize))
    }

    pub(super) fn step(
        &self,
        Edition { session, .. }: Edition,
        id: &StepId,
    ) -> Result<Option<Step>> {
        let sql = "SELECT body FROM steps WHERE session = ? AND id = ?";
        Ok(self.rows(sql, params![session.0, id.as_str()], |row| codec::unpack(row, 0))?.pop())
    }

    pub(super) fn usage(&self, Edition { session, .. }: Edition) -> Result<(Vec<Step>, u64)> {
        let sql =
            "SELECT body FROM steps WHERE session = ? AND kind = 'model' ORDER BY started_at, id";
        let calls = self.rows(sql, [session.0], |row| codec::unpack(row, 0))?;
        let sql = "SELECT count(*) FROM steps WHERE session = ? AND kind = 'tool'";
        let tools: i64 = self.0.prepare_cached(sql)?.query_row([session.0], |row| row.get(0))?;
        Ok((calls, tools.unsigned_abs()))
    }
}
