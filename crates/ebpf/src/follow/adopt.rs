//! Takes up a process that already runs, with its descendants.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::iter;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use jiff::{SignedDuration, Timestamp};

use super::Follower;
use super::account::Account;
use super::family::Member;
use super::hearing::Clue;
use crate::census::{Process, parents, program_name};
use crate::sighting::{Agent, AgentId, Image, Life, News, ProcessId};

/// No agent does anything of note sooner after its start.
const QUICKEST_AGENT: SignedDuration = SignedDuration::from_millis(100);
const FURTHEST_ANCESTOR: usize = 64;

/// How much of an agent the probes get to see.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Since {
    /// It is held, and still a copy of its parent.
    BeforeItsStart,
    ItsStart,
    Now,
}

impl Follower {
    pub(super) fn adopt(&mut self, root: &Process, since: Since) -> Result<()> {
        let now = Timestamp::now();
        let agent = self.next_agent;
        self.next_agent = agent.checked_add(1).unwrap_or(AgentId::MIN);
        self.maps.open_account(agent).context("too many agents")?;
        if let Err(error) = self.follow(root, agent) {
            self.maps.close_account(agent);
            return Err(error);
        }
        let life = Life { is_copy: since == Since::BeforeItsStart, ..life_of(root) };
        self.family.add(Member::new(id_of(root), agent, root.started_at, life), now);
        if since != Since::BeforeItsStart {
            self.listen(root.pid, Clue::Mappings);
        }
        let joined_at = (since == Since::Now).then(Timestamp::now);
        let mut account = Account::new(id_of(root), root.started_at);
        account.whole_since = joined_at.unwrap_or(root.started_at);
        self.accounts.insert(agent, account);
        let found = Agent {
            root: id_of(root),
            ancestors: ancestors(root),
            name: self.selection.agent(&root.command).map(str::to_owned),
            program: program_name(&root.command),
            uid: root.uid,
            folder: text(root.folder.as_ref()),
            place: root.place.clone(),
            started_at: root.started_at,
            joined_at,
        };
        self.tell(agent, News::Found(found.into()));
        self.adopt_descendants(agent, now);
        Ok(())
    }

    pub(super) fn adopt_held(&mut self, pid: u32, program: &Path, path: &OsStr) -> Result<()> {
        let process = Process::read(pid).with_context(|| format!("there is no process {pid}"))?;
        let is_own = self.selection.users().contains(process.uid);
        ensure!(is_own, "process {pid} is another user's");
        self.adopt(&process, Since::BeforeItsStart)?;
        self.hearing.listen(pid, Clue::Intention(program, path));
        Ok(())
    }

    /// For a process that began to run a known agent's `image` at `at`.
    pub(super) fn adopt_at_start(&mut self, pid: u32, image: &Image, at: Timestamp) -> bool {
        let is_late = Timestamp::now().duration_since(at) > QUICKEST_AGENT;
        let Some(process) = Process::read(pid) else {
            let missed = || format!("process {pid} was an agent, and ended before it was followed");
            self.warnings.extend(is_late.then(missed));
            return false;
        };
        // It may have changed its title since.
        let process = Process { command: image.command.clone(), ..process };
        let former = self.family.get(pid).map(|member| member.agent);
        let since = if is_late { Since::Now } else { Since::ItsStart };
        let is_adopted = self.selection.admits(&process) && self.adopt_or_warn(&process, since);
        if let Some(former) = former.filter(|agent| !self.family.has_any_of(*agent)) {
            self.tell_acts(Timestamp::MAX);
            self.settle(former);
        }
        is_adopted
    }

    /// For a process that talks to a model.
    pub(super) fn adopt_by_traffic(&mut self, pid: u32) -> bool {
        let process = Process::read(pid).filter(|it| self.selection.admits(it) && !it.is_browser());
        process.is_some_and(|process| self.adopt_or_warn(&process, Since::Now))
    }

    pub(super) fn adopt_or_warn(&mut self, process: &Process, since: Since) -> bool {
        let Err(error) = self.adopt(process, since) else { return true };
        if is_alive(process) {
            self.warnings.push(format!("cannot follow process {}: {error:#}", process.pid));
        }
        false
    }

    fn follow(&mut self, process: &Process, agent: AgentId) -> Result<()> {
        self.maps.follow(process.pid, agent).context("too many processes")?;
        // Had it ended just before, no probe would tell of that.
        let is_in_time = is_alive(process);
        if !is_in_time {
            self.maps.unfollow(process.pid);
        }
        ensure!(is_in_time, "process {} has ended", process.pid);
        Ok(())
    }

    /// A child can be born while its parent is taken up, so this looks until it finds no more.
    fn adopt_descendants(&mut self, agent: AgentId, now: Timestamp) {
        let mut tried = HashSet::from([std::process::id()]);
        loop {
            let is_new_child = |&(pid, parent): &(u32, u32)| {
                self.family.get(pid).is_none()
                    && self.family.get(parent).is_some_and(|parent| parent.agent == agent)
                    && tried.insert(pid)
            };
            let children: Vec<_> = parents().filter(is_new_child).collect();
            let children = children.into_iter().filter_map(|(pid, _)| Process::read(pid));
            if children.filter(|child| self.adopt_child(child, now)).count() == 0 {
                return;
            }
        }
    }

    fn adopt_child(&mut self, child: &Process, now: Timestamp) -> bool {
        let Some(&Member { id, agent, is_hidden, .. }) = self.family.get(child.parent) else {
            return false;
        };
        let is_followed =
            self.selection.users().contains(child.uid) && self.follow(child, agent).is_ok();
        if is_followed {
            self.add_child(child, agent, id, is_hidden, now);
        }
        is_followed
    }

    /// For a process that the probes follow, and whose fork was lost.
    pub(super) fn recover(&mut self, pid: u32, agent: AgentId, now: Timestamp) {
        let root = self.accounts.get(&agent).map(|account| account.root);
        if let Some((root, process)) = root.zip(Process::read(pid)) {
            let parent = self.family.get(process.parent).filter(|it| it.agent == agent);
            let (parent, is_hidden) = parent.map_or((root, false), |it| (it.id, it.is_hidden));
            self.add_child(&process, agent, parent, is_hidden, now);
        }
    }

    fn add_child(
        &mut self,
        child: &Process,
        agent: AgentId,
        parent: ProcessId,
        is_hidden: bool,
        now: Timestamp,
    ) {
        let life = Life { parent: Some(parent), ..life_of(child) };
        let mut member = Member::new(id_of(child), agent, child.started_at, life);
        member.is_hidden = is_hidden || self.selection.excludes(&child.command);
        self.family.add(member, now);
        self.listen(child.pid, Clue::Mappings);
    }
}

fn is_alive(process: &Process) -> bool {
    Process::read(process.pid).is_some_and(|now| now.start_ticks == process.start_ticks)
}

fn ancestors(process: &Process) -> Vec<ProcessId> {
    let upwards = iter::successors(Process::read(process.parent), |it| Process::read(it.parent));
    upwards.take(FURTHEST_ANCESTOR).map(|ancestor| id_of(&ancestor)).collect()
}

fn id_of(process: &Process) -> ProcessId {
    ProcessId { pid: process.pid, start_ticks: process.start_ticks }
}

fn life_of(process: &Process) -> Life {
    let (program, folder) = (text(process.program.as_ref()), text(process.folder.as_ref()));
    let image = Image { command: process.command.clone(), is_command_cut: false, program, folder };
    Life { image, ..Life::default() }
}

fn text(path: Option<&PathBuf>) -> Option<String> {
    Some(path?.to_string_lossy().into_owned())
}
