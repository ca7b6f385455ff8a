//! Where an absolute path leads, also if its end does not exist yet.

use std::fs;
use std::path::{Component, Path, PathBuf};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

pub(super) fn target(path: &Path) -> PathBuf {
    let (mut resolved, mut links_left) = (PathBuf::new(), MOST_LINKS);
    walk(&mut resolved, path, &mut links_left);
    resolved
}

/// As [`target`], but a link at the very end is not followed.
pub(super) fn entry(path: &Path) -> PathBuf {
    match path.parent().zip(path.file_name()) {
        Some((folder, name)) => target(folder).join(name),
        None => target(path),
    }
}

fn walk(resolved: &mut PathBuf, path: &Path, links_left: &mut usize) {
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = resolved.pop(),
            _ => {
                resolved.push(component);
                if let Some(link) = link_at(resolved).filter(|_| *links_left > 0) {
                    *links_left -= 1;
                    resolved.pop();
                    walk(resolved, &link, links_left);
                }
            }
        }
    }
}

/// The links in `/dev` and `/proc` lead elsewhere for the agent than they do for us.
fn link_at(path: &Path) -> Option<PathBuf> {
    let is_per_process = path.starts_with("/dev") || path.starts_with("/proc");
    if is_per_process { None } else { fs::read_link(path).ok() }
}
