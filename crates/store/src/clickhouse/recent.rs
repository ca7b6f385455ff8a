//! The content that the worker has just stored. It indexes that next, and digests are random, so
//! to read it back would touch every part of a large table.

use hashlink::LinkedHashMap;
use wakeline_model::Digest;

use crate::Blob;

const KEPT_BYTES: usize = 64 << 20;

#[derive(Default)]
pub(super) struct Recent {
    /// The earliest first.
    blobs: LinkedHashMap<Digest, Blob>,
    bytes: usize,
}

impl Recent {
    pub(super) fn add(&mut self, blob: Blob) {
        self.bytes += weight(&blob);
        self.bytes -= self.blobs.insert(blob.digest, blob).as_ref().map_or(0, weight);
        while self.bytes > KEPT_BYTES
            && let Some((_, earliest)) = self.blobs.pop_front()
        {
            self.bytes -= weight(&earliest);
        }
    }

    pub(super) fn get(&self, digest: Digest) -> Option<&Blob> {
        self.blobs.get(&digest)
    }
}

fn weight(blob: &Blob) -> usize {
    2 * size_of::<Blob>() + blob.size()
}
