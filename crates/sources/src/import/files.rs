//! Finds the files that may be logs, and opens them as text.

use std::collections::HashSet;
use std::fs::{File, Metadata};
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek};
use std::path::{Path, PathBuf};

use anyhow::Error;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;
use jiff::Timestamp;
use wakeline_decode::logs::Origin;
use walkdir::{DirEntry, WalkDir};

use super::bookmark::Stamp;
use super::{Place, media};

const BUFFER: usize = 256 * 1024;
/// Enough to reach past a long first prompt, to the time that follows it.
const HEAD: u64 = 32 * 1024;
/// The store must not even be opened: closing a file drops all of this process's locks on it.
const NEVER_LOGS: [&str; 5] =
    [".git", "node_modules", "wakeline.db", "wakeline.db-shm", "wakeline.db-wal"];

pub(super) struct LogFile {
    /// As the user knows it.
    pub(super) path: PathBuf,
    /// `None` for a pipe, which can be read only once.
    pub(super) real_path: Option<PathBuf>,
    pub(super) stamp: Stamp,
    /// Whether the user named this very file, and so takes it for a log.
    pub(super) is_named: bool,
    created_at: Timestamp,
}

/// Each file once, and each path that could not be read.
pub(super) fn find(places: &[Place]) -> Vec<Result<LogFile, (PathBuf, Error)>> {
    let (mut found, mut real_paths) = (Vec::new(), HashSet::new());
    for place in places {
        let real_root = place.path.canonicalize().ok();
        let is_wanted = |it: &DirEntry| {
            it.depth() == 0 || !NEVER_LOGS.iter().any(|name| it.file_name() == *name)
        };
        let walk = WalkDir::new(&place.path).follow_links(true).into_iter();
        for entry in walk.filter_entry(is_wanted) {
            match entry.and_then(|entry| LogFile::of(&entry, place, real_root.as_deref())) {
                Ok(file) => {
                    let is_new = |it: &LogFile| {
                        it.real_path.clone().is_none_or(|path| real_paths.insert(path))
                    };
                    found.extend(file.filter(is_new).map(Ok));
                }
                Err(error) => found.extend(complaint(error, place).map(Err)),
            }
        }
    }
    found
}

/// Links that loop or lead nowhere, and agents that are not installed, are no cause for one.
fn complaint(error: walkdir::Error, place: &Place) -> Option<(PathBuf, Error)> {
    let is_named = error.depth() == 0 && place.agent_logs.is_none();
    let path = error.path().unwrap_or(&place.path).to_owned();
    let cause = error.into_io_error().filter(|it| is_named || it.kind() != ErrorKind::NotFound)?;
    Some((path, cause.into()))
}

impl LogFile {
    fn of(
        entry: &DirEntry,
        place: &Place,
        real_root: Option<&Path>,
    ) -> walkdir::Result<Option<Self>> {
        let (path, kind) = (entry.path(), entry.file_type());
        let within = path.strip_prefix(&place.path).unwrap_or(path);
        let is_named = entry.depth() == 0;
        let is_candidate = (kind.is_file() || (is_named && !kind.is_dir()))
            && place.agent_logs.is_none_or(|is_log| is_log(within));
        if !is_candidate {
            return Ok(None);
        }
        let metadata = entry.metadata()?;
        let stamp = stamp(path, &metadata);
        // Copying a file may keep the time when it was modified, but not when it was created.
        let created_at = time(metadata.created()).unwrap_or(Timestamp::MAX).min(stamp.modified_at);
        let real_path =
            real_root.filter(|_| kind.is_file()).map(|root| root.iter().chain(within).collect());
        Ok(Some(Self { path: path.to_owned(), real_path, stamp, is_named, created_at }))
    }

    /// At its start. On macOS, all who open `/dev/stdin` share one position.
    pub(super) fn open(&self) -> io::Result<File> {
        let mut file = File::open(&self.path)?;
        if !self.is_pipe() {
            file.rewind()?;
        }
        Ok(file)
    }

    pub(super) fn is_pipe(&self) -> bool {
        self.real_path.is_none()
    }

    pub(super) fn origin(&self) -> Origin {
        let folder = self.real_path.as_deref().and_then(|path| path.parent()?.file_name());
        let folder = folder.map(|name| name.to_string_lossy().into_owned());
        let stem = self.path.file_prefix().unwrap_or_default().to_string_lossy().into_owned();
        let media_beside = self.real_path.as_deref().and_then(Path::parent).map(media::within);
        Origin { written_at: self.stamp.modified_at, folder, stem, media_beside }
    }

    /// Sorts an original before the forks and sub-agents that copy its history, so that it owns
    /// the calls that they share.
    pub(super) fn age(&self) -> impl Ord + use<> {
        (self.first_time().unwrap_or(self.created_at), self.created_at, self.path.clone())
    }

    fn first_time(&self) -> Option<Timestamp> {
        if self.is_pipe() {
            return None;
        }
        let (file, mut head) = (self.open().ok()?, Vec::new());
        text_of(&file).ok()?.take(HEAD).read_to_end(&mut head).ok()?;
        let head = wakeline_decode::mend_utf8(&head);
        let values = head.split("\"timestamp\"").skip(1);
        values.filter_map(|value| value.split('"').nth(1)?.parse().ok()).min()
    }
}

/// Decompressed, and in UTF-8 if a byte order mark says that it is not.
pub(super) fn text_of(file: &File) -> io::Result<impl BufRead> {
    unpack(file).map(|(text, _)| text)
}

/// As [`text_of`], and whether the file is compressed.
pub(super) fn unpack(file: &File) -> io::Result<(impl BufRead, bool)> {
    let mut raw = BufReader::new(file);
    let (plain, is_compressed): (Box<dyn Read>, bool) = match raw.fill_buf()? {
        [0x1f, 0x8b, ..] => (Box::new(MultiGzDecoder::new(raw)), true),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => (Box::new(zstd::Decoder::with_buffer(raw)?), true),
        _ => (Box::new(raw), false),
    };
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).build(plain);
    Ok((BufReader::with_capacity(BUFFER, text), is_compressed))
}

fn stamp(path: &Path, metadata: &Metadata) -> Stamp {
    // SQLite's latest changes are in a file beside the database.
    let is_database = path.extension().is_some_and(|it| it == "db");
    let log = is_database.then(|| path.with_extension("db-wal").metadata().ok()).flatten();
    let files = || [metadata].into_iter().chain(log.as_ref().filter(|log| log.len() > 0));
    Stamp {
        size: files().map(Metadata::len).sum(),
        modified_at: files()
            .filter_map(|it| time(it.modified()))
            .max()
            .unwrap_or_else(Timestamp::now),
    }
}

fn time(time: io::Result<std::time::SystemTime>) -> Option<Timestamp> {
    time.ok()?.try_into().ok()
}
