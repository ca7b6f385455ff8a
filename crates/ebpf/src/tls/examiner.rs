//! Examines each file once.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::File;
use std::iter;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hashlink::LruCache;

use super::Tls;
use super::files::{self, FileId, Opened};

const REMEMBERED: usize = 4096;
/// Each holds a file open.
const MOST_BINARIES: usize = 32;
/// A script's interpreter may be a script, as deep as the kernel allows.
const MOST_INTERPRETERS: usize = 4;

/// A program or library with TLS in it.
#[derive(Debug)]
pub struct Binary {
    /// The very file that was examined. Attach to this, as the path may lead elsewhere.
    pub file: File,
    /// Its name for the user, with links resolved. A container's file is named as it is there.
    pub path: PathBuf,
    pub id: FileId,
    pub tls: Arc<Tls>,
}

/// Examines files, and remembers the answers for the latest few thousand.
pub struct Examiner {
    known: LruCache<FileId, Arc<Tls>>,
}

impl Default for Examiner {
    fn default() -> Self {
        Self { known: LruCache::new(REMEMBERED) }
    }
}

impl Examiner {
    /// `None` if the file has no TLS, or is not a regular file that can be read.
    pub fn at(&mut self, path: &Path) -> Option<Binary> {
        let id = FileId::of(&path.metadata().ok()?)?;
        if self.known.get(&id).is_some_and(|tls| **tls == Tls::Absent) {
            return None;
        }
        let Opened { file, path, id } = files::open(path)?;
        let tls = self.known.get(&id).cloned().unwrap_or_else(|| Tls::of(&file, &path).into());
        self.known.insert(id, Arc::clone(&tls));
        (*tls != Tls::Absent).then_some(Binary { file, path, id, tls })
    }

    /// Those of a process's program and libraries that have TLS, the program first.
    pub fn mapped_by(&mut self, pid: u32) -> Vec<Binary> {
        self.among(files::mapped_by(pid))
    }

    /// What a program that has yet to start will probably use: itself, its interpreter, or libssl.
    pub(crate) fn likely_for(&mut self, program: &Path, search_path: &OsStr) -> Vec<Binary> {
        let chain = iter::successors(files::resolve(program, search_path), |script| {
            files::resolve(&files::interpreter(script)?, search_path)
        });
        let runs = chain.take(1 + MOST_INTERPRETERS).last();
        let libraries = files::libssl_paths(runs.as_deref());
        self.among(runs.into_iter().chain(libraries))
    }

    fn among(&mut self, paths: impl Iterator<Item = PathBuf>) -> Vec<Binary> {
        let mut seen = HashSet::new();
        let binaries = paths.filter_map(|path| self.at(&path));
        binaries.filter(|binary| seen.insert(binary.id)).take(MOST_BINARIES).collect()
    }
}
