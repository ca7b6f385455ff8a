//! Reading a session's steps and observations.

use std::collections::HashMap;

use wakeline_ledger::{arrange, fold_order};
use wakeline_model::{Observation, Project, Session, SessionId, Step, StepId, StepKind};

use super::ClickHouseStore;
use super::database::Database;
use super::rows::{ObservationRow, StepRow};
use super::sessions::is_model;
use super::sql::{Sql, live, live_columns, sql};
use crate::codec::time;
use crate::tree::{standing_of_checks, with_parents};
use crate::{Checks, Edition, Result, SessionFilter, Store};

impl ClickHouseStore {
    pub(super) fn read_steps(&self, project: &Project, session: &SessionId) -> Result<Vec<Step>> {
        let announced = self.ahead.borrow_mut().take_key(project, session);
        let key = match announced {
            Some(key) => Some(key),
            None => self.look().named(project, session)?.map(|row| row.key),
        };
        let rows = key.map(|key| self.step_rows(key)).transpose()?.unwrap_or_default();
        Ok(arrange(rows.iter().map(StepRow::step).collect::<Result<_>>()?))
    }

    pub(super) fn read_first_steps(
        &self,
        edition: Edition,
        most: usize,
    ) -> Result<(Vec<Step>, usize)> {
        let first =
            live::<StepRow>().and(of(edition)).then("ORDER BY started_at").limit(Some(most));
        let first: Vec<StepRow> = self.look().select(first)?;
        let first = first.iter().map(StepRow::step).collect::<Result<_>>()?;
        let steps = with_parents(first, |id| self.read_step(edition, id))?;
        let all = self.database.one::<u64>(live_columns::<StepRow>("count()").and(of(edition)))?;
        Ok((steps, all.unwrap_or_default() as usize))
    }

    pub(super) fn read_step(&self, edition: Edition, id: &StepId) -> Result<Option<Step>> {
        Ok(self.steps_among(edition, std::slice::from_ref(id))?.pop())
    }

    pub(super) fn read_usage(&self, edition: Edition) -> Result<(Vec<Step>, u64)> {
        let rows = self.step_rows(edition.session.0)?;
        let calls = of_kind(&rows, StepKind::Model).map(StepRow::step).collect::<Result<_>>()?;
        Ok((calls, of_kind(&rows, StepKind::Tool).count() as u64))
    }

    pub(super) fn read_calls(
        &self,
        filter: &SessionFilter,
        visit: &mut dyn FnMut(&Session, &Step),
    ) -> Result<()> {
        let listings = self.picked(filter, None)?;
        self.read_ahead(&Vec::from_iter(listings.iter().map(|it| it.edition)))?;
        let mut verdicts = HashMap::new();
        for listing in &listings {
            for row in of_kind(&self.step_rows(listing.edition.session.0)?, StepKind::Model) {
                let is_wanted =
                    |name: &String| filter.model.as_ref().is_none_or(|it| is_model(name, it));
                if filter.period.contains(time(row.started_at))
                    && *verdicts.entry(row.name.clone()).or_insert_with_key(is_wanted)
                {
                    visit(&listing.session, &row.step()?);
                }
            }
        }
        Ok(())
    }

    pub(super) fn read_checks(&self, edition: Edition) -> Result<Option<Checks>> {
        let rows = self.step_rows(edition.session.0)?;
        let runs: Vec<_> =
            of_kind(&rows, StepKind::Check).map(StepRow::step).collect::<Result<_>>()?;
        let work = of_kind(&rows, StepKind::Model).chain(of_kind(&rows, StepKind::Tool));
        let start_of_work = work.map(|row| time(row.started_at)).min();
        standing_of_checks(&runs, start_of_work, |digest| self.content(digest))
    }

    pub(super) fn read_observations(
        &self,
        project: &Project,
        session: &SessionId,
    ) -> Result<Vec<Observation>> {
        let members = self.look().named(project, session)?.into_iter().flat_map(|row| row.members);
        let mut rows: Vec<ObservationRow> = self.database.rows_with("session", members)?;
        rows.sort_by_key(|row| row.seq);
        let mut observations: Vec<_> =
            rows.iter().map(ObservationRow::observation).collect::<Result<_>>()?;
        observations.sort_by_cached_key(fold_order);
        self.ahead.borrow_mut().keep(rows);
        Ok(observations)
    }

    /// In order of start.
    fn step_rows(&self, session: i64) -> Result<Vec<StepRow>> {
        let mut rows = self.ahead.borrow_mut().steps(&self.database, session)?;
        rows.sort_by(|a, b| (a.started_at, &a.id).cmp(&(b.started_at, &b.id)));
        Ok(rows)
    }
}

impl Database {
    pub(super) fn steps_among(
        &self,
        session: i64,
        ids: &[StepId],
    ) -> Result<HashMap<StepId, StepRow>> {
        let rows: Vec<StepRow> = self.among(ids.iter().map(StepId::as_str), |ids| {
            live::<StepRow>().and(sql!("session = ? AND id IN ?", session, ids))
        })?;
        Ok(rows.into_iter().map(|row| (row.id.as_str().into(), row)).collect())
    }
}

fn of(edition: Edition) -> Sql {
    sql!("session = ?", edition.session.0)
}

pub(super) fn of_kind(rows: &[StepRow], kind: StepKind) -> impl Iterator<Item = &StepRow> {
    rows.iter().filter(move |row| row.kind == <&str>::from(kind))
}
