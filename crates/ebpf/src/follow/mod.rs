//! Follows agents' process trees, and turns the probes' events into sightings.

mod account;
mod adopt;
mod events;
mod family;
mod hearing;
mod traffic;
mod vitals;

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use self::account::Account;
use self::adopt::Since;
use self::family::Family;
use self::hearing::Hearing;
pub use self::hearing::server_name;
use self::traffic::Traffic;
use crate::census::{Process, Selection};
use crate::kernel::{Events, Kernel, Maps};
use crate::sighting::{AgentId, News, ProcessId, Sighting};

/// How long an event may wait that does not wake the tracer.
const LONGEST_WAIT: Duration = Duration::from_millis(50);
const EVENTS_IN_A_TURN: usize = 1024;

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub ring_bytes: u32,
    /// Of one model call.
    pub call_bytes: usize,
    /// Of all the calls that are open.
    pub held_bytes: usize,
    pub processes: u32,
    pub connections: u32,
}

pub struct Tracer {
    events: Events,
    is_behind: bool,
    follower: Follower,
}

struct Follower {
    selection: Selection,
    is_discovering: bool,
    maps: Maps,
    family: Family,
    traffic: Traffic,
    hearing: Hearing,
    accounts: HashMap<AgentId, Account>,
    next_agent: AgentId,
    sampled_at: Timestamp,
    /// Processes that were gone at the last sample, with no exit seen.
    missing: HashSet<ProcessId>,
    lost_of_strangers: u64,
    sightings: Vec<Sighting>,
    warnings: Vec<String>,
}

impl Tracer {
    /// One that `is_discovering` takes up each agent that starts, or shows itself, from now on.
    pub fn load(selection: Selection, limits: Limits, is_discovering: bool) -> Result<Self> {
        let Kernel { events, maps, uprobes } =
            Kernel::load(selection.users(), &limits, is_discovering)?;
        let follower = Follower {
            selection,
            is_discovering,
            maps,
            family: Family::default(),
            traffic: Traffic::new(limits),
            hearing: Hearing::new(uprobes),
            accounts: HashMap::new(),
            next_agent: AgentId::MIN,
            sampled_at: Timestamp::now(),
            missing: HashSet::new(),
            lost_of_strangers: 0,
            sightings: Vec::new(),
            warnings: Vec::new(),
        };
        Ok(Self { events, is_behind: false, follower })
    }

    pub fn follow(&mut self, root: &Process) -> Result<()> {
        self.follower.adopt(root, Since::Now)
    }

    pub fn follow_present_agents(&mut self) -> Result<()> {
        for found in self.follower.selection.find()? {
            self.follower.adopt_or_warn(&found.process, Since::Now);
        }
        Ok(())
    }

    /// For a process that waits to run `program`, which is looked up in `search_path`.
    pub fn follow_held(
        &mut self,
        pid: u32,
        program: &Path,
        search_path: &OsStr,
    ) -> Result<Vec<Sighting>> {
        self.follower.adopt_held(pid, program, search_path)?;
        Ok(std::mem::take(&mut self.follower.sightings))
    }

    pub fn has_agents(&self) -> bool {
        !self.follower.accounts.is_empty()
    }

    /// Waits a moment for events, and returns what there is to tell.
    pub fn turn(&mut self) -> Vec<Sighting> {
        self.events.wait(if self.is_behind { Duration::ZERO } else { LONGEST_WAIT });
        self.catch_up();
        let (follower, now) = (&mut self.follower, Timestamp::now());
        follower.tell_acts(now);
        if !self.is_behind {
            follower.sample_if_due(now);
        }
        std::mem::take(&mut follower.sightings)
    }

    /// For a sighting that found no room on its way.
    pub fn count_loss(&mut self, agent: AgentId) {
        self.follower.accounts.get_mut(&agent).map(Account::count_unqueued);
    }

    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.follower.warnings)
    }

    /// Returns all that is left to tell. The calls that are still open have a gap.
    pub fn finish(&mut self) -> Vec<Sighting> {
        let now = Timestamp::now();
        while self.catch_up().is_some_and(|latest| latest < now) && self.is_behind {}
        let follower = &mut self.follower;
        follower.traffic.abandon(now);
        follower.tell_traffic();
        follower.tell_acts(Timestamp::MAX);
        Vec::from_iter(follower.accounts.keys().copied())
            .into_iter()
            .for_each(|it| follower.settle(it));
        std::mem::take(&mut follower.sightings)
    }

    /// Returns the time of the last event.
    fn catch_up(&mut self) -> Option<Timestamp> {
        let mut latest = None;
        self.is_behind = (0..EVENTS_IN_A_TURN).all(|_| {
            self.events.next(|event| {
                latest = Some(event.at);
                self.follower.handle(event);
            })
        });
        latest
    }
}

impl Follower {
    fn tell(&mut self, agent: AgentId, news: News) {
        self.sightings.push(Sighting { agent, news });
    }

    fn tell_acts(&mut self, now: Timestamp) {
        self.sightings.extend(std::iter::from_fn(|| self.family.poll(now)));
    }
}
