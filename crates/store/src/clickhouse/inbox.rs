//! The queue between those that ingest and the worker. A batch is one row, so it is stored whole
//! or not at all. Once taken, it is replaced by an empty one.

use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};
use serde_bytes::ByteBuf;
use wakeline_model::{Digest, Observation};

use super::database::Database;
use super::rows::{ContentRow, Table, tables};
use super::sql::{Sql, live_columns, sql};
use super::{now, random, wait_for};
use crate::codec::{self, nanos};
use crate::{Blob, Result};

/// What one round takes, in observations or in their worth of content.
const ROUND_WEIGHT: i64 = 8192;
const BYTES_OF_AN_OBSERVATION: usize = 4096;
const ROUND_LETTERS: usize = 2048;
/// A letter may show this long after its date, and be found at once.
const USUAL_DELAY: SignedDuration = SignedDuration::from_secs(60);
/// One from a slow clock, or from a replica that was away, is found by a look at all.
const FULL_LOOK_EVERY: Duration = Duration::from_secs(5);
const TIDY_EVERY: Duration = Duration::from_mins(10);

tables! {
    "inbox": pub(super) struct Letter {
        at: i64,
        nonce: i64,
        weight: i64,
        /// Packed, as they will be stored.
        pub(super) observations: Vec<ByteBuf>,
        content_digests: Vec<[u8; Digest::LEN]>,
        content_kinds: Vec<String>,
        content_bodies: Vec<ByteBuf>,
        /// Sessions whose readers must look again.
        pub(super) touched: Vec<i64>,
        /// Sessions to remove.
        pub(super) doomed: Vec<i64>,
        /// The worker could not fold it, and the next one tries again.
        is_set_aside: bool,
        version: i64,
        is_gone: bool,
    }
}

/// The worker's end. It keeps no cursor, as letters do not show in the order of their dates.
pub(super) struct Inbox {
    /// No earlier letter is likely to wait.
    floor: i64,
    last_full_look: Option<Instant>,
    last_tidied: Instant,
}

pub(super) struct Waiting {
    pub(super) queued: u64,
    /// Of those that are queued.
    pub(super) oldest_at: Option<Timestamp>,
    pub(super) set_aside: u64,
}

impl Letter {
    pub(super) fn of(observations: &[&Observation], blobs: &[Blob]) -> Result<Self> {
        let pack = |observation| codec::pack(observation).map(ByteBuf::from);
        let names = observations.iter().flat_map(|it| &it.names).map(|name| name.id.as_str().len());
        let bytes = blobs.iter().map(Blob::size).chain(names).sum::<usize>();
        Ok(Self {
            weight: (observations.len() + bytes / BYTES_OF_AN_OBSERVATION) as i64,
            observations: observations.iter().map(pack).collect::<Result<_>>()?,
            content_digests: blobs.iter().map(|blob| blob.digest.0).collect(),
            content_kinds: blobs.iter().map(|blob| <&str>::from(blob.kind).to_owned()).collect(),
            content_bodies: blobs.iter().map(|blob| blob.compressed.clone().into()).collect(),
            ..Self::touching(Vec::new())
        })
    }

    pub(super) fn touching(touched: Vec<i64>) -> Self {
        Self { at: now(), nonce: random(), touched, ..Self::default() }
    }

    pub(super) fn dooming(doomed: Vec<i64>) -> Self {
        Self { doomed, ..Self::touching(Vec::new()) }
    }

    pub(super) fn content(&self) -> impl Iterator<Item = ContentRow> {
        let (parts, version) = (self.content_kinds.iter().zip(&self.content_bodies), now());
        self.content_digests.iter().zip(parts).map(move |(&digest, (kind, body))| ContentRow {
            mark: Digest(digest).mark().0,
            digest,
            kind: kind.clone(),
            bytes: body.len() as u32,
            body: body.to_vec(),
            version,
            is_gone: false,
        })
    }

    /// The row that replaces it.
    pub(super) fn receipt(&self) -> Self {
        let Self { at, nonce, version, .. } = *self;
        Self { at, nonce, version: version + 1, is_gone: true, ..Self::default() }
    }

