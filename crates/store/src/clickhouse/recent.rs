//! The latest content that has passed through. Digests are random, so to read it again would touch
//! every part of a large table.

use hashlink::LinkedHashMap;
use wakeline_model::Digest;

use crate::Blob;

/// It keeps the last one, however large.
#[derive(Default)]
pub(super) struct Recent<const BYTES: usize> {
    /// The earliest first.
    blobs: LinkedHashMap<Digest, Blob>,
    bytes: usize,
}

impl<const BYTES: usize> Recent<BYTES> {
    pub(super) fn add(&mut self, blob: Blob) {
        self.bytes += weight(&blob);
        self.bytes -= self.blobs.insert(blob.digest, blob).as_ref().map_or(0, weight);
        while self.bytes > BYTES
            && self.blobs.len() > 1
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
