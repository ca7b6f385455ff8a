//! How other processes find a live `run` or `proxy`, and tidy up after one that is gone.
//!
//! Each has a folder, named by its id, with a file that it keeps locked and a socket. Whoever
//! connects is told its [`Health`], once all that it holds is stored. A free lock means that the
//! process is gone.

use std::fs::{self, DirEntry, File};
use std::io::{self, BufReader, BufWriter, Write};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use jiff::{SignedDuration, Timestamp};
use tokio::io::AsyncWriteExt;
use tracing::debug;
use wakeline_model::{
    Event, Exit, NameOrigin, Observation, Project, SessionId, SessionName, SessionStatus, Source,
};
use wakeline_store::{Batch, Store};

use crate::home::create_private_folder;
use crate::pipeline::Handle;
use crate::record::end_key;
use crate::{Health, Home, socket};

const RUNS: &str = "runs";
pub(crate) const LOCK: &str = "lock";
const SOCKET: &str = "socket";
/// Holds the name of the project that the process records in.
const PROJECT: &str = "project";
/// What the store would not take before the process ended.
const UNSTORED: &str = "unstored.json";
const FLUSH_ROUND: Duration = Duration::from_millis(500);
const FLUSH_ROUNDS: usize = 20;
/// For any sign of life: the process may be suspended.
const ANSWER_PATIENCE: Duration = Duration::from_millis(1_500);
const LONGEST_UNNAMED: Duration = Duration::from_mins(1);

pub(crate) struct Holder {
    folder: PathBuf,
    _lock: File,
}

