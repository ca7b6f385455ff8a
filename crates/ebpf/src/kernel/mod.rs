//! Loads the probes, and speaks to them through their maps.

mod clock;
mod event;
mod layout;
mod multi;
mod sweeper;
mod uprobes;

use std::fs;
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use aya::maps::{HashMap, Map, MapData, MapError, RingBuf};
use aya::programs::{BtfTracePoint, Program, ProgramError};
use aya::{Btf, Ebpf, EbpfLoader, include_bytes_aligned};
use rustix::event::epoll::{self, CreateFlags, EventData, EventFlags};
use rustix::fd::OwnedFd;

use self::clock::Clock;
pub(crate) use self::event::{Event, Piece, StreamId, What};
pub(crate) use self::uprobes::{Attached, Uprobes};
use crate::Limits;
use crate::census::Users;
use crate::sighting::AgentId;

/// The exit is attached first, so that no process is followed whose end could be missed.
const TRACEPOINTS: [(&str, &str); 4] = [
    ("on_exit", "sched_process_exit"),
    ("on_fork", "sched_process_fork"),
    ("on_exec", "sched_process_exec"),
    ("on_syscall", "sys_exit"),
];
/// Calls of TLS functions that have not returned yet.
const OPEN_CALLS: u32 = 4096;
/// How the lines start with which the verifier sums up.
const STATISTICS: [&str; 3] = ["processed ", "stack depth", "verification time"];
/// Stands for the agent of a process that is not followed.
const STRANGERS: u32 = 0;

pub(crate) struct Kernel {
    pub(crate) events: Events,
    pub(crate) maps: Maps,
    pub(crate) uprobes: Uprobes,
}

pub(crate) struct Events {
    ring: RingBuf<MapData>,
    bell: OwnedFd,
    clock: Clock,
}

pub(crate) struct Maps {
    followed: HashMap<MapData, u32, u32>,
    lost: HashMap<MapData, u32, u64>,
    muted: HashMap<MapData, StreamId, u64>,
}

impl Kernel {
    pub(crate) fn load(users: &Users, limits: &Limits, is_discovering: bool) -> Result<Self> {
        let btf = Btf::from_sys_fs().context("cannot read the kernel's BTF")?;
        let namespace = fs::metadata("/proc/self/ns/pid").context("cannot read /proc")?.ino();
        let uids = match users {
            Users::All => &[][..],
            Users::Only(uids) => uids,
        };
        let probes = EbpfLoader::new()
            .btf(Some(&btf))
            .override_global("pid_namespace", &u32::try_from(namespace)?, true)
            .override_global("has_all_users", &u32::from(matches!(users, Users::All)), true)
            .override_global("is_discovering", &u32::from(is_discovering), true)
            .map_max_entries("users", u32::try_from(uids.len().max(1))?)
            .map_max_entries("events", limits.ring_bytes)
            .map_max_entries("followed", limits.processes)
            .map_max_entries("lost", limits.processes + 1)
            .map_max_entries("streams", limits.connections)
            .map_max_entries("muted", limits.connections)
            .map_max_entries("plain_speakers", limits.connections)
            .map_max_entries("calls", OPEN_CALLS)
            .load(object()?)?;
        let mut uprobes = Uprobes::load(probes, &btf)?;
        let probes = uprobes.probes();

        let mut admitted: HashMap<_, u32, u8> = take_map(probes, "users")?;
        uids.iter().try_for_each(|uid| admitted.insert(uid, 1, 0))?;
        let mut maps = Maps {
            followed: take_map(probes, "followed")?,
            lost: take_map(probes, "lost")?,
            muted: take_map(probes, "muted")?,
        };
        maps.lost.insert(STRANGERS, 0, 0)?;
        for (name, tracepoint) in TRACEPOINTS {
            let probe: &mut BtfTracePoint = program(probes, name)?.try_into()?;
            probe.load(tracepoint, &btf).map_err(refusal)?;
            probe.attach()?;
        }
        Ok(Self { events: Events::new(take_map(probes, "events")?)?, maps, uprobes })
    }
}

