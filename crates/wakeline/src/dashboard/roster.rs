//! The servers of a home that are running.
//!
//! Each keeps a file in `servers/` locked for as long as it holds its address, so a link from a
//! locked file cannot lead to some other program. Deleting the file asks a background server to
//! stop.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use tempfile::TempPath;
use wakeline_engine::Home;

use super::Link;

const SERVERS: &str = "servers";
const LOCK: &str = "lock";
const LOOK_EVERY: Duration = Duration::from_millis(100);
/// How many times to look for the end of a server that was asked to stop.
const LOOKS: usize = 150;
const NO_STOP: &str = "the background server has not stopped yet; see server.log in the data \
    folder, or end the process that `pgrep -f 'serve --in-background'` finds";

/// While one process has it, no other starts or stops a server.
pub(crate) struct Roster {
    folder: PathBuf,
    _lock: File,
}

/// A server's own hold on its file.
pub(crate) struct Enlistment {
    path: TempPath,
    lock: File,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    link: String,
    is_in_background: bool,
    /// A container can share the home, and yet mean another port by the same address.
    network: Option<PathBuf>,
}

struct Running {
    entry: Entry,
    path: PathBuf,
    file: File,
}

impl Roster {
    pub(crate) fn lock(home: &Home) -> Result<Self> {
        let lock = || {
            let folder = home.folder(SERVERS)?;
            let lock = File::create(folder.join(LOCK))?;
            lock.lock().map(|()| Self { folder, _lock: lock })
        };
        lock().with_context(|| format!("cannot use {}", home.path().display()))
    }

    /// To a server that can be reached from here.
    pub(crate) fn link(&self) -> Result<Option<Link>> {
        let mut entries = self.running()?.into_iter().map(|server| server.entry);
        let reachable = entries.find(|entry| entry.network == own_network());
        Ok(reachable.map(|entry| Link::parse(&entry.link)).transpose()?)
    }

    /// Returns once their addresses are free, and tells whether there was any.
    pub(crate) fn stop_those_in_background(&self) -> Result<bool> {
        let mut servers = self.running()?;
        servers.retain(|server| server.entry.is_in_background);
        for server in &servers {
            fs::remove_file(&server.path)?;
            let mut looks = (0..LOOKS).inspect(|_| std::thread::sleep(LOOK_EVERY));
            looks.find(|_| server.has_ended()).context(NO_STOP)?;
        }
        Ok(!servers.is_empty())
    }

    /// Removes the files of servers that were killed.
    fn running(&self) -> io::Result<Vec<Running>> {
        let paths = fs::read_dir(&self.folder)?.flatten().map(|it| it.path());
        let (ended, running): (Vec<_>, _) =
            paths.filter_map(Running::read).partition(Running::has_ended);
        for server in ended {
            let _ = fs::remove_file(server.path);
        }
        Ok(running)
    }
}

impl Running {
    fn read(path: PathBuf) -> Option<Self> {
        let file = File::open(&path).ok()?;
        let entry = serde_json::from_reader(io::BufReader::new(&file)).ok()?;
        Some(Self { entry, path, file })
    }

    fn has_ended(&self) -> bool {
        self.file.try_lock_shared().is_ok()
    }
}

impl Enlistment {
    pub(crate) fn new(home: &Home, link: &Link, is_in_background: bool) -> Result<Self> {
        let entry = Entry { link: link.to_string(), is_in_background, network: own_network() };
        let file = tempfile::Builder::new().prefix("").tempfile_in(home.folder(SERVERS)?)?;
        let (mut lock, path) = file.into_parts();
        // In this order, or it could be taken for the file of a dead one.
        lock.lock()?;
        lock.write_all(&serde_json::to_vec(&entry)?)?;
        Ok(Self { path, lock })
    }

    /// Ends when the file is gone, alone or with the whole home.
    pub(crate) async fn dismissal(&self) {
        while self.path.exists() {
            tokio::time::sleep(LOOK_EVERY).await;
        }
    }

    /// Takes the server off the roster. Whoever waits for its end waits until the result is dropped.
    pub(crate) fn withdraw(self) -> File {
        self.lock
    }
}

/// Whether one can be reached from here. Unlike a [`Roster`], it writes nothing.
pub(crate) fn has_server(home: &Home) -> bool {
    let files = fs::read_dir(home.path().join(SERVERS)).into_iter().flatten().flatten();
    let mut servers = files.filter_map(|file| Running::read(file.path()));
    servers.any(|server| server.entry.network == own_network() && !server.has_ended())
}

fn own_network() -> Option<PathBuf> {
    fs::read_link("/proc/self/ns/net").ok()
}
