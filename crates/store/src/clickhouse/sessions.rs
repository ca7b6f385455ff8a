//! Finding sessions: by name, by key and by filter.

use std::collections::HashMap;

use globset::Glob;
use wakeline_model::{Project, Session, SessionId};

use super::database::Database;
use super::facets::Facet;
use super::rows::{NameRow, SessionRow, StepRow};
use super::sql::{Sql, Value, live, live_columns, sql, starts_with};
use crate::codec::nanos;
use crate::{Result, SessionFilter};

const MOST_BY_PREFIX: usize = 10;
/// A session may have a name for each of its traces.
const MOST_NAMES_BY_PREFIX: usize = 1000;

/// Sessions by key, with the heir of each.
#[derive(Default)]
pub(super) struct Sessions(pub(super) HashMap<i64, SessionRow>);

impl Sessions {
    pub(super) fn load(
        &mut self,
        database: &Database,
        keys: impl IntoIterator<Item = i64>,
    ) -> Result<()> {
        let mut lacking = Vec::from_iter(keys.into_iter().filter(|key| !self.0.contains_key(key)));
        while !lacking.is_empty() {
            let rows: Vec<SessionRow> = database.rows_with("key", lacking)?;
            lacking = rows.iter().map(|row| row.heir).collect();
            self.0.extend(rows.into_iter().map(|row| (row.key, row)));
            lacking.retain(|heir| !self.0.contains_key(heir));
        }
        Ok(())
    }

    /// The session that `key` is now part of, unless that is gone.
    pub(super) fn heir(&self, key: i64) -> Option<&SessionRow> {
        let row = self.0.get(&key)?;
        if row.is_heir() { Some(row) } else { self.heir(row.heir) }
    }

    /// The keys of all that were merged into one of these, and their own.
    pub(super) fn members(self) -> Vec<i64> {
        self.into_heirs().flat_map(|row| row.members).collect()
    }

    fn into_heirs(self) -> impl Iterator<Item = SessionRow> {
        self.0.into_values().filter(SessionRow::is_heir)
    }
}

impl Database {
    pub(super) fn sessions(&self, keys: impl IntoIterator<Item = i64>) -> Result<Sessions> {
        let mut sessions = Sessions::default();
        sessions.load(self, keys).map(|()| sessions)
    }

    pub(super) fn named(&self, project: &Project, name: &SessionId) -> Result<Option<SessionRow>> {
        let keys =
            self.select(names_in(project, "session").and(sql!("name = ?", name.as_str())))?;
        Ok(self.sessions(keys)?.into_heirs().next())
    }

    pub(super) fn find_sessions(&self, project: &Project, prefix: &str) -> Result<Vec<Session>> {
        if let Some(row) = self.named(project, &prefix.into())? {
            return Ok(vec![row.session()?]);
        }
        let keys = names_in(project, "DISTINCT session").and(starts_with("name", prefix));
        let keys = self.select(keys.limit(Some(MOST_NAMES_BY_PREFIX)))?;
        let mut found = Vec::from_iter(self.sessions(keys)?.into_heirs());
        found.sort_by_key(|row| std::cmp::Reverse(row.started_at));
        found.iter().take(MOST_BY_PREFIX).map(SessionRow::session).collect()
    }

    pub(super) fn names(&self, project: &Project, session: &SessionId) -> Result<Vec<SessionId>> {
        let members = self.named(project, session)?.into_iter().flat_map(|row| row.members);
        let names: Vec<String> =
            self.among(members, |keys| names_in(project, "name").and(sql!("session IN ?", keys)))?;
        Ok(names.into_iter().map(SessionId::from).collect())
    }

    /// The latest to start first. How their checks stand is not looked at.
    pub(super) fn filtered(
        &self,
        filter: &SessionFilter,
        mut only: Option<Value>,
    ) -> Result<Vec<SessionRow>> {
        let mut query = live::<SessionRow>()
            .and(sql!("heir = key AND project = ?", filter.project.as_str()))
            .and_all(only.clone().map(|keys| sql!("key IN ?", keys)))
            .and_all(own_conditions(filter));
        if let Some(name) = &filter.session {
            let Some(row) = self.named(&filter.project, name)? else { return Ok(Vec::new()) };
            query = query.and(sql!("key = ?", row.key));
            only = Some(Value::set([row.key]));
        }
        let steps = |columns| {
            live_columns::<StepRow>(columns)
                .and_all(only.clone().map(|keys| sql!("session IN ?", keys)))
        };
        let with_step = |condition: Sql| steps("session").and(condition).holding("key");
        if let Some(wanted) = &filter.model {
            let mut models: Vec<String> =
                self.select(steps("DISTINCT name").and("kind = 'model'"))?;
            models.retain(|name| is_model(name, wanted));
            if models.is_empty() {
                return Ok(Vec::new());
            }
            query = query.and(with_step(sql!("kind = 'model' AND name IN ?", Value::set(models))));
        }
        if !filter.step_kinds.is_empty() {
            let kinds = Value::set(filter.step_kinds.iter().map(<&str>::from));
            query = query.and(with_step(sql!("kind IN ?", kinds)));
        }
        if let Some(pid) = filter.pid {
            let of_a_step = with_step(sql!("pid = ?", i64::from(pid)));
            query = query.and(Facet::Pid(pid).condition().then("OR").then(of_a_step));
        }
        let query = query.and_all(filter.checks.map(|_| with_step("kind = 'check'".into())));
        let limit = filter.limit.filter(|_| filter.checks.is_none());
        self.select(query.then("ORDER BY started_at DESC, id").limit(limit))
    }
}

/// Those that a session's own row answers.
fn own_conditions(filter: &SessionFilter) -> Vec<Sql> {
    let tags = filter.tags.iter().map(|(name, value)| Facet::Tag(name, value.as_deref()));
    let facets = [
        filter.agent.as_deref().map(Facet::Agent),
        filter.user.as_deref().map(Facet::User),
        filter.scripted.map(Facet::Scripted),
        filter.pinned.map(Facet::Pinned),
    ];
    let others = [
        filter.period.since.map(|since| sql!("last_seen_at >= ?", nanos(since))),
        filter.period.until.map(|until| sql!("started_at < ?", nanos(until))),
        filter.folder_prefix().map(|folder| sql!("position(folder, ?) = 1", folder)),
        (!filter.statuses.is_empty()).then(|| has_status(filter)),
    ];
    let facets = facets.into_iter().flatten().chain(tags).map(Facet::condition);
    facets.chain(others.into_iter().flatten()).collect()
}

fn has_status(filter: &SessionFilter) -> Sql {
    sql!(
        "multiIf(verdict != '', verdict, last_seen_at > ?, 'running', last_seen_at > ?, 'idle',
                 'ended') IN ?",
        filter.before_now(Session::IDLE_AFTER),
        filter.before_now(Session::ENDED_AFTER),
        Value::set(filter.statuses.iter().map(ToString::to_string)),
    )
}

pub(super) fn names_in(project: &Project, columns: &str) -> Sql {
    live_columns::<NameRow>(columns).and(sql!("project = ?", project.as_str()))
}

pub(super) fn is_model(name: &str, wanted: &str) -> bool {
    let fits = |glob: &str| Glob::new(glob).is_ok_and(|glob| glob.compile_matcher().is_match(name));
    name == wanted || fits(wanted) || fits(&format!("{wanted}[-@]20[0-9][0-9]*"))
}
