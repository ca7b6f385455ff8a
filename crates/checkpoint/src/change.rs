use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Entry, RelPath, Skipped};

/// `None` means that nothing was there. What lies under an ignored or unreadable folder is
/// [`Entry::Skipped`] too, so a changed ignore rule never looks like a new or a deleted file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    pub path: RelPath,
    pub before: Option<Entry>,
    pub after: Option<Entry>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DatedChange {
    pub change: Change,
    /// When it last happened, by the file system's clock.
    pub at: Option<Timestamp>,
}

impl Change {
    /// Whether it is worth showing: not what is ignored or special, nor a folder that comes or goes.
    pub fn is_visible(&self) -> bool {
        let is_hidden = |side: &Option<Entry>| {
            matches!(side, Some(Entry::Skipped(Skipped::Ignored | Skipped::Special)))
        };
        match (&self.before, &self.after) {
            (None, Some(Entry::Folder { .. })) | (Some(Entry::Folder { .. }), None) => false,
            (before, after) => !is_hidden(before) && !is_hidden(after),
        }
    }
}
