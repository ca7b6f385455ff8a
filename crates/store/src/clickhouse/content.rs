//! Reading content by its digests.

use std::collections::HashSet;

use wakeline_model::Digest;

use super::ClickHouseStore;
use super::rows::ContentRow;
use crate::{Blob, Result};

impl ClickHouseStore {
    pub(super) fn read_blobs(&self, digests: &[Digest]) -> Result<Vec<Blob>> {
        let others =
            HashSet::<_>::from_iter(digests.iter().filter(|it| self.recent(**it).is_none()));
        let rows: Vec<ContentRow> =
            self.database.rows_with("mark", others.iter().map(|it| it.mark().0))?;
        let stored = rows.into_iter().filter(|row| others.contains(&Digest(row.digest)));
        let recent = digests.iter().filter_map(|it| self.recent(*it)).cloned();
        recent.map(Ok).chain(stored.map(ContentRow::into_blob)).collect()
    }

    pub(super) fn read_content(&self, digest: Digest) -> Result<Option<Vec<u8>>> {
        match self.recent(digest) {
            Some(blob) => blob.bytes().map(Some),
            None => self.ahead.borrow_mut().content(digest, |wanted| self.read_blobs(wanted)),
        }
    }

    fn recent(&self, digest: Digest) -> Option<&Blob> {
        self.worker.as_ref()?.recent.get(digest)
    }
}
