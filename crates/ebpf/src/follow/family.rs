//! The processes that are followed, and what they do. No I/O.
//!
//! An act waits a moment before it is told. Most processes are over by then, and so are told once.

use std::collections::HashMap;
use std::net::SocketAddr;

use hashlink::LinkedHashMap;
use jiff::{SignedDuration, Timestamp};

use crate::sighting::{Act, AgentId, Doing, End, Image, Life, News, ProcessId, Sighting};

/// Acts are told together, at the second beat after them.
const BEAT_MS: i64 = 250;
const MOST_WAITING: usize = 1024;
/// A process gets a step for this many files and connections in a window. The rest are counted.
const LISTED_IN_WINDOW: u32 = 200;
const WINDOW: SignedDuration = SignedDuration::from_secs(10);

#[derive(Default)]
pub(super) struct Family {
    members: HashMap<u32, Member>,
    /// In the order of their first change, so a parent comes before its children.
    waiting: LinkedHashMap<Topic, Waiting>,
}

pub(super) struct Member {
    pub(super) id: ProcessId,
    pub(super) agent: AgentId,
    /// Nothing is told of it or of its children.
    pub(super) is_hidden: bool,
    pub(super) life: Life,
    started_at: Timestamp,
    /// When it began, and how much has been listed in it.
    window: (Timestamp, u32),
}

/// A later act on the same topic replaces one that still waits.
#[derive(PartialEq, Eq, Hash)]
enum Topic {
    Life(ProcessId),
    File(ProcessId, String),
    Socket(ProcessId, u32, Timestamp),
}

struct Waiting {
    since: Timestamp,
    agent: AgentId,
    act: Act,
}

impl Member {
    pub(super) fn new(id: ProcessId, agent: AgentId, started_at: Timestamp, life: Life) -> Self {
        Self { id, agent, is_hidden: false, life, started_at, window: (started_at, 0) }
    }

    fn act(&self) -> Act {
        let doing = Doing::Living(Box::new(self.life.clone()));
        Act { process: self.id, at: self.started_at, doing }
    }

    fn may_list(&mut self, at: Timestamp) -> bool {
        if at.duration_since(self.window.0) > WINDOW {
            self.window = (at, 0);
        }
        self.window.1 = self.window.1.saturating_add(1);
        self.window.1 <= LISTED_IN_WINDOW
    }
}

impl Family {
    pub(super) fn get(&self, pid: u32) -> Option<&Member> {
        self.members.get(&pid)
    }

    pub(super) fn has(&self, id: ProcessId) -> bool {
        self.get(id.pid).is_some_and(|member| member.id == id)
    }

    pub(super) fn has_any_of(&self, agent: AgentId) -> bool {
        self.members().any(|member| member.agent == agent)
    }

    pub(super) fn members(&self) -> impl Iterator<Item = &Member> {
        self.members.values()
    }

    pub(super) fn add(&mut self, member: Member, now: Timestamp) {
        let pid = member.id.pid;
        // It may have been another agent's.
        self.waiting.remove(&Topic::Life(member.id));
        self.members.insert(pid, member);
        self.note_life(pid, now);
    }

    pub(super) fn fork(&mut self, parent: u32, id: ProcessId, at: Timestamp) {
        let Some(parent) = self.get(parent).filter(|_| !self.has(id)) else { return };
        let image = parent.life.image.clone();
        let life = Life { parent: Some(parent.id), image, is_copy: true, ..Life::default() };
        let child = Member::new(id, parent.agent, at, life);
        self.add(Member { is_hidden: parent.is_hidden, ..child }, at);
    }

    pub(super) fn exec(&mut self, pid: u32, image: Image, is_excluded: bool, at: Timestamp) {
        let Some(member) = self.members.get_mut(&pid) else { return };
        let before = std::mem::replace(&mut member.life.image, image);
        let was_copy = std::mem::take(&mut member.life.is_copy);
        if !was_copy && before.command != member.life.image.command {
            member.life.first_command.get_or_insert(before.command);
        }
        if is_excluded {
            member.is_hidden = true;
            self.waiting.remove(&Topic::Life(member.id));
        }
        self.note_life(pid, at);
    }

    pub(super) fn exit(&mut self, pid: u32, end: End) -> Option<Member> {
        self.members.get_mut(&pid)?.life.end = Some(end);
        self.note_life(pid, end.at);
        self.members.remove(&pid)
    }

    pub(super) fn write(&mut self, pid: u32, path: String, at: Timestamp) {
        self.list(pid, |id| Topic::File(id, path.clone()), Doing::Writing(path.clone()), at);
    }

    pub(super) fn connect(&mut self, pid: u32, socket: u32, peer: SocketAddr, at: Timestamp) {
        self.list(
            pid,
            |id| Topic::Socket(id, socket, at),
            Doing::Connecting { peer, host: None },
            at,
        );
    }

    /// Names the host of the socket's last connection, if that is not told yet.
    pub(super) fn greet(&mut self, pid: u32, socket: u32, name: &str) {
        let mut latest_first = self.waiting.iter_mut().rev();
        let found = latest_first.find(
            |(topic, _)| matches!(topic, Topic::Socket(id, fd, _) if (id.pid, *fd) == (pid, socket)),
        );
        if let Some(Doing::Connecting { host, .. }) = found.map(|(_, it)| &mut it.act.doing) {
            *host = Some(name.to_owned());
        }
    }

    /// The next act that has waited long enough. At `Timestamp::MAX`, all have.
    pub(super) fn poll(&mut self, now: Timestamp) -> Option<Sighting> {
        let (_, first) = self.waiting.front()?;
        let beat = |at: Timestamp| at.as_millisecond() / BEAT_MS;
        if beat(now) < beat(first.since) + 2 && self.waiting.len() <= MOST_WAITING {
            return None;
        }
        let (_, Waiting { agent, act, .. }) = self.waiting.pop_front()?;
        Some(Sighting { agent, news: News::Act(act) })
    }

    fn list(&mut self, pid: u32, topic: impl Fn(ProcessId) -> Topic, doing: Doing, at: Timestamp) {
        let Some(member) = self.members.get_mut(&pid).filter(|it| !it.is_hidden) else { return };
        let topic = topic(member.id);
        if self.waiting.contains_key(&topic) {
            return;
        }
        if member.may_list(at) {
            let act = Act { process: member.id, at, doing };
            self.waiting.insert(topic, Waiting { since: at, agent: member.agent, act });
        } else {
            member.life.unlisted += 1;
            self.note_life(pid, at);
        }
    }

    fn note_life(&mut self, pid: u32, at: Timestamp) {
        let Some(member) = self.members.get(&pid).filter(|it| !it.is_hidden) else { return };
        let (topic, act) = (Topic::Life(member.id), member.act());
        match self.waiting.get_mut(&topic) {
            Some(waiting) => waiting.act = act,
            None => {
                drop(self.waiting.insert(topic, Waiting { since: at, agent: member.agent, act }))
            }
        }
    }
}

#[cfg(test)]
mod tests;
