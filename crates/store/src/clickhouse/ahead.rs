//! Reading ahead. Readers ask for one thing at a time, and a query costs as much as a thousand
//! rows. So each query also fetches what is likely to be asked for next.

use std::collections::{HashMap, HashSet, VecDeque};
use std::ops::{Range, RangeInclusive};
use std::time::{Duration, Instant};

use wakeline_model::{BlobKind, Digest, Observation, ObservationKey, Project, SessionId, StepKind};

use super::database::{Database, LARGEST_SET};
use super::novelty::grouped;
use super::rows::{ContentRow, ObservationRow, SessionRow, StepRow};
use super::sql::{Value, live, sql};
use super::steps::of_kind;
use crate::fold::Seq;
use crate::{Blob, Mention, Result};

/// How many observations the sessions that are read together may have.
const TOUR_WEIGHT: i64 = 8192;
const OBSERVATIONS_AT_ONCE: usize = 256;
/// Those whose content is fetched together. It grows for a reader that goes on, as ten times the
/// digests take only about twice the time.
const OPENED_AT_ONCE: RangeInclusive<usize> = 256..=8192;
const TOOLS_NEAR_A_FAILURE: usize = 8;
const KEPT_BYTES: usize = 16 << 20;
/// What was revised or erased may still be read for this long.
const KEPT_FOR: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(super) struct Ahead {
    tour: Tour,
    observations: Observations,
    content: Content,
    mentioners: Mentioners,
    since: Option<Instant>,
}

/// Sessions that a reader has said it will go through.
#[derive(Default)]
struct Tour {
    keys: HashMap<(Project, SessionId), i64>,
    coming: VecDeque<SessionRow>,
    /// Each is handed out once.
    steps: HashMap<i64, Vec<StepRow>>,
    /// Where the observations of these steps are filed, until they are fetched.
    members: Vec<i64>,
    /// Figures read the arguments of the tools near a failure, to tell a retry.
    arguments: Vec<Digest>,
}

#[derive(Default)]
struct Observations {
    rows: Vec<ObservationRow>,
    places: HashMap<String, usize>,
    /// Those whose content has been asked for.
    opened: Range<usize>,
    last_read: usize,
}

#[derive(Default)]
struct Mentioners {
    expected: Vec<Mention>,
    rows: HashMap<Seq, ObservationRow>,
}

#[derive(Default)]
struct Content {
    kept: HashMap<Digest, Option<Blob>>,
    bytes: usize,
    /// What the observations that were opened and the branches that were fetched lead to.
    expected: VecDeque<Digest>,
}

impl Ahead {
    pub(super) fn announce(&mut self, sessions: Vec<SessionRow>) {
        let key =
            |row: &SessionRow| ((row.project.as_str().into(), row.id.as_str().into()), row.key);
        let keys = sessions.iter().map(key).collect();
        self.tour = Tour { keys, coming: sessions.into(), ..Tour::default() };
    }

    /// Of an announced session, and only once, so that a later reader looks it up.
    pub(super) fn take_key(&mut self, project: &Project, session: &SessionId) -> Option<i64> {
        self.tour.keys.remove(&(project.clone(), session.clone()))
    }

    pub(super) fn steps(&mut self, database: &Database, session: i64) -> Result<Vec<StepRow>> {
        if let Some(passed) = self.tour.coming.iter().position(|row| row.key == session) {
            self.tour.coming.drain(..passed);
            self.tour.advance(database)?;
        }
        match self.tour.steps.remove(&session) {
            Some(steps) => Ok(steps),
            None => database.rows_with("session", [session]),
        }
    }

    pub(super) fn keep(&mut self, rows: Vec<ObservationRow>) {
        self.forget_the_old();
        let places = rows.iter().map(|row| row.key.clone()).zip(0..).collect();
        self.observations = Observations { rows, places, ..Observations::default() };
    }

