//! Reading ahead. Readers ask for one thing at a time, and a query costs as much as a thousand
//! rows. So each query also fetches what is likely to be asked for next.

mod content;
mod mentioners;
mod observations;
mod tour;

use std::time::{Duration, Instant};

use wakeline_model::{Digest, Observation, ObservationKey, Project, SessionId};

use self::content::Content;
use self::mentioners::Mentioners;
use self::observations::Observations;
use self::tour::Tour;
use super::database::Database;
use super::rows::{ObservationRow, SessionRow, StepRow};
use super::sql::{live, sql};
use crate::{Blob, Mention, Result};

const OBSERVATIONS_AT_ONCE: usize = 256;
/// What was revised or erased may still be read for this long.
const KEPT_FOR: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(super) struct Ahead {
    tour: Tour,
    observations: Observations,
    content: Content,
    mentioners: Mentioners,
    /// When the earliest of the observations and the content was fetched.
    since: Option<Instant>,
}

impl Ahead {
    pub(super) fn announce(&mut self, sessions: Vec<SessionRow>) {
        self.tour = Tour::of(sessions);
    }

    /// Of an announced session, and only once, so that a later reader looks it up.
    pub(super) fn take_key(&mut self, project: &Project, session: &SessionId) -> Option<i64> {
        self.tour.take_key(project, session)
    }

    pub(super) fn steps(&mut self, database: &Database, session: i64) -> Result<Vec<StepRow>> {
        match self.tour.take_steps(database, session)? {
            Some(steps) => Ok(steps),
            None => database.rows_with("session", [session]),
        }
    }

    /// In the order in which they are likely to be read.
    pub(super) fn keep(&mut self, rows: Vec<ObservationRow>) {
        self.forget_the_old();
        self.observations = Observations::of(rows);
    }

    pub(super) fn observation(
        &mut self,
        database: &Database,
        project: &Project,
        key: &ObservationKey,
    ) -> Result<Option<Observation>> {
        self.forget_the_old();
        if let Some(found) = self.observations.get(project, key)? {
            return Ok(Some(found));
        }
        if let Some(rows) = self.tour.observations_from_here(database)? {
            self.start_afresh(Observations::of(rows));
            if let Some(found) = self.observations.get(project, key)? {
                return Ok(Some(found));
            }
        }
        let Some(place) = database.keys([(project, key)])?.into_values().next() else {
            return Ok(None);
        };
        let following = sql!("session = ? AND seq >= ?", place.session, place.seq);
        let following = live::<ObservationRow>().and(following).then("ORDER BY seq");
        self.keep(database.select(following.limit(Some(OBSERVATIONS_AT_ONCE)))?);
        self.observations.get(project, key)
    }

    pub(super) fn content(
        &mut self,
        digest: Digest,
        fetch: impl FnOnce(&[Digest]) -> Result<Vec<Blob>>,
    ) -> Result<Option<Vec<u8>>> {
        self.forget_the_old();
        if self.content.knows(digest) {
            return self.content.get(digest);
        }
        self.content.expect(self.tour.take_arguments());
        self.content.expect(self.observations.open_next()?);
        self.observations.weigh(self.content.fetch(digest, fetch)?);
        self.content.get(digest)
    }

    pub(super) fn expect(&mut self, mentions: &[Mention]) {
        self.forget_the_old();
        self.content.expect(mentions.iter().map(|mention| mention.document));
        self.mentioners.expect(mentions);
    }

    pub(super) fn mentioner(
        &mut self,
        database: &Database,
        mention: &Mention,
    ) -> Result<Option<Observation>> {
        self.mentioners.get(database, mention)
    }

    fn forget_the_old(&mut self) {
        if self.since.is_none_or(|since| since.elapsed() > KEPT_FOR) {
            self.start_afresh(Observations::default());
            self.tour.forget_observations();
        }
    }

    fn start_afresh(&mut self, observations: Observations) {
        (self.observations, self.content) = (observations, Content::default());
        self.since = Some(Instant::now());
    }
}
