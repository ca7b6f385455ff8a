use std::collections::HashMap;
use std::time::{Duration, Instant};

use wakeline_model::{Interruption, Project, Resolution, Ruling};

use super::ClickHouseStore;
use super::database::Database;
use super::facets::Facet;
use super::inbox::Letter;
use super::rows::{InterruptionRow, SessionRow, tables};
use super::sql::{Sql, Value, live, live_columns, sql};
use crate::codec::nanos;
use crate::{Case, Edition, InterruptionFilter, Interruptions, Result};

/// How long a ruling waits for the worker to tell the readers of it.
const RULING_PATIENCE: Duration = Duration::from_secs(3);

tables! {
    "resolutions": pub(super) struct ResolutionRow {
        project: String,
        interruption: String,
        /// A later repeat opens it again.
        holds_until: i64,
        body: String,
        version: i64,
        is_gone: bool,
    }
}

/// A project's, by their interruption. People make them, so they are few.
pub(super) struct Resolutions(HashMap<String, ResolutionRow>);

impl Interruptions for ClickHouseStore {
    fn cases(&self, filter: &InterruptionFilter) -> Result<Vec<Case>> {
        let mut query = live::<InterruptionRow>().and_all(conditions(filter));
        if let Some(name) = &filter.session {
            let Some(row) = self.database.named(&filter.project, name)? else {
                return Ok(Vec::new());
            };
            query = query.and(sql!("session = ?", row.key));
        }
        let resolutions = self.database.resolutions(&filter.project)?;
        let enough = match filter.is_open {
            None => filter.limit,
            Some(true) => filter.limit.map(|limit| limit.saturating_add(resolutions.0.len())),
            Some(false) => None,
        };
        let mut rows: Vec<InterruptionRow> =
            self.database.select(query.then("ORDER BY at DESC, id").limit(enough))?;
        rows.retain(|row| filter.is_open.is_none_or(|it| it == resolutions.of(row).is_none()));
        rows.truncate(filter.limit.unwrap_or(usize::MAX));
        self.database.cases(&rows, &resolutions)
    }

    fn cases_in(&self, project: &Project, sessions: &[Edition]) -> Result<Vec<Case>> {
        let keys = sessions.iter().map(|edition| edition.session.0);
        let mut rows: Vec<InterruptionRow> = self.database.rows_with("session", keys)?;
        rows.sort_by(|a, b| b.at.cmp(&a.at).then_with(|| a.id.cmp(&b.id)));
        self.database.cases(&rows, &self.database.resolutions(project)?)
    }

    fn resolve(
        &mut self,
        project: &Project,
        interruptions: &[&Interruption],
        resolution: Option<&Resolution>,
    ) -> Result<()> {
        let version = self.database.next_version::<ResolutionRow>()?;
        let body = serde_json::to_string(&resolution)?;
        let is_for_good = resolution.is_none_or(|it| it.ruling != Ruling::Resolved);
        let row = |found: &&Interruption| ResolutionRow {
            project: project.to_string(),
            interruption: found.id.to_string(),
            holds_until: if is_for_good { i64::MAX } else { nanos(found.last_at) },
            body: body.clone(),
            version,
            is_gone: resolution.is_none(),
        };
        self.database.insert(&Vec::from_iter(interruptions.iter().map(row)))?;

        let sessions =
            self.database.among(interruptions.iter().map(|it| it.id.as_str()), |ids| {
                live_columns::<InterruptionRow>("DISTINCT session").and(sql!("id IN ?", ids))
            })?;
        let letter = Letter::touching(sessions);
        self.post(&letter)?;
        letter.is_taken_by(&self.database, Instant::now() + RULING_PATIENCE).map(drop)
    }

    fn weigh_costs(&mut self) -> Result<()> {
        self.worker.as_mut().map_or(Ok(()), |worker| worker.weigh_costs(&self.database))
    }
}

impl Resolutions {
    pub(super) fn of(&self, found: &InterruptionRow) -> Option<&str> {
        let row = self.0.get(&found.id).filter(|row| found.last_at <= row.holds_until)?;
        Some(&row.body)
    }
}

impl Database {
    pub(super) fn resolutions(&self, project: &Project) -> Result<Resolutions> {
        let rows: Vec<ResolutionRow> = self.rows_with("project", [project.as_str()])?;
        Ok(Resolutions(rows.into_iter().map(|row| (row.interruption.clone(), row)).collect()))
    }

    fn cases(&self, rows: &[InterruptionRow], resolutions: &Resolutions) -> Result<Vec<Case>> {
        let (sessions, mut cases) =
            (self.sessions(rows.iter().map(|row| row.session))?, Vec::new());
        for row in rows {
            let Some(session) = sessions.heir(row.session) else { continue };
            let session = session.session()?;
            cases.push(Case {
                agent: session.labels.agent_name().map(str::to_owned),
                session: session.id,
                title: session.title,
                interruption: serde_json::from_str(&row.body)?,
                resolution: resolutions.of(row).map(serde_json::from_str).transpose()?,
            });
        }
        Ok(cases)
    }
}

/// All but the session's name, and whether it is open.
fn conditions(filter: &InterruptionFilter) -> impl Iterator<Item = Sql> {
    fn any_of(condition: &str, words: &[impl ToString]) -> Option<Sql> {
        (!words.is_empty())
            .then(|| sql!(condition, Value::set(words.iter().map(ToString::to_string))))
    }
    let facets = [
        filter.agent.as_deref().map(Facet::Agent),
        filter.scripted.map(Facet::Scripted),
        filter.without_replays.then_some(Facet::Replay(false)),
    ];
    let facets = Vec::from_iter(facets.into_iter().flatten().map(Facet::condition));
    let sessions = (!facets.is_empty()).then(|| live_columns::<SessionRow>("key").and_all(facets));
    let conditions = [
        Some(sql!("project = ?", filter.project.as_str())),
        filter.period.since.map(|since| sql!("last_at >= ?", nanos(since))),
        filter.period.until.map(|until| sql!("at < ?", nanos(until))),
        filter.id.as_deref().map(|start| sql!("position(id, ?) = 1", start)),
        any_of("kind IN ?", &filter.kinds),
        any_of("severity IN ?", &filter.severities),
        sessions.map(|sessions| sessions.holding("session")),
    ];
    conditions.into_iter().flatten()
}
