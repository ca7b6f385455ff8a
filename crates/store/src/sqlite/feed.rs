use std::collections::HashSet;
use std::ops::Range;

use rusqlite::params;
use rusqlite::types::ValueRef;
use wakeline_model::{Project, Session, SessionId, StepId};

use super::books::Tables;
use super::sessions::listing;
use super::{SqliteStore, codec};
use crate::{Cursor, Feed, Result, SessionKey, Stamp, Touch};

const TOUCHES: &str = "
    SELECT session, folded, body, memo, stamp
    FROM touches LEFT JOIN sessions ON key = session AND project = ?
    WHERE stamp > ? ORDER BY stamp LIMIT ?";

impl Feed for SqliteStore {
    fn stamp(&self) -> Result<Stamp> {
        let sql = "SELECT coalesce(max(stamp), 0) FROM touches";
        Ok(Stamp(self.connection.prepare_cached(sql)?.query_row([], |row| row.get(0))?))
    }

    fn touches_after(&self, project: &Project, stamp: Stamp, most: usize) -> Result<Vec<Touch>> {
        let params = params![project.as_str(), stamp.0, codec::limit(Some(most))];
        self.queries().rows(TOUCHES, params, |row| {
            let is_there = row.get_ref(2)? != ValueRef::Null;
            Ok(Touch {
                stamp: Stamp(row.get(4)?),
                session: SessionKey(row.get(0)?),
                listing: is_there.then(|| listing(row)).transpose()?,
            })
        })
    }

    fn head(&self) -> Result<Cursor> {
        let mut statement = self.connection.prepare_cached("SELECT cursor FROM fold")?;
        Ok(Cursor(statement.query_row([], |row| row.get(0))?))
    }

    fn changed_after(&self, project: &Project, cursor: Cursor) -> Result<Vec<Session>> {
        let sql = "SELECT body FROM sessions
                   WHERE key IN (SELECT session FROM filings WHERE seq > ?) AND project = ?
                   ORDER BY folded";
        self.queries().rows(sql, params![cursor.0, project.as_str()], |row| codec::json(row, 0))
    }

    fn changed_steps(
        &self,
        project: &Project,
        session: &SessionId,
        span: Range<Cursor>,
    ) -> Result<HashSet<StepId>> {
        let key = Tables(&self.connection).named(project, session)?.map(|key| key.0);
        let sql = "SELECT id FROM steps WHERE session = ? AND changed > ? AND changed <= ?";
        let params = params![key, span.start.0, span.end.0];
        let ids = self.queries().rows(sql, params, |row| Ok(row.get::<_, String>(0)?))?;
        Ok(ids.into_iter().map(StepId::from).collect())
    }
}
