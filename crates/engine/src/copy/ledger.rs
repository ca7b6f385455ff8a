//! The observations and their content, in the order in which they were stored.

use std::collections::HashSet;
use std::mem::take;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use wakeline_model::{Digest, Observation, ObservationKey};
use wakeline_store::{Batch, Blob, Cursor, Filed, Remains, Store, walk_content};

use crate::projects::ProjectKey;

/// Of the bookmarks that say how far a store was copied.
pub(super) const PREFIX: &str = "copy:";
/// How many observations are read at once.
const STRIDE: i64 = 2_000;
const BATCH_BYTES: usize = 16 << 20;

pub(super) struct Ledger<'a> {
    source: &'a dyn Store,
    pub(super) end: Cursor,
    bookmark: String,
    /// The target's, if it is not the source's. Digests are then keyed again.
    other_secret: Option<Vec<u8>>,
    copied: HashSet<Digest>,
    batch: Batch,
    bytes: usize,
}

/// The last observation that is copied. Its key tells whether the file is still the same store.
#[derive(Serialize, Deserialize)]
struct Position {
    seq: i64,
    key: ObservationKey,
}

impl<'a> Ledger<'a> {
    pub(super) fn new(
        source: &'a dyn Store,
        path: &Path,
        other_secret: Option<Vec<u8>>,
    ) -> Result<Self> {
        let bookmark = format!("{PREFIX}{}", path.canonicalize()?.display());
        let (copied, batch, bytes) = Default::default();
        Ok(Self { source, end: source.head()?, bookmark, other_secret, copied, batch, bytes })
    }

    /// Sets `bookmarks` last. Returns how many observations it sent.
    pub(super) fn copy(
        mut self,
        target: &mut dyn Store,
        bookmarks: Vec<(String, String)>,
        mut progress: impl FnMut(f64),
    ) -> Result<u64> {
        let (start, mut sent) = (self.start(target)?, 0);
        for from in (start..self.end.0).step_by(STRIDE as usize) {
            let to = self.end.0.min(from + STRIDE);
            let mut stretch = unburied(self.source.filed_between(from, to)?, target)?;
            // The target may have got the content before it was pruned here.
            stretch.retain(|filed| start == 0 || !filed.observation.tells_of_pruning());
            stretch.sort_by_key(|filed| filed.seq);
            for Filed { seq, observation, .. } in stretch {
                let position = Position { seq, key: observation.key.clone() };
                self.batch.bookmarks =
                    vec![(self.bookmark.clone(), serde_json::to_string(&position)?)];
                self.add(observation)?;
                sent += 1;
                if self.bytes >= BATCH_BYTES {
                    self.flush(target)?;
                }
            }
            self.flush(target)?;
            progress(to as f64 / self.end.0 as f64);
        }
        self.batch.bookmarks = bookmarks;
        self.flush(target).map(|()| sent)
    }

    /// Where an earlier copy got to.
    fn start(&self, target: &dyn Store) -> Result<i64> {
        let saved = target.bookmark(&self.bookmark)?.and_then(|it| serde_json::from_str(&it).ok());
        let Some(Position { seq, key }) = saved else { return Ok(0) };
        let there = self.source.filed_between(seq - 1, seq)?;
        Ok(if there.iter().any(|filed| filed.observation.key == key) { seq } else { 0 })
    }

    fn add(&mut self, mut observation: Observation) -> Result<()> {
        let roots = Vec::from_iter(observation.references().into_iter().map(|digest| *digest));
        let mut blobs = Vec::new();
        walk_content(self.source, roots, |it| self.copied.insert(it), |blob| blobs.push(blob))?;
        if let Some(secret) = &self.other_secret {
            let key = ProjectKey::new(secret, &observation.project);
            key.adopt(&mut observation);
            for blob in &mut blobs {
                *blob = key.adopt_content(blob.digest, blob.kind, blob.bytes()?);
            }
        }
        self.bytes += blobs.iter().map(Blob::size).sum::<usize>();
        self.batch.blobs.extend(blobs);
        self.batch.observations.push(observation);
        Ok(())
    }

    fn flush(&mut self, target: &mut dyn Store) -> Result<()> {
        if !self.batch.is_empty() {
            target.append(&take(&mut self.batch))?;
        }
        // The target may prune it before the next batch.
        self.copied.clear();
        self.bytes = 0;
        Ok(())
    }
}

/// The target would ignore what was erased there, but not its content.
fn unburied(stretch: Vec<Filed>, target: &dyn Store) -> Result<Vec<Filed>> {
    Ok(Remains::keep_unburied(
        stretch,
        |it| Remains::of(&it.observation),
        |marks| target.tombstones(marks),
    )?)
}
