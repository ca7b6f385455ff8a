//! The stat cache: which content a file had when it last bore a given stamp.
//!
//! A workspace's lines are spread over buckets, so a changed file rewrites one small row.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use jiff::Timestamp;
use rusqlite::{Connection, params};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::path::bytes_of;
use crate::scan::{CLOCK_GRAIN, Stamp};
use crate::{ObjectId, Result};

const BUCKETS: usize = 1024;
const LINE_BYTES: usize = 48;
/// The fingerprint of a file too fresh to trust. Its line only keeps its place, so that the vault
/// does not grow when it settles.
const UNSETTLED: u64 = 0;

pub(crate) struct StatCache {
    buckets: Vec<Bucket>,
    learnt: Mutex<Vec<Line>>,
    settled_before: i128,
    file_bytes: u64,
}

/// Stands for a path.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key(u64);

/// In order of key. The keys are repeated apart, where a search finds them in the processor's cache.
#[derive(Default)]
struct Bucket {
    keys: Vec<Key>,
    lines: Vec<Line>,
}

struct Line {
    key: Key,
    fingerprint: u64,
    content: ObjectId,
    is_current: AtomicBool,
}

impl StatCache {
    pub(super) fn load(
        connection: &Connection,
        root: &Path,
        started_at: Timestamp,
        file_bytes: u64,
    ) -> Result<Self> {
        let mut buckets: Vec<_> = (0..BUCKETS).map(|_| Bucket::default()).collect();
        let mut select = connection.prepare("SELECT bucket, lines FROM stamps WHERE folder = ?")?;
        let mut rows = select.query([bytes_of(root)])?;
        while let Some(row) = rows.next()? {
            let lines: Vec<_> = decode(row.get_ref(1)?.as_blob().unwrap_or_default()).collect();
            let keys = lines.iter().map(|line| line.key).collect();
            buckets[usize::from(row.get::<_, u16>(0)?) % BUCKETS] = Bucket { keys, lines };
        }
        let settled_before = started_at.as_nanosecond() - CLOCK_GRAIN.as_nanos();
        Ok(Self { buckets, learnt: Mutex::default(), settled_before, file_bytes })
    }

    pub(super) fn recall(&self, key: Key, stamp: &Stamp) -> Option<ObjectId> {
        let bucket = &self.buckets[key.bucket()];
        let line = &bucket.lines[bucket.keys.binary_search(&key).ok()?];
        (line.fingerprint == self.fingerprint(key, stamp)).then(|| {
            line.is_current.store(true, Relaxed);
            line.content
        })
    }

    pub(super) fn learn(&self, key: Key, stamp: &Stamp, content: ObjectId) {
        let is_settled = i128::from(stamp.mtime.max(stamp.ctime)) < self.settled_before;
        let fingerprint = if is_settled { self.fingerprint(key, stamp) } else { UNSETTLED };
        let line = Line { key, fingerprint, content, is_current: true.into() };
        self.learnt.lock().unwrap_or_else(PoisonError::into_inner).push(line);
    }

    /// An oversized file has no stored content, so its line must not outlast a higher cap.
    fn fingerprint(&self, key: Key, stamp: &Stamp) -> u64 {
        let Stamp { identity, size, mode, mtime, ctime } = *stamp;
        let is_oversized = (size > self.file_bytes).into();
        let fields = [identity.inode, size, mode.into(), mtime as u64, ctime as u64, is_oversized];
        xxh3_64_with_seed(fields.map(u64::to_le_bytes).as_flattened(), key.0).max(UNSETTLED + 1)
    }

    /// Keeps the lines that were recalled or learnt.
    pub(super) fn save(self, connection: &Connection, root: &Path) -> Result<()> {
        let mut learnt = BTreeMap::<_, Vec<_>>::new();
        for line in self.learnt.into_inner().unwrap_or_else(PoisonError::into_inner) {
            learnt.entry(line.key.bucket()).or_default().push(line);
        }
        let mut upsert = connection.prepare(
            "INSERT INTO stamps VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET lines = excluded.lines",
        )?;
        for (bucket, Bucket { mut lines, .. }) in self.buckets.into_iter().enumerate() {
            let (before, new) = (lines.len(), learnt.remove(&bucket).unwrap_or_default());
            lines.retain(|line| line.is_current.load(Relaxed));
            if lines.len() < before || !new.is_empty() {
                lines.extend(new);
                lines.sort_by_key(|line| line.key);
                upsert.execute(params![bytes_of(root), bucket as u16, encode(lines)])?;
            }
        }
        Ok(())
    }

