//! Reading. Every value is bound, so no recorded or typed text is ever SQL.

use std::ops::RangeInclusive;

use rusqlite::{Connection, Params, Row, named_params, params};
use wakeline_ledger::{SessionKey, arrange};
use wakeline_model::{
    Digest, Observation, ObservationKey, Project, Session, SessionId, Step, StepId,
};

use super::books::Tables;
use super::codec;
use crate::tree::{standing_of_checks, with_parents};
use crate::{Blob, Checks, Edition, Listing, Result, SessionFilter};

macro_rules! step_is_of_model {
    () => {
        "(name = :model OR name GLOB :model OR name GLOB :model || '[-@]20[0-9][0-9]*')"
    };
}

#[rustfmt::skip]
const CALLS: &str = concat!("
    SELECT body FROM steps
    WHERE session = :session AND kind = 'model' AND started_at >= :since AND started_at < :until
      AND (:model IS NULL OR ", step_is_of_model!(), ")");

#[rustfmt::skip]
const SESSIONS: &str = concat!("
    SELECT key, folded, body, memo FROM sessions
    WHERE key BETWEEN :first AND :last AND project = :project AND body IS NOT NULL
      AND started_at < :until AND last_seen_at >= :since
      AND (:scripted IS NULL OR :scripted = (body ->> '$.labels.scripted' IS NOT NULL))
      AND (:pinned IS NULL OR :pinned = (body ->> '$.pinned' IS NOT NULL))
      AND (:user IS NULL OR body ->> '$.labels.user' = :user)
      AND (:agent IS NULL
           OR coalesce(body ->> '$.labels.agent', body ->> '$.labels.guessed_agent') = :agent)
      AND (:folder IS NULL OR instr(body ->> '$.labels.folder' || '/', :folder) = 1)
      AND (:statuses = '[]' OR coalesce(body ->> '$.verdict',
               CASE WHEN last_seen_at > :idle_since THEN 'running'
                    WHEN last_seen_at > :ended_since THEN 'idle'
                    ELSE 'ended' END) IN (SELECT value FROM json_each(:statuses)))
      AND NOT EXISTS (
          SELECT 1 FROM json_each(:tags) AS wanted WHERE NOT EXISTS (
              SELECT 1 FROM json_each(sessions.body, '$.labels.tags') AS tag
              WHERE tag.key = wanted.value ->> 0
                AND tag.value = coalesce(wanted.value ->> 1, tag.value)))
      AND (:model IS NULL OR EXISTS (
          SELECT 1 FROM steps WHERE session = sessions.key AND kind = 'model'
            AND ", step_is_of_model!(), "))
      AND (:kinds = '[]' OR EXISTS (
          SELECT 1 FROM steps WHERE session = sessions.key
            AND kind IN (SELECT value FROM json_each(:kinds))))
      AND (:pid IS NULL OR body ->> '$.labels.pid' = :pid
           OR key IN (SELECT session FROM steps WHERE pid = :pid))
    ORDER BY started_at DESC, body ->> '$.id' LIMIT :limit");

const BY_PREFIX: &str = "
    SELECT body FROM sessions WHERE key IN (
        SELECT coalesce(merged_into, key) FROM names JOIN sessions ON key = session
        WHERE names.project = ?1 AND name >= ?2 AND name < ?2 || char(0x10FFFF))
    ORDER BY started_at DESC LIMIT 10";

pub(super) struct Queries<'a>(pub(super) &'a Connection);

impl Queries<'_> {
    pub(super) fn find_sessions(&self, project: &Project, prefix: &str) -> Result<Vec<Session>> {
        let session = |row: &Row<'_>| codec::json(row, 0);
        match Tables(self.0).named(project, &prefix.into())? {
            Some(key) => self.rows("SELECT body FROM sessions WHERE key = ?", [key.0], session),
            None => self.rows(BY_PREFIX, [project.as_str(), prefix], session),
        }
    }

    pub(super) fn names(&self, project: &Project, session: &SessionId) -> Result<Vec<SessionId>> {
        let Some(key) = Tables(self.0).named(project, session)? else { return Ok(Vec::new()) };
        let sql = "SELECT name FROM names
                   WHERE session IN (SELECT key FROM sessions WHERE key = ?1 OR merged_into = ?1)";
        self.rows(sql, [key.0], |row| Ok(row.get::<_, String>(0)?.into()))
    }

    pub(super) fn listings(&self, filter: &SessionFilter) -> Result<Vec<Listing>> {
        self.listings_among(i64::MIN..=i64::MAX, filter)
    }

    pub(super) fn listings_among(
        &self,
        keys: RangeInclusive<i64>,
        filter: &SessionFilter,
    ) -> Result<Vec<Listing>> {
        let Some((first, last)) = self.keys(&filter.project, filter.session.as_ref())? else {
            return Ok(Vec::new());
        };
        let (since, until) = codec::bounds(filter.period);
        let params = named_params! {
            ":project": filter.project.as_str(),
            ":since": since,
            ":until": until,
            ":first": first.max(*keys.start()),
            ":last": last.min(*keys.end()),
            ":scripted": filter.scripted,
            ":pinned": filter.pinned,
            ":user": filter.user,
            ":agent": filter.agent,
            ":folder": filter.folder_prefix(),
            ":statuses": serde_json::to_string(&filter.statuses)?,
            ":idle_since": filter.before_now(Session::IDLE_AFTER),
            ":ended_since": filter.before_now(Session::ENDED_AFTER),
            ":tags": serde_json::to_string(&filter.tags)?,
            ":model": filter.model,
            ":kinds": serde_json::to_string(&filter.step_kinds)?,
            ":pid": filter.pid,
            ":limit": codec::limit(filter.limit.filter(|_| filter.checks.is_none())),
        };
        let listings = self.rows(SESSIONS, params, listing)?;
        let Some(wanted) = filter.checks else { return Ok(listings) };
        let if_wanted = |listing: Listing| {
            self.checks(listing.edition)
                .map(|it| (it == Some(wanted)).then_some(listing))
                .transpose()
        };
        listings
            .into_iter()
            .filter_map(if_wanted)
            .take(filter.limit.unwrap_or(usize::MAX))
            .collect()
    }

    fn checks(&self, Edition { session, .. }: Edition) -> Result<Option<Checks>> {
        let sql = "SELECT body FROM steps WHERE session = ? AND kind = 'check' ORDER BY started_at";
        let runs = self.rows(sql, [session.0], |row| codec::unpack(row, 0))?;
        let sql =
            "SELECT min(started_at) FROM steps WHERE session = ? AND kind IN ('model', 'tool')";
        let start: Option<i64> =
            self.0.prepare_cached(sql)?.query_row([session.0], |row| row.get(0))?;
        standing_of_checks(&runs, start.map(codec::time), |digest| self.content(digest))
    }

    pub(super) fn visit_calls(
        &self,
        filter: &SessionFilter,
        visit: &mut dyn FnMut(&Session, &Step),
    ) -> Result<()> {
        let (since, until) = codec::bounds(filter.period);
        let _one_snapshot = self.0.unchecked_transaction()?;
        for Listing { session, edition, .. } in self.listings(filter)? {
            let visit_row =
                |row: &Row<'_>| codec::unpack(row, 0).map(|step| visit(&session, &step));
            let params = named_params! {
                ":session": edition.session.0, ":since": since, ":until": until, ":model": filter.model,
            };
            self.rows(CALLS, params, visit_row)?;
        }
        Ok(())
    }

    pub(super) fn is_model(&self, name: &str, wanted: &str) -> Result<bool> {
        let sql = concat!("SELECT ", step_is_of_model!(), " FROM (SELECT :name AS name)");
        let params = named_params! { ":name": name, ":model": wanted };
        Ok(self.0.prepare_cached(sql)?.query_row(params, |row| row.get(0))?)
    }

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

    pub(super) fn observations_after(
        &self,
        seq: i64,
        most: u32,
    ) -> Result<Vec<(i64, Observation)>> {
        let sql = "SELECT seq, body FROM observations WHERE seq > ? ORDER BY seq LIMIT ?";
        self.rows(sql, params![seq, most], |row| Ok((row.get(0)?, codec::unpack(row, 1)?)))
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

    /// The range of keys that holds the session of this name, or else all sessions.
    pub(super) fn keys(
        &self,
        project: &Project,
        name: Option<&SessionId>,
    ) -> Result<Option<(i64, i64)>> {
        let Some(name) = name else { return Ok(Some((i64::MIN, i64::MAX))) };
        Ok(Tables(self.0).named(project, name)?.map(|key| (key.0, key.0)))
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

/// Of a row that begins with a session's `key`, `folded`, `body` and `memo`.
pub(super) fn listing(row: &Row<'_>) -> Result<Listing> {
    let edition = Edition { session: SessionKey(row.get(0)?), folded: row.get(1)? };
    Ok(Listing { session: codec::json(row, 2)?, edition, memo: row.get(3)? })
}
