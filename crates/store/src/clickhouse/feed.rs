use std::collections::HashSet;
use std::ops::Range;

use wakeline_model::{Project, Session, SessionId, StepId};

use super::ClickHouseStore;
use super::rows::{SessionRow, StepRow};
use super::sql::{live_columns, sql};
use crate::{Cursor, Feed, Result, SessionKey, Stamp, Touch};

impl Feed for ClickHouseStore {
    fn stamp(&self) -> Result<Stamp> {
        Ok(Stamp(self.horizon()?.stamp))
    }

    fn touches_after(&self, project: &Project, stamp: Stamp, most: usize) -> Result<Vec<Touch>> {
        // Two narrow columns tell as much here as FINAL would.
        let latest = sql!(
            "SELECT key, max(stamp) AS latest FROM sessions WHERE stamp > ?
             GROUP BY key HAVING latest <= ? ORDER BY latest",
            stamp.0,
            self.horizon()?.stamp,
        );
        let touches: Vec<(i64, i64)> = self.database.select(latest.limit(Some(most)))?;
        let sessions = self.database.sessions(touches.iter().map(|(key, _)| *key))?;
        let touch = |(key, stamp)| {
            let row =
                sessions.0.get(&key).filter(|it| it.is_heir() && it.project == project.as_str());
            let listing = row.map(SessionRow::listing).transpose()?;
            Ok(Touch { stamp: Stamp(stamp), session: SessionKey(key), listing })
        };
        touches.into_iter().map(touch).collect()
    }

    fn head(&self) -> Result<Cursor> {
        Ok(Cursor(self.horizon()?.folded))
    }

    fn changed_after(&self, project: &Project, cursor: Cursor) -> Result<Vec<Session>> {
        let keys = "SELECT DISTINCT key FROM sessions WHERE folded > ? AND project = ?";
        let keys: Vec<i64> = self.look().select(sql!(keys, cursor.0, project.as_str()))?;
        let mut rows: Vec<SessionRow> = self.database.rows_with("key", keys)?;
        rows.sort_by_key(|row| row.folded);
        rows.iter().filter(|row| row.is_heir()).map(SessionRow::session).collect()
    }

    fn changed_steps(
        &self,
        project: &Project,
        session: &SessionId,
        span: Range<Cursor>,
    ) -> Result<HashSet<StepId>> {
        let Some(row) = self.database.named(project, session)? else { return Ok(HashSet::new()) };
        let changed = "session = ? AND changed > ? AND changed <= ?";
        let ids =
            live_columns::<StepRow>("id").and(sql!(changed, row.key, span.start.0, span.end.0));
        Ok(self.database.select::<String>(ids)?.into_iter().map(StepId::from).collect())
    }
}