    /// Forgets content that is being swept, and the workspaces that have no checkpoint.
    pub(crate) fn forget<T>(connection: &Connection, swept: &HashMap<ObjectId, T>) -> Result<()> {
        connection.execute(
            "DELETE FROM stamps WHERE folder NOT IN (SELECT folder FROM checkpoints)",
            [],
        )?;
        let mut select = connection.prepare("SELECT rowid, lines FROM stamps")?;
        let mut update = connection.prepare("UPDATE stamps SET lines = ? WHERE rowid = ?")?;
        for row in select.query_map([], |row| <(i64, Vec<u8>)>::try_from(row))? {
            let (row, lines) = row?;
            let kept = encode(decode(&lines).filter(|line| !swept.contains_key(&line.content)));
            if kept.len() < lines.len() {
                update.execute(params![kept, row])?;
            }
        }
        Ok(())
    }
}

impl Key {
    pub(super) fn of(folder: &Path) -> Self {
        Self(xxh3_64(bytes_of(folder)))
    }

    pub(super) fn join(self, name: &[u8]) -> Self {
        Self(xxh3_64_with_seed(name, self.0))
    }

    fn bucket(self) -> usize {
        self.0 as usize % BUCKETS
    }
}

fn encode(lines: impl IntoIterator<Item = Line>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for Line { key, fingerprint, content, .. } in lines {
        bytes.extend(key.0.to_le_bytes());
        bytes.extend(fingerprint.to_le_bytes());
        bytes.extend(content.0);
    }
    bytes
}

fn decode(bytes: &[u8]) -> impl Iterator<Item = Line> {
    bytes.as_chunks::<LINE_BYTES>().0.iter().map(|line| Line {
        key: Key(u64::from_le_bytes(field(line, 0))),
        fingerprint: u64::from_le_bytes(field(line, 8)),
        content: ObjectId(field(line, 16)),
        is_current: false.into(),
    })
}

/// Decodes a bucket and encodes it again, for fuzzing.
pub fn recode_bucket(bytes: &[u8]) -> Vec<u8> {
    encode(decode(bytes))
}

fn field<const N: usize>(line: &[u8; LINE_BYTES], start: usize) -> [u8; N] {
    std::array::from_fn(|offset| line[start + offset])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Limits, Vault};

    const SECOND: i64 = 1_000_000_000;

    /// Whether a file seen with one stamp by a scan at 100 s is recalled by another stamp.
    fn is_recalled(seen: Stamp, asked: Stamp) -> bool {
        let folder = tempfile::tempdir().unwrap();
        let vault = Vault::open(folder.path(), Limits::default()).unwrap();
        let (root, key, connection) = (folder.path(), Key(1), vault.connection());
        let load = |at| StatCache::load(&connection, root, Timestamp::constant(at, 0), 9).unwrap();
        let cache = load(100);
        cache.learn(key, &seen, ObjectId::of(b""));
        cache.save(&connection, root).unwrap();
        load(1000).recall(key, &asked).is_some()
    }

    #[test]
    fn a_stamp_is_trusted_only_if_it_was_a_whole_coarse_tick_old_when_seen() {
        for (mtime, ctime, is_trusted) in [(96, 96, true), (98, 0, false), (0, 98, false)] {
            let stamp = Stamp { mtime: mtime * SECOND, ctime: ctime * SECOND, ..Stamp::default() };
            assert_eq!(is_recalled(stamp, stamp), is_trusted, "{mtime} {ctime}");
        }
    }

    #[test]
    fn every_part_of_a_stamp_counts() {
        let edits: [fn(&mut Stamp); 5] = [
            |it| it.identity.inode += 1,
            |it| it.size += 1,
            |it| it.mode += 1,
            |it| it.mtime += 1,
            |it| it.ctime += 1,
        ];
        for edit in edits {
            let mut edited = Stamp::default();
            edit(&mut edited);
            assert!(!is_recalled(Stamp::default(), edited));
        }
    }
}
