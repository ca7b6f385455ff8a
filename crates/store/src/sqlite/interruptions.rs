use std::cmp::Reverse;

use rusqlite::types::ValueRef;
use rusqlite::{Row, named_params, params};
use wakeline_model::{Interruption, Project, Resolution, Ruling};

use super::codec::{self, nanos};
use super::{SqliteStore, spikes};
use crate::{Case, Edition, InterruptionFilter, Interruptions, Result};

const CASES: &str = "
    SELECT sessions.body ->> '$.id',
           coalesce(sessions.body ->> '$.labels.agent',
                    sessions.body ->> '$.labels.guessed_agent') AS agent,
           interruptions.body, resolutions.body, sessions.body ->> '$.title'
    FROM interruptions JOIN sessions ON key = session
    LEFT JOIN resolutions ON resolutions.project = sessions.project AND interruption = id
                         AND last_at <= coalesce(holds_until, last_at)
    WHERE sessions.project = :project AND last_at >= :since AND at < :until
      AND session BETWEEN :first AND :last
      AND (:id IS NULL OR instr(id, :id) = 1)
      AND (:agent IS NULL OR agent = :agent)
      AND (:scripted IS NULL OR :scripted = (sessions.body ->> '$.labels.scripted' IS NOT NULL))
      AND NOT (:without_replays AND sessions.body ->> '$.labels.replay_of' IS NOT NULL)
      AND (:is_open IS NULL OR :is_open = (interruption IS NULL))
      AND (:kinds = '[]' OR interruptions.body ->> '$.type' IN (SELECT value FROM json_each(:kinds)))
      AND (:severities = '[]'
           OR interruptions.body ->> '$.severity' IN (SELECT value FROM json_each(:severities)))
    ORDER BY at DESC, id LIMIT :limit";

impl Interruptions for SqliteStore {
    fn cases(&self, filter: &InterruptionFilter) -> Result<Vec<Case>> {
        let keys = self.queries().keys(&filter.project, filter.session.as_ref())?;
        keys.map_or(Ok(Vec::new()), |keys| self.cases_among(keys, filter))
    }

    fn cases_in(&self, project: &Project, sessions: &[Edition]) -> Result<Vec<Case>> {
        let all = InterruptionFilter { project: project.clone(), ..InterruptionFilter::default() };
        let mut cases = Vec::new();
        for Edition { session, .. } in sessions {
            cases.extend(self.cases_among((session.0, session.0), &all)?);
        }
        cases.sort_by_key(|case| Reverse(case.interruption.at));
        Ok(cases)
    }

    fn resolve(
        &mut self,
        project: &Project,
        interruptions: &[&Interruption],
        resolution: Option<&Resolution>,
    ) -> Result<()> {
        self.write_aside(|connection| {
            for Interruption { id, last_at, .. } in interruptions {
                let (project, id) = (project.as_str(), id.as_str());
                let Some(resolution) = resolution else {
                    let sql = "DELETE FROM resolutions WHERE project = ? AND interruption = ?";
                    connection.prepare_cached(sql)?.execute([project, id])?;
                    continue;
                };
                let holds_until = (resolution.ruling == Ruling::Resolved).then(|| nanos(*last_at));
                let row = params![project, id, holds_until, serde_json::to_string(resolution)?];
                connection
                    .prepare_cached("REPLACE INTO resolutions VALUES (?, ?, ?, ?)")?
                    .execute(row)?;
            }
            Ok(())
        })
    }

    fn weigh_costs(&mut self) -> Result<()> {
        while spikes::has_unweighed(&self.connection)? {
            let is_done = self.write(|writing| spikes::weigh_some(writing.connection))?;
            if is_done {
                break;
            }
        }
        Ok(())
    }
}

impl SqliteStore {
    fn cases_among(
        &self,
        (first, last): (i64, i64),
        filter: &InterruptionFilter,
    ) -> Result<Vec<Case>> {
        let (since, until) = codec::bounds(filter.period);
        let params = named_params! {
            ":project": filter.project.as_str(),
            ":since": since,
            ":until": until,
            ":first": first,
            ":last": last,
            ":id": filter.id,
            ":agent": filter.agent,
            ":scripted": filter.scripted,
            ":without_replays": filter.without_replays,
            ":is_open": filter.is_open,
            ":kinds": serde_json::to_string(&filter.kinds)?,
            ":severities": serde_json::to_string(&filter.severities)?,
            ":limit": codec::limit(filter.limit),
        };
        self.queries().rows(CASES, params, case)
    }
}

fn case(row: &Row<'_>) -> Result<Case> {
    let is_resolved = row.get_ref(3)? != ValueRef::Null;
    Ok(Case {
        session: row.get::<_, String>(0)?.into(),
        title: row.get(4)?,
        agent: row.get(1)?,
        interruption: codec::json(row, 2)?,
        resolution: is_resolved.then(|| codec::json(row, 3)).transpose()?,
    })
}
