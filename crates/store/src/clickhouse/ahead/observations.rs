//! Observations at hand, and how far ahead of the reader their content has been asked for.

use std::collections::HashMap;
use std::ops::Range;

use wakeline_model::{Digest, Observation, ObservationKey, Project};

use super::content::KEPT_BYTES;
use crate::Result;
use crate::clickhouse::rows::ObservationRow;

const FEWEST_AT_ONCE: usize = 256;
/// A reader that goes on gets more at once, as ten times the digests take about twice the time.
const GROWTH: usize = 4;
/// So that what is fetched pushes out nothing that is yet to be read.
const BYTES_AT_ONCE: usize = KEPT_BYTES / 4;

#[derive(Default)]
pub(super) struct Observations {
    rows: Vec<ObservationRow>,
    places: HashMap<String, usize>,
    last_read: usize,
    /// Those whose content has been asked for, and what that has come to.
    opened: Range<usize>,
    opened_bytes: usize,
}

impl Observations {
    pub(super) fn of(rows: Vec<ObservationRow>) -> Self {
        let places = rows.iter().map(|row| row.key.clone()).zip(0..).collect();
        Self { rows, places, ..Self::default() }
    }

    pub(super) fn get(
        &mut self,
        project: &Project,
        key: &ObservationKey,
    ) -> Result<Option<Observation>> {
        let Some(&place) = self.places.get(key.as_str()) else { return Ok(None) };
        if !(self.opened.start..self.opened.end + FEWEST_AT_ONCE).contains(&place) {
            (self.opened, self.opened_bytes) = (place..place, 0);
        }
        self.last_read = place;
        Ok(Some(self.rows[place].observation()?).filter(|it| it.project == *project))
    }

    /// What the next ones refer to, unless the reader is still far from them.
    pub(super) fn open_next(&mut self) -> Result<Vec<Digest>> {
        let affordable = self.opened.len() * BYTES_AT_ONCE / self.opened_bytes.max(1);
        let count = affordable.min(GROWTH * self.opened.len()).max(FEWEST_AT_ONCE);
        let mut references = Vec::new();
        if self.opened.end > self.last_read + count {
            return Ok(references);
        }
        for row in self.rows.iter().skip(self.opened.end).take(count) {
            references.extend(row.observation()?.references().into_iter().map(|digest| *digest));
            self.opened.end += 1;
        }
        Ok(references)
    }

    pub(super) fn weigh(&mut self, fetched_bytes: usize) {
        self.opened_bytes += fetched_bytes;
    }
}