impl Holder {
    pub(crate) fn acquire(home: &Home, id: &SessionId, pipeline: Handle) -> io::Result<Self> {
        // The folder gets its name once it is locked, or it could be taken for a dead one.
        let runs = home.folder(RUNS)?;
        let (unnamed, folder) = (runs.join(format!(".{id}")), runs.join(id.as_str()));
        let lock = furnish(&unnamed, home.project())
            .and_then(|lock| fs::rename(&unnamed, &folder).map(|()| lock))
            .inspect_err(|_| _ = fs::remove_dir_all(&unnamed))?;
        match socket::listen(&folder, SOCKET) {
            Ok(listener) => {
                socket::serve(listener, move |asker| flush_for(asker, pipeline.clone()))
            }
            Err(error) => debug!(%error, "no socket; readers may lag by a moment"),
        }
        Ok(Self { folder, _lock: lock })
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    /// Leaves `unstored` for the next command to store.
    pub(crate) fn release(self, unstored: &Batch) -> io::Result<()> {
        if unstored.observations.is_empty() {
            return fs::remove_dir_all(&self.folder);
        }
        let mut file = BufWriter::new(tempfile::NamedTempFile::new_in(&self.folder)?);
        serde_json::to_writer(&mut file, unstored)?;
        file.flush()?;
        file.into_inner()?.persist(self.folder.join(UNSTORED))?;
        Ok(())
    }
}

/// Makes the folder, and returns its lock.
fn furnish(folder: &Path, project: &Project) -> io::Result<File> {
    create_private_folder(folder)?;
    let mut lock = File::create(folder.join(LOCK))?;
    lock.lock()?;
    lock.write_all(process_name(std::process::id()).as_bytes())?;
    fs::write(folder.join(PROJECT), project.as_str())?;
    Ok(lock)
}

/// A recorder that is only behind is worth waiting for, and says so with white space.
async fn flush_for(mut asker: tokio::net::UnixStream, pipeline: Handle) -> io::Result<()> {
    let stored = pipeline.flush();
    tokio::pin!(stored);
    for _ in 0..FLUSH_ROUNDS {
        let is_stored = tokio::time::timeout(FLUSH_ROUND, &mut stored).await.is_ok();
        if is_stored || pipeline.health().store_error.is_some() {
            break;
        }
        asker.write_all(b" ").await?;
    }
    asker.write_all(&serde_json::to_vec(&pipeline.health())?).await
}

/// Whether the process that took the lock in `folder` still has it.
pub(crate) fn is_held(folder: &Path) -> bool {
    File::open(folder.join(LOCK)).is_ok_and(|lock| lock.try_lock_shared().is_err())
}

pub(crate) fn is_live(home: &Home, id: &SessionId) -> bool {
    is_held(&home.path().join(RUNS).join(id.as_str()))
}

/// The id of the `run` or `proxy` that this process is.
#[cfg(target_os = "linux")]
pub(crate) fn held_by(home: &Home, pid: u32) -> Option<SessionId> {
    let name = process_name(pid);
    let is_its = |folder: &Path| fs::read_to_string(folder.join(LOCK)).is_ok_and(|it| it == name);
    folders(home).find(|(_, folder)| is_its(folder) && is_held(folder)).map(|(id, _)| id)
}

/// An id means something only in its PID namespace.
fn process_name(pid: u32) -> String {
    format!("{pid} {}", fs::read_link("/proc/self/ns/pid").unwrap_or_default().display())
}

pub(crate) fn live_folders(home: &Home) -> impl Iterator<Item = PathBuf> {
    folders(home).map(|(_, folder)| folder).filter(|folder| is_held(folder))
}

/// Has the project's live processes store what they hold, and returns how those that answer are
/// doing.
pub(crate) fn flush_live(home: &Home) -> Vec<(SessionId, Health)> {
    flush(folders(home).filter(|(_, folder)| project_of(folder) == *home.project()))
}

pub(crate) fn flush_all_projects(home: &Home) {
    flush(folders(home));
}

fn flush(folders: impl Iterator<Item = (SessionId, PathBuf)>) -> Vec<(SessionId, Health)> {
    let connect = |(id, folder): (_, PathBuf)| Some((id, socket::connect(&folder, SOCKET).ok()?));
    let asked: Vec<_> = folders.filter_map(connect).collect();
    let answer = |(id, stream): (_, UnixStream)| {
        // macOS refuses this once the other end has answered and hung up.
        let _ = stream.set_read_timeout(Some(ANSWER_PATIENCE));
        Some((id, serde_json::from_reader(BufReader::new(stream)).ok()?))
    };
    asked.into_iter().filter_map(answer).collect()
}

/// Stores what dead processes left, and ends the runs that they could not. Returns what failed.
pub(crate) fn sweep(home: &Home, store: &mut dyn Store) -> Vec<anyhow::Error> {
    entries(home).filter(is_abandoned).for_each(|entry| _ = fs::remove_dir_all(entry.path()));
    let failure = |(id, folder): (SessionId, PathBuf)| {
        tidy(id, &folder, store).with_context(|| folder.display().to_string()).err()
    };
    folders(home).filter_map(failure).collect()
}

/// By a process that was killed before it could name it.
fn is_abandoned(entry: &DirEntry) -> bool {
    let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
    entry.file_name().as_encoded_bytes().starts_with(b".") && age() > Some(LONGEST_UNNAMED)
}

fn tidy(id: SessionId, folder: &Path, store: &mut dyn Store) -> Result<()> {
    let Some(_lock) = File::open(folder.join(LOCK)).ok().filter(|it| it.try_lock().is_ok()) else {
        return Ok(());
    };
    match fs::read(folder.join(UNSTORED)) {
        Ok(unstored) => drop(store.append(&serde_json::from_slice(&unstored)?)?),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        Err(error) => return Err(error.into()),
    }
    end_run(project_of(folder), id, store)?;
    Ok(fs::remove_dir_all(folder)?)
}

fn end_run(project: Project, id: SessionId, store: &mut dyn Store) -> Result<()> {
    let mut found = store.find_sessions(&project, id.as_str())?.into_iter();
    let Some(session) = found.find(|it| it.verdict == Some(SessionStatus::Running)) else {
        return Ok(());
    };
    let at =
        session.last_seen_at.checked_add(SignedDuration::from_nanos(1)).unwrap_or(Timestamp::MAX);
    let mut end =
        Observation::new(Source::Run, end_key(id.as_str()), at, Event::RunEnded(Exit::Unseen));
    end.names.push(SessionName { origin: NameOrigin::Run, id });
    store.append(&Batch::of(Observation { project, ..end }))?;
    Ok(())
}

pub(crate) fn project_of(folder: &Path) -> Project {
    fs::read_to_string(folder.join(PROJECT)).map(Project::from).unwrap_or_default()
}

pub(crate) fn folders(home: &Home) -> impl Iterator<Item = (SessionId, PathBuf)> {
    entries(home).filter_map(|entry| {
        let id = entry.file_name().into_string().ok().filter(|name| !name.starts_with('.'))?;
        Some((id.into(), entry.path()))
    })
}

fn entries(home: &Home) -> impl Iterator<Item = DirEntry> {
    fs::read_dir(home.path().join(RUNS)).into_iter().flatten().flatten()
}
