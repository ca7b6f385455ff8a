use wakeline_model::{Mark, Observation};

use super::database::Database;
use super::rows::tables;
use super::sql::{live, sql};
use crate::codec::{nanos, time};
use crate::{Remains, Result, Tombstone};

const FOR_EVER: i64 = i64::MAX;

tables! {
    "tombstones": struct TombstoneRow {
        mark: i64,
        /// Its `until`, so that the later one stands.
        version: i64,
    }
}

impl Database {
    pub(super) fn bury(&self, tombstones: &[Tombstone]) -> Result<()> {
        let row = |Tombstone { mark, until }: &Tombstone| TombstoneRow {
            mark: mark.0,
            version: until.map_or(FOR_EVER, nanos),
        };
        self.insert(&Vec::from_iter(tombstones.iter().map(row)))
    }

    pub(super) fn are_buried(&self, observations: &[Observation]) -> Result<Vec<bool>> {
        // Most stores have none, and that is far quicker to ask.
        if observations.is_empty() || self.tombstones_after(None, 1)?.is_empty() {
            return Ok(vec![false; observations.len()]);
        }
        let remains = Vec::from_iter(observations.iter().map(Remains::of));
        Remains::are_buried(&remains, |marks| self.tombstones(marks))
    }

    pub(super) fn tombstones(&self, marks: &[Mark]) -> Result<Vec<Tombstone>> {
        let rows = self.rows_with("mark", marks.iter().map(|mark| mark.0))?;
        Ok(rows.into_iter().map(tombstone).collect())
    }

    pub(super) fn tombstones_after(
        &self,
        mark: Option<Mark>,
        most: usize,
    ) -> Result<Vec<Tombstone>> {
        let later = live::<TombstoneRow>().and_all(mark.map(|mark| sql!("mark > ?", mark.0)));
        let rows = self.select(later.then("ORDER BY mark").limit(Some(most)))?;
        Ok(rows.into_iter().map(tombstone).collect())
    }
}

fn tombstone(TombstoneRow { mark, version }: TombstoneRow) -> Tombstone {
    Tombstone { mark: Mark(mark), until: (version != FOR_EVER).then(|| time(version)) }
}
