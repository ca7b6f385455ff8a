//! One process, as `/proc` has it.

use std::io::Read;
use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use procfs::process::Status;
use procfs::{FromRead, ProcResult};
use rustix::time::{ClockId, clock_gettime};

use super::{Error, Place};

/// How the names of their programs start.
const BROWSERS: &[&str] =
    &["WebKitNetwork", "brave", "chrom", "firefox", "librewolf", "msedge", "opera", "vivaldi"];

pub(super) type Handle = procfs::process::Process;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Process {
    pub pid: u32,
    /// 0 if it is outside this PID namespace.
    pub parent: u32,
    /// The real one.
    pub uid: u32,
    /// Two readings may differ a little, as the clock is adjusted.
    pub started_at: Timestamp,
    /// Since boot. With the id, it tells one process from all others.
    pub start_ticks: u64,
    pub command: Vec<String>,
    pub program: Option<PathBuf>,
    pub folder: Option<PathBuf>,
    pub place: Place,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Usage {
    /// Its own, without its children's.
    pub(crate) cpu: Duration,
    pub(crate) resident_bytes: u64,
}

impl Process {
    /// `None` for one that has ended, and for a thread.
    pub fn read(pid: u32) -> Option<Self> {
        Self::of(&open(pid)?)
    }

    pub fn all() -> Result<Vec<Self>, Error> {
        if !is_proc_ours() {
            return Err(Error::ForeignProc);
        }
        Ok(procfs::process::all_processes()?.filter_map(|it| Self::of(&it.ok()?)).collect())
    }

    /// A browser visits models' hosts too, and is no agent for that.
    pub(crate) fn is_browser(&self) -> bool {
        let name = self.program.as_ref().and_then(|path| path.file_name()?.to_str());
        name.is_some_and(|name| BROWSERS.iter().any(|browser| name.starts_with(browser)))
    }

    fn of(handle: &Handle) -> Option<Self> {
        let stat = handle.stat().ok().filter(|stat| !matches!(stat.state, 'Z' | 'X'))?;
        let status = status(handle).filter(|status| status.tgid == stat.pid)?;
        let command = words(&text(handle, "cmdline")?);
        Some(Self {
            pid: stat.pid.try_into().ok()?,
            parent: stat.ppid.try_into().ok()?,
            uid: status.ruid,
            started_at: after_boot(duration(stat.starttime))?,
            start_ticks: stat.starttime,
            command: if command.is_empty() { vec![stat.comm] } else { command },
            program: link(handle.exe()),
            folder: link(handle.cwd()),
            place: Place::parse(&text(handle, "cgroup").unwrap_or_default()),
        })
    }
}

pub(crate) fn usage(pid: u32) -> Option<Usage> {
    let stat = open(pid)?.stat().ok()?;
    let resident_bytes = stat.rss * procfs::page_size();
    Some(Usage { cpu: duration(stat.utime + stat.stime), resident_bytes })
}

/// The id of each process, and its parent's.
pub(crate) fn parents() -> impl Iterator<Item = (u32, u32)> {
    let handles = procfs::process::all_processes().into_iter().flatten().flatten();
    let stats = handles.filter_map(|handle| handle.stat().ok());
    stats.map(|stat| (stat.pid.cast_unsigned(), stat.ppid.cast_unsigned()))
}

/// In the `/proc` of a namespace above, this process has several ids. In any other, it has none.
pub(crate) fn is_proc_ours() -> bool {
    let own = Handle::myself().ok().as_ref().and_then(status);
    own.is_some_and(|own| own.nspid.is_none_or(|ids| ids.len() == 1))
}

pub(super) fn open(pid: u32) -> Option<Handle> {
    Handle::new(pid.try_into().ok()?).ok()
}

fn status(handle: &Handle) -> Option<Status> {
    Status::from_read(text(handle, "status")?.as_bytes()).ok()
}

/// `procfs` refuses a name or an argument that is not UTF-8.
fn text(handle: &Handle, file: &str) -> Option<String> {
    let mut bytes = Vec::new();
    handle.open_relative(file).ok()?.read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// A process that sets its title pads the rest with zeros.
fn words(command_line: &str) -> Vec<String> {
    command_line.trim_end_matches('\0').split_terminator('\0').map(str::to_owned).collect()
}

fn link(target: ProcResult<PathBuf>) -> Option<PathBuf> {
    let path = target.ok()?;
    let former = path.to_str().and_then(|path| path.strip_suffix(" (deleted)")).map(PathBuf::from);
    Some(former.unwrap_or(path))
}

fn duration(ticks: u64) -> Duration {
    Duration::from_millis(ticks * 1000 / procfs::ticks_per_second())
}

fn after_boot(time: Duration) -> Option<Timestamp> {
    let uptime = Duration::try_from(clock_gettime(ClockId::Boottime)).ok()?;
    Timestamp::now().checked_sub(uptime.saturating_sub(time)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn this_process_reads_as_it_knows_itself() {
        let process = Process::read(std::process::id()).unwrap();
        assert_eq!(process.command, std::env::args().collect::<Vec<_>>());
        assert_eq!(process.uid, rustix::process::getuid().as_raw());
        assert_eq!(process.program, std::env::current_exe().ok());
        assert_eq!(process.folder, std::env::current_dir().ok());
        assert!(process.started_at <= Timestamp::now());
        assert!(usage(process.pid).unwrap().resident_bytes > 0);
    }

    #[test]
    fn a_thread_is_no_process() {
        let own_id = || rustix::thread::gettid().as_raw_pid().unsigned_abs();
        assert_eq!(std::thread::spawn(move || Process::read(own_id())).join().unwrap(), None);
    }

    #[test]
    fn an_empty_argument_is_kept_and_padding_is_not() {
        assert_eq!(words("git\0\0commit\0"), ["git", "", "commit"]);
        assert_eq!(words("claude\0\0\0\0"), ["claude"]);
        assert!(words("").is_empty());
    }
}
