//! How a process with a filtered environment finds the run above it. MCP clients start their
//! servers with little more than `HOME` and `PATH`, so neither Wakeline's home nor `TMPDIR` is
//! known. Each run therefore puts a link to its folder in a fixed place, named by its process id.

use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};
use std::{fs, io, iter, process};

use rustix::process::geteuid;

use crate::holder::is_held;
use crate::home::create_private_folder;

pub(super) struct Signpost(PathBuf);

impl Signpost {
    pub(super) fn put_up(run: &Path) -> io::Result<Self> {
        create_private_folder(&folder())?;
        let folder = trusted_folder()?;
        let link = folder.join(name(process::id()));
        // Those of runs that were killed.
        let links = fs::read_dir(&folder)?.flatten().map(|entry| entry.path());
        links.filter(|it| *it == link || !it.exists()).for_each(|it| _ = fs::remove_file(it));
        symlink(run, &link)?;
        Ok(Self(link))
    }
}

impl Drop for Signpost {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}

/// The folder of the nearest live run among this process's ancestors.
pub(super) fn nearest_run() -> Option<PathBuf> {
    let folder = trusted_folder().ok()?;
    let ancestors = iter::successors(Some(std::os::unix::process::parent_id()), |pid| parent(*pid));
    ancestors.filter_map(|pid| folder.join(name(pid)).read_link().ok()).find(|run| is_held(run))
}

fn folder() -> PathBuf {
    format!("/tmp/wakeline-{}", geteuid().as_raw()).into()
}

/// Anyone can make a folder of that name, and could then have reports sent to themselves.
fn trusted_folder() -> io::Result<PathBuf> {
    let folder = folder();
    let found = folder.symlink_metadata()?;
    let is_ours = found.is_dir() && found.uid() == geteuid().as_raw() && found.mode() & 0o077 == 0;
    if is_ours { Ok(folder) } else { Err(io::ErrorKind::PermissionDenied.into()) }
}

/// Containers can share `/tmp`, and each numbers its processes from 1.
fn name(pid: u32) -> String {
    let namespace = fs::metadata("/proc/self/ns/pid").map_or(0, |it| it.ino());
    format!("{namespace}.{pid}")
}

#[cfg(target_os = "linux")]
pub(crate) fn parent(pid: u32) -> Option<u32> {
    let status = fs::read(format!("/proc/{pid}/status")).ok()?;
    let status = String::from_utf8_lossy(&status);
    status.lines().find_map(|line| line.strip_prefix("PPid:"))?.trim().parse().ok()
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn parent(pid: u32) -> Option<u32> {
    let ps =
        process::Command::new("/bin/ps").args(["-o", "ppid=", "-p", &pid.to_string()]).output();
    String::from_utf8_lossy(&ps.ok()?.stdout).trim().parse().ok().filter(|parent| *parent > 0)
}
