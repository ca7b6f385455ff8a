//! A move is a deletion and a new file. Where the deletion cannot be undone, as of an ignored or a
//! protected file, the new file is the only copy, and has to stay.

use std::collections::{HashMap, HashSet};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use jiff::Timestamp;
use wakeline_checkpoint::{Change, Entry, ObjectId, Plan, RelPath};

use super::sorting::{Found, Sorted};
use crate::checkpoints::Author;

/// What went missing between two checkpoints.
#[derive(Default)]
struct Gone {
    /// Of files that come back, or that the session had made itself. `None` if it was not held.
    accounted: HashSet<Option<ObjectId>>,
    lost: HashSet<Option<ObjectId>>,
}

/// Of the files that the plan deletes. `is_sessions` says whether the session was at work at a time.
pub(super) fn only_copies(
    folder: &Path,
    found: &[Found],
    (sorted, plan): (&Sorted, &Plan),
    is_sessions: impl Fn(Timestamp) -> bool,
) -> Vec<RelPath> {
    let gone = gone_by_place(found, sorted, plan);
    let deleted = plan.edits.iter().filter(|edit| edit.after.is_none()).map(|edit| &edit.path);
    let mut deleted: HashSet<_> = deleted.collect();
    // What a rollback wrote, a checkpoint holds.
    for rewritten in found.iter().filter(|it| it.author == Author::Rollback) {
        deleted.remove(&rewritten.change.path);
    }
    let is_older =
        |path: &RelPath| birth(&folder.join(path.as_path())).is_some_and(|at| !is_sessions(at));
    let is_only_copy = |Found { place, change, .. }: &&Found| {
        let Some(content) = content(change.after.as_ref()).filter(|_| deleted.remove(&change.path))
        else {
            return false;
        };
        let Some(Gone { accounted, lost }) = gone.get(place) else { return is_older(&change.path) };
        !accounted.contains(&Some(content))
            && (lost.contains(&Some(content)) || (!lost.is_empty() && is_older(&change.path)))
    };
    found.iter().filter(is_only_copy).map(|it| it.change.path.clone()).collect()
}

fn gone_by_place(found: &[Found], sorted: &Sorted, plan: &Plan) -> HashMap<usize, Gone> {
    let left = plan.left.iter().map(|(path, _)| path).chain(plan.blocked.iter().map(|it| &it.0));
    let left: HashSet<&RelPath> = left.collect();
    let comes_back = |path: &RelPath| {
        sorted.wanted.contains_key(path)
            && !path.ancestors().chain([path.clone()]).any(|it| left.contains(&it))
    };
    let mut gone = HashMap::<usize, Gone>::new();
    for Found { place, change: Change { path, before, after }, .. } in found {
        let is_file = |side: &Option<Entry>| side.as_ref().is_some_and(|it| !it.is_folder());
        if is_file(before) && !is_file(after) {
            let (gone, content) = (gone.entry(*place).or_default(), content(before.as_ref()));
            let is_held = before.as_ref().is_some_and(|it| it.skipped().is_none());
            if is_held && comes_back(path) { &mut gone.accounted } else { &mut gone.lost }
                .insert(content);
        }
    }
    gone
}

fn content(entry: Option<&Entry>) -> Option<ObjectId> {
    match entry? {
        Entry::File { content, size: 1.., .. } => Some(*content),
        _ => None,
    }
}

/// A move keeps it. `None` also for a file that has another name, and so is no only copy.
fn birth(path: &Path) -> Option<Timestamp> {
    let file = path.symlink_metadata().ok().filter(|file| file.nlink() == 1)?;
    file.created().ok()?.try_into().ok()
}
