//! Takes in what another store has recorded, under another secret.

use wakeline_model::{BlobKind, Digest, Observation};
use wakeline_store::Blob;

use crate::projects::ProjectKey;

impl ProjectKey {
    pub(crate) fn adopt(&self, observation: &mut Observation) {
        observation.project = self.project.clone();
        for digest in observation.references() {
            *digest = self.digests.adopt(*digest);
        }
    }

    pub(crate) fn adopt_content(&self, digest: Digest, kind: BlobKind, mut bytes: Vec<u8>) -> Blob {
        kind.replace_references(&mut bytes, |digest| self.digests.adopt(digest));
        Blob::new(self.digests.adopt(digest), kind, &bytes)
    }
}
