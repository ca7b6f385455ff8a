use std::collections::HashSet;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;
use rustix::fs::{Dir, FileType};
use rustix::io::Errno;

use super::{Child, Folder, Found, Miss, NAMES_PER_TASK, Scan, Stamp, describe, open_folder};
use crate::error::Doing;
use crate::path::{bytes_of, is_allowed, path_of};
use crate::rules::{Rules, Verdict};
use crate::{Entry, Error, Limits, RESTORE_PREFIX, RelPath, Result, Skipped};

/// Lists a tree one level at a time, so that depth costs neither stack nor descriptors.
pub(crate) struct Walk<'a> {
    root: &'a Path,
    limits: Limits,
    /// Held whatever the rules say.
    included: HashSet<Vec<u8>>,
    files: AtomicU64,
    folders: AtomicU64,
    bytes: AtomicU64,
}

/// A folder that is yet to be listed.
struct Visit<'a> {
    path: PathBuf,
    stamp: Stamp,
    outer_rules: Arc<Rules<'a>>,
    verdict: Verdict,
}

/// A folder, and the visits that it calls for, each with the place of its child.
type Listing<'a> = (Folder, Vec<(usize, Visit<'a>)>);

impl<'a> Walk<'a> {
    pub(crate) fn new(root: &'a Path, limits: Limits, included: &[RelPath]) -> Self {
        let ways = included.iter().flat_map(|path| path.ancestors().chain([path.clone()]));
        let included = ways.map(|path| bytes_of(&root.join(path.as_path())).to_vec()).collect();
        Self { root, limits, included, files: 0.into(), folders: 0.into(), bytes: 0.into() }
    }

    pub(crate) fn run(&self, rules: Rules<'a>) -> Result<Scan> {
        let stamp = rustix::fs::lstat(self.root).doing("read", self.root)?.into();
        let (path, outer_rules) = (self.root.to_owned(), Arc::new(rules));
        let root = Visit { path, stamp, outer_rules, verdict: Verdict::HELD };
        let (folder, visits) = self.list(&root)?.doing("read", self.root)?;
        let mut folders = vec![folder];
        let mut level: Vec<_> = visits.into_iter().map(|visit| (0, visit)).collect();
        while !level.is_empty() {
            let listings = level.par_iter().map(|(_, (_, visit))| self.list(visit));
            let listings = listings.collect::<Result<Vec<_>>>()?;
            for ((parent, (child, visit)), listing) in level.split_off(0).into_iter().zip(listings)
            {
                folders[parent].children[child].found = match listing {
                    Ok((folder, visits)) => {
                        let place = folders.len();
                        folders.push(folder);
                        level.extend(visits.into_iter().map(|visit| (place, visit)));
                        Found::Listed(place)
                    }
                    Err(errno) => Miss::from(errno).settle(&visit.path)?.into(),
                };
            }
        }
        Ok(Scan { folders })
    }

    /// The inner error is that the folder cannot be read.
    fn list(&self, visit: &Visit<'a>) -> Result<Result<Listing<'a>, Errno>> {
        match open_folder(&visit.path, visit.stamp.identity).and_then(names) {
            Ok((folder, names)) => self.survey(visit, folder.as_fd(), names).map(Ok),
            Err(errno) => Ok(Err(errno)),
        }
    }

    fn survey(&self, visit: &Visit<'a>, fd: BorrowedFd, mut names: Names) -> Result<Listing<'a>> {
        let has = |name: &str| names.binary_search_by(|it| (**it).cmp(name.as_bytes())).is_ok();
        let rules = Arc::new(visit.outer_rules.enter(&visit.path, visit.verdict, has));
        names.retain(|name| is_allowed(name) && !name.starts_with(RESTORE_PREFIX.as_bytes()));

        let unseen = |name| Child { name, stamp: Stamp::default(), found: Found::Gone };
        let mut children: Vec<_> = names.into_iter().map(unseen).collect();
        let tasks = children.par_chunks_mut(NAMES_PER_TASK).enumerate().map(|(task, children)| {
            let (mut path, mut visits) = (visit.path.clone(), Vec::new());
            for (place, child) in (task * NAMES_PER_TASK..).zip(&mut *children) {
                path.push(path_of(&child.name));
                visits.extend(self.look(fd, &path, &rules, child)?.map(|visit| (place, visit)));
                path.pop();
            }
            self.count(children, visits.len())?;
            Ok(visits)
        });
        let visits = tasks.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        Ok((Folder { path: visit.path.clone(), stamp: visit.stamp, children }, visits))
    }

    /// Fills the child in, or else says that it is a folder to visit.
    fn look(
        &self,
        folder: BorrowedFd,
        path: &Path,
        rules: &Arc<Rules<'a>>,
        child: &mut Child,
    ) -> Result<Option<Visit<'a>>> {
        let stamp = Stamp::at(folder, &child.name);
        child.stamp = stamp.unwrap_or_default();
        let verdict = rules.judge(bytes_of(path), child.stamp.kind() == FileType::Directory);
        let is_held = verdict.is_held || self.included.contains(bytes_of(path));
        let found = stamp.map_err(Miss::from).and_then(|stamp| match stamp.kind() {
            _ if !is_held || rules.fences(stamp.identity) => {
                Ok(Found::Known(Entry::Skipped(Skipped::Ignored)))
            }
            FileType::RegularFile => Ok(Found::Unread),
            _ => describe(folder, &child.name, &stamp).map(Found::Known),
        });
        child.found = found.or_else(|miss| miss.settle(path).map(Found::from))?;
        Ok(matches!(child.found, Found::Known(Entry::Folder { .. })).then(|| Visit {
            path: path.to_owned(),
            stamp: child.stamp,
            outer_rules: Arc::clone(rules),
            verdict,
        }))
    }

    fn count(&self, children: &[Child], folders: usize) -> Result<()> {
        let Limits { file_bytes, files: most_files, tree_bytes, .. } = self.limits;
        let is_file =
            |it: &&Child| matches!(it.found, Found::Unread | Found::Known(Entry::Symlink { .. }));
        let sizes = children.iter().filter(is_file).map(|child| child.stamp.size);
        let add = |sum: &AtomicU64, more| sum.fetch_add(more, Relaxed) + more;
        let files = add(&self.files, sizes.clone().count() as u64);
        if files.max(add(&self.folders, folders as u64)) > most_files {
            return Err(Error::TooManyFiles { folder: self.root.to_owned(), limit: most_files });
        }
        if add(&self.bytes, sizes.filter(|&size| size <= file_bytes).sum()) > tree_bytes {
            return Err(Error::TooManyBytes { folder: self.root.to_owned(), limit: tree_bytes });
        }
        Ok(())
    }
}

type Names = Vec<Box<[u8]>>;

/// In order, and each once, though a folder that changes meanwhile may give one twice.
fn names(folder: OwnedFd) -> Result<(OwnedFd, Names), Errno> {
    let entries = Dir::new(rustix::io::fcntl_dupfd_cloexec(&folder, 0)?)?;
    let names = entries.map(|entry| Ok(entry?.file_name().to_bytes().into()));
    let mut names = names.collect::<Result<Names, Errno>>()?;
    names.par_sort_unstable();
    names.dedup();
    Ok((folder, names))
}
