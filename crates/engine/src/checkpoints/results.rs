//! What two sessions made of their workspaces.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::Serialize;
use utoipa::ToSchema;
use wakeline_checkpoint::{Change, Entry, RelPath, Skipped};

use super::{Happening, History};

/// A file that changed during either session.
#[derive(Debug, Serialize, ToSchema)]
pub struct FileResult {
    #[schema(value_type = String)]
    pub path: RelPath,
    /// Null if that session left it alone, or has no checkpoints.
    pub a: Option<Happening>,
    pub b: Option<Happening>,
    /// As the two left it. Null if that is not known.
    pub same_content: Option<bool>,
}

/// By path.
pub(crate) fn compare_results([a, b]: [Option<&History>; 2]) -> Result<Vec<FileResult>> {
    let happenings = |history: Option<&History>| history.map(History::happenings).transpose();
    let (in_a, in_b) = (happenings(a)?.unwrap_or_default(), happenings(b)?.unwrap_or_default());
    let result = |path: &RelPath| {
        let same_content = match a.zip(b) {
            Some((a, b)) => is_same(a.left_at(path)?, b.left_at(path)?),
            None => None,
        };
        let (a, b) = (in_a.get(path).copied(), in_b.get(path).copied());
        Ok(FileResult { path: path.clone(), a, b, same_content })
    };
    BTreeSet::from_iter(in_a.keys().chain(in_b.keys())).into_iter().map(result).collect()
}

impl History {
    fn happenings(&self) -> Result<BTreeMap<RelPath, Happening>> {
        let changes =
            self.vault.changes(self.first().snapshot.tree, self.outcome().snapshot.tree)?;
        let visible = changes.into_iter().filter(Change::is_visible);
        Ok(visible.map(|change| (change.path.clone(), Happening::of(&change))).collect())
    }

    fn left_at(&self, path: &RelPath) -> Result<Option<Entry>> {
        Ok(self.vault.entry(self.outcome().snapshot.tree, path)?)
    }
}

fn is_same(a: Option<Entry>, b: Option<Entry>) -> Option<bool> {
    use Skipped::{Ignored, Special, Unreadable};
    match (a, b) {
        (Some(Entry::Skipped(Ignored | Unreadable | Special)), _)
        | (_, Some(Entry::Skipped(Ignored | Unreadable | Special))) => None,
        (Some(Entry::File { content: a, .. }), Some(Entry::File { content: b, .. })) => {
            Some(a == b)
        }
        (a, b) => Some(a == b),
    }
}
