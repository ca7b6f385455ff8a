//! Content at hand, and that which is likely to be asked for.

use std::collections::{HashSet, VecDeque};

use wakeline_model::{BlobKind, Digest};

use crate::clickhouse::recent::Recent;
use crate::clickhouse::sql::LARGEST_SET;
use crate::{Blob, Result};

pub(super) const KEPT_BYTES: usize = 32 << 20;

#[derive(Default)]
pub(super) struct Content {
    kept: Recent<KEPT_BYTES>,
    /// What the store does not have, as it was pruned or never recorded.
    lacking: HashSet<Digest>,
    expected: VecDeque<Digest>,
}

impl Content {
    pub(super) fn knows(&self, digest: Digest) -> bool {
        self.kept.get(digest).is_some() || self.lacking.contains(&digest)
    }

    pub(super) fn get(&self, digest: Digest) -> Result<Option<Vec<u8>>> {
        self.kept.get(digest).map(Blob::bytes).transpose()
    }

    pub(super) fn expect(&mut self, digests: impl IntoIterator<Item = Digest>) {
        self.expected.extend(digests);
    }

    /// With what is expected. Returns how many bytes that came to.
    pub(super) fn fetch(
        &mut self,
        digest: Digest,
        fetch: impl FnOnce(&[Digest]) -> Result<Vec<Blob>>,
    ) -> Result<usize> {
        let mut wanted = HashSet::from([digest]);
        while wanted.len() < LARGEST_SET
            && let Some(likely) = self.expected.pop_front()
        {
            wanted.extend(Some(likely).filter(|it| !self.knows(*it)));
        }
        let mut blobs = fetch(&Vec::from_iter(wanted.iter().copied()))?;
        // Last, so that none of the others pushes it out.
        blobs.sort_by_key(|blob| blob.digest == digest);
        let bytes = blobs.iter().map(Blob::size).sum();
        for blob in blobs {
            wanted.remove(&blob.digest);
            if blob.kind == BlobKind::Branch {
                self.expect(blob.references()?);
            }
            self.kept.add(blob);
        }
        self.lacking.extend(wanted);
        Ok(bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn digest(byte: u8) -> Digest {
        Digest([byte; Digest::LEN])
    }

    #[test]
    fn what_is_asked_for_is_at_hand_even_if_far_too_much_comes_with_it() {
        let large =
            |it| Blob { digest: it, kind: BlobKind::Media, compressed: vec![0; KEPT_BYTES] };
        let mut content = Content::default();
        content.expect([digest(2), digest(3)]);
        content.fetch(digest(1), |_| Ok(vec![large(digest(1)), large(digest(2))])).unwrap();

        assert!(content.kept.get(digest(1)).is_some());
        assert!(!content.knows(digest(2)), "it was pushed out, and is not taken for lacking");
        assert!(content.knows(digest(3)) && content.get(digest(3)).unwrap().is_none());
    }
}
