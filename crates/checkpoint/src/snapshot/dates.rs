use std::ops::RangeInclusive;

use jiff::Timestamp;

use crate::scan::{CLOCK_GRAIN, Scan};
use crate::{Change, DatedChange, Entry, RelPath};

/// Dates changes, which are in order of path, by the ctimes that the later snapshot saw.
///
/// Moving a folder touches nothing in it, so a change is no older than a new folder around it.
/// A ctime outside the `period` between the snapshots counts as its start.
pub(super) fn date(
    changes: Vec<Change>,
    scan: &Scan,
    period: &RangeInclusive<Timestamp>,
) -> Vec<DatedChange> {
    let mut new_folders: Vec<(RelPath, Timestamp)> = Vec::new();
    let dated = changes.into_iter().map(|change| {
        while new_folders.pop_if(|(folder, _)| !change.path.starts_with(folder)).is_some() {}
        let earliest = new_folders.last().map_or(*period.start(), |(_, at)| *at);
        let ctime = nearest_ctime(scan, &change.path, *period.start());
        let at = ctime.filter(|at| period.contains(at)).map_or(earliest, |at| at.max(earliest));
        let is_folder = |side: &Option<Entry>| side.as_ref().is_some_and(Entry::is_folder);
        if is_folder(&change.after) && !is_folder(&change.before) {
            new_folders.push((change.path.clone(), at));
        }
        DatedChange { change, at: Some(at) }
    });
    dated.collect()
}

/// What has clearly not been touched since `start` came with a folder that took another's place.
fn nearest_ctime(scan: &Scan, path: &RelPath, start: Timestamp) -> Option<Timestamp> {
    let ctimes =
        scan.ctimes(path).filter_map(|ctime| Timestamp::from_nanosecond(ctime.into()).ok());
    ctimes.filter(|&ctime| start.duration_since(ctime) <= CLOCK_GRAIN).last()
}
