//! The last changes that a run's checkpoints have found, for those who cannot wait for the ledger.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;
use wakeline_analyze::signs;
use wakeline_model::{DigestKey, FileSigns, Project};

use crate::record::OwnStep;

const REMEMBERED: usize = 32;

#[derive(Clone, Default)]
pub(crate) struct LatestChanges(Arc<Mutex<VecDeque<FileSigns>>>);

impl LatestChanges {
    pub(super) fn add(&self, step: &OwnStep) {
        let mut changes = self.0.lock();
        changes.extend(signs::files(&DigestKey::new(b"", &Project::default()), &step.changes));
        if changes.len() > REMEMBERED {
            changes.pop_front();
        }
    }

    /// The latest last.
    pub(crate) fn all(&self) -> Vec<FileSigns> {
        self.0.lock().iter().copied().collect()
    }
}