    pub(super) fn observation(
        &mut self,
        database: &Database,
        project: &Project,
        key: &ObservationKey,
    ) -> Result<Option<Observation>> {
        self.forget_the_old();
        if !self.tour.members.is_empty() {
            let members = std::mem::take(&mut self.tour.members);
            let mut rows: Vec<ObservationRow> = database.rows_with("session", members)?;
            rows.sort_by_key(|row| (row.session, row.seq));
            self.keep(rows);
        }
        if let Some(found) = self.observations.get(project, key)? {
            return Ok(Some(found));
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
        if !self.content.kept.contains_key(&digest) {
            self.content.expected.extend(self.tour.arguments.drain(..));
            self.content.expected.extend(self.observations.open_next()?);
            self.content.fetch(digest, fetch)?;
        }
        self.content.kept.get(&digest).and_then(Option::as_ref).map(Blob::bytes).transpose()
    }

    pub(super) fn expect(&mut self, mentions: &[Mention]) {
        self.forget_the_old();
        self.content.expected.extend(mentions.iter().map(|mention| mention.document));
        self.mentioners.expected = mentions.to_vec();
    }

    pub(super) fn mentioner(
        &mut self,
        database: &Database,
        mention: &Mention,
    ) -> Result<Option<Observation>> {
        let Mentioners { expected, rows } = &mut self.mentioners;
        if !rows.contains_key(&mention.seq) {
            let wanted = Vec::from_iter(expected.drain(..).chain([*mention]));
            let members = database.sessions(wanted.iter().map(|it| it.session.0))?.members();
            let seqs = Value::set(wanted.iter().map(|it| it.seq));
            let found: Vec<ObservationRow> = database.among(members, |members| {
                live::<ObservationRow>().and(sql!(
                    "session IN ? AND seq IN ?",
                    members,
                    seqs.clone()
                ))
            })?;
            *rows = found.into_iter().map(|row| (row.seq, row)).collect();
        }
        rows.get(&mention.seq).map(ObservationRow::observation).transpose()
    }

    fn forget_the_old(&mut self) {
        if self.since.is_none_or(|since| since.elapsed() > KEPT_FOR) {
            (self.observations, self.content) = Default::default();
            self.since = Some(Instant::now());
        }
    }
}

impl Tour {
    /// A session that is heavy by itself is read alone, and its observations bit by bit.
    fn advance(&mut self, database: &Database) -> Result<()> {
        let (mut keys, mut room) = (Vec::new(), TOUR_WEIGHT);
        self.members.clear();
        while let Some(row) = self.coming.pop_front_if(|row| keys.is_empty() || row.weight <= room)
        {
            room -= row.weight;
            keys.push(row.key);
            self.members.extend(row.members.into_iter().filter(|_| room >= 0));
        }
        let steps: Vec<StepRow> = database.rows_with("session", keys.iter().copied())?;
        self.arguments = arguments_near_failures(&steps)?;
        self.steps = keys.into_iter().map(|key| (key, Vec::new())).collect();
        self.steps.extend(grouped(steps.into_iter().map(|row| (row.session, row))));
        Ok(())
    }
}

fn arguments_near_failures(steps: &[StepRow]) -> Result<Vec<Digest>> {
    let mut tools = Vec::from_iter(of_kind(steps, StepKind::Tool));
    tools.sort_by_key(|row| (row.session, row.started_at));
    let (mut arguments, mut left) = (Vec::new(), 0);
    for row in tools {
        left = if row.has_failed { TOOLS_NEAR_A_FAILURE } else { left };
        if left > 0 {
            left -= 1;
            arguments
                .extend(row.step()?.tool_use().and_then(|tool| Some(tool.arguments?.document)));
        }
    }
    Ok(arguments)
}

impl Observations {
    fn get(&mut self, project: &Project, key: &ObservationKey) -> Result<Option<Observation>> {
        let Some(&place) = self.places.get(key.as_str()) else { return Ok(None) };
        if !(self.opened.start..self.opened.end + OPENED_AT_ONCE.start()).contains(&place) {
            self.opened = place..place;
        }
        self.last_read = place;
        Ok(Some(self.rows[place].observation()?).filter(|it| it.project == *project))
    }

    fn open_next(&mut self) -> Result<Vec<Digest>> {
        let count = (4 * self.opened.len()).clamp(*OPENED_AT_ONCE.start(), *OPENED_AT_ONCE.end());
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
}

impl Content {
    fn fetch(
        &mut self,
        digest: Digest,
        fetch: impl FnOnce(&[Digest]) -> Result<Vec<Blob>>,
    ) -> Result<()> {
        if self.bytes > KEPT_BYTES {
            (self.kept, self.bytes) = Default::default();
        }
        let mut wanted = HashSet::from([digest]);
        while wanted.len() < LARGEST_SET
            && let Some(likely) = self.expected.pop_front()
        {
            wanted.extend(Some(likely).filter(|it| !self.kept.contains_key(it)));
        }
        let blobs = fetch(&Vec::from_iter(wanted.iter().copied()))?;
        for branch in blobs.iter().filter(|blob| blob.kind == BlobKind::Branch) {
            self.expected.extend(branch.references()?);
        }
        self.bytes +=
            wanted.len() * size_of::<Blob>() + blobs.iter().map(Blob::size).sum::<usize>();
        self.kept.extend(wanted.into_iter().map(|digest| (digest, None)));
        self.kept.extend(blobs.into_iter().map(|blob| (blob.digest, Some(blob))));
        Ok(())
    }
}

impl Database {
    pub(super) fn blobs(&self, digests: &[Digest]) -> Result<Vec<Blob>> {
        let rows: Vec<ContentRow> = self.rows_with("mark", digests.iter().map(|it| it.mark().0))?;
        let wanted = HashSet::<_>::from_iter(digests);
        let rows = rows.into_iter().filter(|row| wanted.contains(&Digest(row.digest)));
        rows.map(ContentRow::into_blob).collect()
    }
}
