//! Reading. Every value is bound, so no recorded or typed text is ever SQL.

use rusqlite::{Connection, Params, Row};
use wakeline_model::{Digest, Observation, ObservationKey, Project, SessionId};

use super::books::Tables;
use super::codec;
use crate::fold::Seq;
use crate::{Blob, Result};

pub(super) struct Queries<'a>(pub(super) &'a Connection);

impl Queries<'_> {
    pub(super) fn observation(
        &self,
        project: &Project,
        key: &ObservationKey,
    ) -> Result<Option<Observation>> {
        let sql = "SELECT body FROM observations WHERE project = ? AND key = ?
                   ORDER BY revision DESC LIMIT 1";
        let params = [project.as_str(), key.as_str()];
        Ok(self.rows(sql, params, |row| codec::unpack(row, 0))?.pop())
    }

    pub(super) fn observations(
        &self,
        project: &Project,
        session: &SessionId,
    ) -> Result<Vec<Observation>> {
        let key = Tables(self.0).named(project, session)?.map(|key| key.0);
        let sql = "SELECT body FROM filings JOIN observations USING (seq) WHERE session = ?
                   ORDER BY observed_at, key";
        self.rows(sql, [key], |row| codec::unpack(row, 0))
    }

    pub(super) fn observation_at(&self, seq: Seq) -> Result<Observation> {
        let mut statement = self.0.prepare_cached("SELECT body FROM observations WHERE seq = ?")?;
        statement.query_row([seq], |row| Ok(codec::unpack(row, 0)))?
    }

    pub(super) fn blob(&self, digest: Digest) -> Result<Option<Blob>> {
        let blob = |row: &Row<'_>| {
            Ok(Blob { digest, kind: codec::word(row, 0)?, compressed: row.get(1)? })
        };
        Ok(self.rows("SELECT kind, body FROM content WHERE digest = ?", [digest.0], blob)?.pop())
    }

    pub(super) fn content(&self, digest: Digest) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT body FROM content WHERE digest = ?";
        Ok(self.rows(sql, [digest.0], |row| codec::decompressed(row, 0))?.pop())
    }

    pub(super) fn bookmark(&self, name: &str) -> Result<Option<String>> {
        let sql = "SELECT value FROM bookmarks WHERE name = ?";
        Ok(self.rows(sql, [name], |row| Ok(row.get(0)?))?.pop())
    }

    pub(super) fn rows<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row<'_>) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.0.prepare_cached(sql)?.query_and_then(params, read)?.collect()
    }
}
