use serde::{Deserialize, Serialize};
use wakeline_model::{BlobKind, Digest};

use crate::{Result, Store, compression};

/// How many pieces of content a walk holds in memory.
const AT_ONCE: usize = 256;

/// One piece of content. It is compressed as it is made, which keeps that out of the transaction.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Blob {
    pub digest: Digest,
    pub kind: BlobKind,
    #[serde(with = "hex")]
    pub(crate) compressed: Vec<u8>,
}

impl Blob {
    pub fn new(digest: Digest, kind: BlobKind, bytes: &[u8]) -> Self {
        Self { digest, kind, compressed: compression::compress(bytes) }
    }

    pub fn size(&self) -> usize {
        self.compressed.len()
    }

    pub fn bytes(&self) -> Result<Vec<u8>> {
        compression::decompress(&self.compressed)
    }

    pub fn references(&self) -> Result<Vec<Digest>> {
        match self.kind {
            BlobKind::Media => Ok(Vec::new()),
            kind => Ok(kind.references(&self.bytes()?)),
        }
    }
}

/// Visits the stored content that `roots` lead to. It goes on from a digest only if that `is_new`.
pub fn walk_content(
    store: &dyn Store,
    roots: impl IntoIterator<Item = Digest>,
    mut is_new: impl FnMut(Digest) -> bool,
    mut visit: impl FnMut(Blob),
) -> Result<()> {
    let mut pending = Vec::from_iter(roots.into_iter().filter(|digest| is_new(*digest)));
    while !pending.is_empty() {
        for blob in store.blobs(&pending.split_off(pending.len().saturating_sub(AT_ONCE)))? {
            pending.extend(blob.references()?.into_iter().filter(|digest| is_new(*digest)));
            visit(blob);
        }
    }
    Ok(())
}