    pub(super) fn set_aside(self, is_set_aside: bool) -> Self {
        Self { is_set_aside, version: self.version + 1, ..self }
    }

    pub(super) fn is_taken_by(&self, database: &Database, deadline: Instant) -> Result<bool> {
        let own =
            live_columns::<Self>("nonce").and(sql!("at = ? AND nonce = ?", self.at, self.nonce));
        wait_for(deadline, || Ok(database.select::<i64>(own.clone())?.is_empty()))
    }
}

impl Inbox {
    /// Queues again what was set aside, as this may be a newer worker.
    pub(super) fn open(database: &Database) -> Result<Self> {
        let aside: Vec<i64> =
            database.select(live_columns::<Letter>("at").and("is_set_aside = 1"))?;
        let letters = database.rows_with::<Letter>("at", aside)?.into_iter();
        database.insert(&Vec::from_iter(letters.map(|letter| letter.set_aside(false))))?;
        Ok(Self { floor: i64::MIN, last_full_look: None, last_tidied: Instant::now() })
    }

    /// For when no letter waits.
    pub(super) fn tidy(&mut self, database: &Database) -> Result<()> {
        if self.last_tidied.elapsed() < TIDY_EVERY {
            return Ok(());
        }
        self.last_tidied = Instant::now();
        database.delete_taken_letters()
    }

    /// The earliest letters, as many as one round takes, and whether more are waiting.
    pub(super) fn collect(&mut self, database: &Database) -> Result<(Vec<Letter>, bool)> {
        if self.last_full_look.is_none_or(|last| last.elapsed() > FULL_LOOK_EVERY) {
            (self.floor, self.last_full_look) = (i64::MIN, Some(Instant::now()));
        }
        let waiting = queued("at, nonce, weight").and(sql!("at >= ?", self.floor));
        let mut waiting: Vec<(i64, i64, i64)> =
            database.select(waiting.then("ORDER BY at").limit(Some(ROUND_LETTERS)))?;
        let lately = nanos(Timestamp::now() - USUAL_DELAY);
        self.floor = waiting.first().map_or(lately, |(at, ..)| lately.min(*at));

        let (all, mut room) = (waiting.len(), ROUND_WEIGHT);
        waiting.retain(|(.., weight)| {
            let has_room = room > 0;
            room -= weight;
            has_room
        });
        let mut letters: Vec<Letter> = database.rows_with("at", waiting.iter().map(|it| it.0))?;
        letters.sort_by_key(|letter| letter.at);
        Ok((letters, waiting.len() < all || all == ROUND_LETTERS))
    }
}

impl Database {
    /// The date of the latest that waits.
    pub(super) fn last_letter(&self) -> Result<Option<i64>> {
        self.one(queued("at").then("ORDER BY at DESC LIMIT 1"))
    }

    pub(super) fn has_taken_up_to(&self, date: i64) -> Result<bool> {
        let earlier = queued("at").and(sql!("at <= ?", date));
        Ok(self.one::<i64>(earlier.limit(Some(1)))?.is_none())
    }

    /// A letter that its receipt has not replaced by then comes back, and brings nothing new.
    pub(super) fn delete_taken_letters(&self) -> Result<()> {
        let waiting_since = self.letters_waiting()?.oldest_at.map_or_else(now, nanos);
        self.execute(self.on_shards("OPTIMIZE TABLE", Letter::TABLE).then("FINAL"))?;
        self.delete::<Letter>(sql!("is_gone = 1 AND at < ?", waiting_since))
    }

    pub(super) fn letters_waiting(&self) -> Result<Waiting> {
        let sums =
            "countIf(is_set_aside = 0), minIf(at, is_set_aside = 0), countIf(is_set_aside = 1)";
        let (queued, oldest_at, set_aside): (u64, i64, u64) =
            self.one(live_columns::<Letter>(sums))?.unwrap_or_default();
        Ok(Waiting { queued, oldest_at: (queued > 0).then(|| codec::time(oldest_at)), set_aside })
    }
}

fn queued(columns: &str) -> Sql {
    live_columns::<Letter>(columns).and("is_set_aside = 0")
}
