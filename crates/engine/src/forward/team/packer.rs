//! Turns observations into lines, with the content that the server has not been sent.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use anyhow::Result;
use wakeline_model::{Digest, Keep};
use wakeline_store::{Filed, SessionKey, Store, walk_content};

use super::item::Item;

/// After this, content is sent again, as the server may have pruned it.
const MEMORY: Duration = Duration::from_mins(5);
const MOST_REMEMBERED: usize = 200_000;

pub(super) struct Packer {
    content: Keep,
    /// With all that it refers to. By session, as the server may erase or prune any one.
    packed: HashSet<(SessionKey, Digest)>,
    since: Instant,
    lines: Vec<Vec<u8>>,
    bytes: usize,
}

impl Packer {
    pub(super) fn new(content: Keep) -> Self {
        Self { content, packed: HashSet::new(), since: Instant::now(), lines: Vec::new(), bytes: 0 }
    }

    pub(super) fn add(&mut self, store: &dyn Store, filed: Filed) -> Result<()> {
        let Filed { session, mut observation, .. } = filed;
        if self.since.elapsed() > MEMORY || self.packed.len() > MOST_REMEMBERED {
            (self.packed, self.since) = (HashSet::new(), Instant::now());
        }
        let roots = Vec::from_iter(observation.references().into_iter().map(|digest| *digest));
        let mut blobs = Vec::new();
        walk_content(
            store,
            roots,
            |it| self.packed.insert((session, it)),
            |blob| blobs.push(blob),
        )?;
        blobs.iter().try_for_each(|blob| self.pack(Item::of(blob)?))?;
        self.pack(Item::Observation(Box::new(observation)))
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    /// If the server does not get them all, this packer must not be used again.
    pub(super) fn take(&mut self) -> Vec<Vec<u8>> {
        self.bytes = 0;
        std::mem::take(&mut self.lines)
    }

    fn pack(&mut self, item: Item) -> Result<()> {
        if let Some(line) = item.allowed_by(self.content).as_ref().map(Item::line).transpose()? {
            self.bytes += line.len();
            self.lines.push(line);
        }
        Ok(())
    }
}
