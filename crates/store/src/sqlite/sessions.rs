//! Finding sessions, by name and by filter, and the calls that a filter takes.

use std::ops::RangeInclusive;

use rusqlite::{Row, named_params};
use wakeline_ledger::SessionKey;
use wakeline_model::{Project, Session, SessionId, Step};

use super::books::Tables;
use super::codec;
use super::queries::Queries;
use crate::tree::standing_of_checks;
use crate::{Checks, Edition, Listing, Result, SessionFilter};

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
                   WHERE session IN (SELECT key FROM sessions WHERE key = ?1 OR merged_into = ?1)
                   ORDER BY name";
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

    /// The range of keys that holds the session of this name, or else all sessions.
    pub(super) fn keys(
        &self,
        project: &Project,
        name: Option<&SessionId>,
    ) -> Result<Option<(i64, i64)>> {
        let Some(name) = name else { return Ok(Some((i64::MIN, i64::MAX))) };
        Ok(Tables(self.0).named(project, name)?.map(|key| (key.0, key.0)))
    }
}

/// Of a row that begins with a session's `key`, `folded`, `body` and `memo`.
pub(super) fn listing(row: &Row<'_>) -> Result<Listing> {
    let edition = Edition { session: SessionKey(row.get(0)?), folded: row.get(1)? };
    Ok(Listing { session: codec::json(row, 2)?, edition, memo: row.get(3)? })
}