impl Events {
    fn new(ring: RingBuf<MapData>) -> Result<Self> {
        let bell = epoll::create(CreateFlags::CLOEXEC)?;
        epoll::add(&bell, ring.as_fd(), EventData::new_u64(0), EventFlags::IN | EventFlags::ET)?;
        Ok(Self { ring, bell, clock: Clock::read() })
    }

    /// Returns early for a signal, or when a probe has something that cannot wait.
    pub(crate) fn wait(&mut self, longest: Duration) {
        let mut rung = [std::mem::MaybeUninit::uninit()];
        let _ = epoll::wait(&self.bell, &mut rung, longest.try_into().ok().as_ref());
        self.clock.adjust();
    }

    /// Hands over the next event. False if there is none.
    pub(crate) fn next(&mut self, take: impl FnOnce(Event<'_>)) -> bool {
        let Some(record) = self.ring.next() else { return false };
        Event::read(&record, self.clock).map(take);
        true
    }
}

/// Whether a record of the ring buffer can be read, for fuzzing.
pub fn is_event(record: &[u8]) -> bool {
    Event::read(record, Clock::read()).is_some()
}

impl Maps {
    pub(crate) fn open_account(&mut self, agent: AgentId) -> Result<(), MapError> {
        self.lost.insert(agent.get(), 0, 0)
    }

    pub(crate) fn close_account(&mut self, agent: AgentId) {
        let _ = self.lost.remove(&agent.get());
    }

    /// How many of its events found no room.
    pub(crate) fn lost(&self, agent: AgentId) -> u64 {
        self.lost.get(&agent.get(), 0).unwrap_or_default()
    }

    pub(crate) fn lost_of_strangers(&self) -> u64 {
        self.lost.get(&STRANGERS, 0).unwrap_or_default()
    }

    /// The probes follow its later children by themselves.
    pub(crate) fn follow(&mut self, pid: u32, agent: AgentId) -> Result<(), MapError> {
        self.followed.insert(pid, agent.get(), 0)
    }

    pub(crate) fn unfollow(&mut self, pid: u32) {
        let _ = self.followed.remove(&pid);
    }

    /// No more is copied until a request begins after the first `seen` bytes that were sent.
    pub(crate) fn mute(&mut self, stream: StreamId, seen: u64) {
        let _ = self.muted.insert(stream, seen, 0);
    }
}

fn object() -> Result<&'static [u8]> {
    if cfg!(target_arch = "x86_64") {
        Ok(include_bytes_aligned!("../../probes/x86_64.o"))
    } else if cfg!(target_arch = "aarch64") {
        Ok(include_bytes_aligned!("../../probes/aarch64.o"))
    } else {
        bail!("there are probes only for x86-64 and arm64")
    }
}

fn program<'a>(probes: &'a mut Ebpf, name: &str) -> Result<&'a mut Program> {
    probes.program_mut(name).with_context(|| format!("the probes lack `{name}`"))
}

/// The verifier's log can run to megabytes, and its reason is at the end.
fn refusal(error: ProgramError) -> anyhow::Error {
    let ProgramError::LoadError { io_error, verifier_log } = error else { return error.into() };
    let log = verifier_log.to_string();
    let reason = log
        .lines()
        .rev()
        .find(|line| !line.is_empty() && !STATISTICS.iter().any(|it| line.starts_with(it)));
    anyhow!("the kernel refused one ({io_error}): {}", reason.unwrap_or_default())
}

fn take_map<T: TryFrom<Map, Error = MapError>>(probes: &mut Ebpf, name: &str) -> Result<T> {
    Ok(probes.take_map(name).with_context(|| format!("the probes lack `{name}`"))?.try_into()?)
}
