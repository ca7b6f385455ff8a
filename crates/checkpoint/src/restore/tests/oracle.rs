//! What is on disk, and what a rollback should make of it. Uses nothing of the crate.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use bstr::{BString, ByteSlice};

use super::site::FILE_BYTES;

/// Everything in a folder, which is itself the empty path.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Survey(BTreeMap<PathBuf, Node>);

#[derive(Debug, Clone, PartialEq, Eq)]
enum Node {
    File(BString, u32),
    Symlink(PathBuf),
    Folder(u32),
    Special,
}

impl Survey {
    pub(super) fn of(root: &Path) -> Self {
        let mut nodes = BTreeMap::new();
        let mut pending = vec![root.to_owned()];
        while let Some(path) = pending.pop() {
            let metadata = path.symlink_metadata().unwrap();
            let mode = metadata.mode() & 0o7777;
            let node = if metadata.is_dir() {
                pending.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
                Node::Folder(mode)
            } else if metadata.is_symlink() {
                Node::Symlink(path.read_link().unwrap())
            } else if metadata.is_file() {
                Node::File(fs::read(&path).unwrap().into(), mode)
            } else {
                Node::Special
            };
            nodes.insert(path.strip_prefix(root).unwrap().to_owned(), node);
        }
        Self(nodes)
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.keys().map(PathBuf::as_path)
    }

    /// `protected` is a name, in any folder.
    pub(super) fn rolled_back_to(&self, wanted: &Self, protected: &str) -> Self {
        let stays = |path: &Path| {
            path.iter().any(|name| name == ".git" || name == protected)
                || path.ancestors().any(|it| self.is_unheld(it) || wanted.is_unheld(it))
        };
        let mut nodes = wanted.0.clone();
        nodes.retain(|path, _| !stays(path));
        for path in self.paths().filter(|path| stays(path)) {
            nodes.insert(path.to_owned(), self.0[path].clone());
            for folder in path.ancestors().skip(1) {
                if !matches!(nodes.get(folder), Some(Node::Folder(_))) {
                    nodes.insert(folder.to_owned(), self.0[folder].clone());
                }
            }
        }
        Self(nodes)
    }

    fn is_unheld(&self, path: &Path) -> bool {
        match self.0.get(path) {
            None => false,
            Some(Node::Special) => true,
            Some(Node::File(bytes, _)) if bytes.len() > FILE_BYTES => true,
            Some(_) => self.is_ignored(path),
        }
    }

    /// The generated rules are bare names, and those of a repository end at the next one.
    fn is_ignored(&self, path: &Path) -> bool {
        let Some(name) = path.file_name() else { return false };
        for folder in path.ancestors().skip(1) {
            if let Some(Node::File(rules, _)) = self.0.get(&folder.join(".gitignore"))
                && rules.lines().any(|rule| rule == name.as_bytes())
            {
                return true;
            }
            if self.0.contains_key(&folder.join(".git")) {
                break;
            }
        }
        false
    }
}

/// For each path, what would tell that it was written to or replaced.
pub(super) fn stamps(paths: impl Iterator<Item = PathBuf>) -> Vec<(PathBuf, u64, i64, i64)> {
    let stamp = |path: PathBuf| {
        let metadata = path.symlink_metadata().unwrap();
        (path, metadata.ino(), metadata.mtime(), metadata.mtime_nsec())
    };
    paths.map(stamp).collect()
}
