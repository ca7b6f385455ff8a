//! What a change to the workspace says of progress.

use jiff::Timestamp;
use wakeline_model::{DigestKey, FileSigns};

use crate::pattern::pattern;

/// Each change is a path, a name for what it holds now, and when it was made.
pub fn files(key: &DigestKey, changes: &[(String, String, Timestamp)]) -> Option<FileSigns> {
    let work = changes.iter().filter(|(path, ..)| !is_by_product(path));
    let at = work.clone().map(|(.., at)| *at).max()?;
    Some(FileSigns { at, state: key.mark(work.flat_map(|(path, content, _)| [path, content])) })
}

/// A command that is stuck writes these as well.
fn is_by_product(path: &str) -> bool {
    pattern!(
        r"\.(?:log|out|err|tmp|pid|pyc|swp|traj\.json|tsbuildinfo)$|-(?:wal|shm|journal)$",
        r"|(?:^|/)(?:logs?|tmp|coverage|test-results|__pycache__|\.\w*cache)/",
        r"|(?:^|/)(?:\.coverage|junit[^/]*\.xml|\.aider[^/]*)$",
    )
    .is_match(path)
}
