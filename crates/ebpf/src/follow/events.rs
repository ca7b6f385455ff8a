//! What each of the probes' events sets off.

use std::net::SocketAddr;

use jiff::Timestamp;
use wakeline_model::{Ending, Exit};

use super::Follower;
use super::hearing::{Clue, server_name};
use super::traffic::Interest;
use crate::census::{Usage, is_wakeline};
use crate::kernel::{Event, Piece, What};
use crate::sighting::{End, Image, News, Unread};

impl Follower {
    pub(super) fn handle(&mut self, Event { at, pid, agent, what }: Event<'_>) {
        if let Some(agent) = agent.filter(|_| self.family.get(pid).is_none()) {
            self.recover(pid, agent, at);
        }
        match what {
            What::Forked(child) => self.family.fork(pid, child, at),
            What::Ran { image, is_large } => self.ran(pid, image, is_large, at),
            What::Exited { exit, usage } => self.exited(pid, exit, Some(usage), at),
            What::Wrote(path) => self.family.write(pid, path.to_string_lossy().into_owned(), at),
            What::Loads(path) => self.listen(pid, Clue::Library(&path)),
            What::Connected { socket, peer } => {
                self.listen(pid, Clue::Connection);
                self.family.connect(pid, socket, peer, at);
            }
            What::Greeted { socket, peer, hello } => self.greeted(pid, socket, peer, hello, at),
            What::Passed(piece) => self.passed(pid, &piece, at),
            What::Closed { stream, by, totals } => self.traffic.close(stream, by, Some(totals), at),
            What::Heard => self.heard(pid),
        }
        self.tell_traffic();
    }

    pub(super) fn listen(&mut self, pid: u32, clue: Clue<'_>) {
        if self.is_audible(pid) {
            self.hearing.listen(pid, clue);
        }
    }

    /// Wakeline's own proxy only repeats an agent's calls.
    fn is_audible(&self, pid: u32) -> bool {
        let member = self.family.get(pid);
        member.is_some_and(|it| !it.is_hidden && !is_wakeline(&it.life.image.command))
    }

    fn ran(&mut self, pid: u32, image: Image, is_large: bool, at: Timestamp) {
        self.traffic.hang_up(pid, at);
        let is_agent = || self.is_free(pid) && self.selection.agent(&image.command).is_some();
        if self.is_discovering && is_agent() && self.adopt_at_start(pid, &image, at) {
            return;
        }
        let unread = self.hearing.exec(pid);
        self.tell_unread(unread);
        let is_excluded = self.selection.excludes(&image.command);
        self.family.exec(pid, image, is_excluded, at);
        if is_large {
            self.listen(pid, Clue::Program);
        }
    }

    /// What an agent has left behind, such as a terminal multiplexer, may start agents of their own.
    fn is_free(&self, pid: u32) -> bool {
        self.family.get(pid).is_none_or(|member| {
            let root = self.accounts.get(&member.agent).map(|account| account.root);
            !member.is_hidden && root.is_none_or(|root| !self.family.has(root))
        })
    }

    fn heard(&mut self, pid: u32) {
        let gap = self.hearing.heard(pid).zip(self.family.get(pid).map(|member| member.agent));
        if let Some(((from, to), agent)) = gap
            && let Some(account) = self.accounts.get_mut(&agent).filter(|it| it.whole_since < to)
        {
            account.whole_since = to;
            self.tell(agent, News::Gap(from, to));
        }
    }

    pub(super) fn exited(&mut self, pid: u32, exit: Exit, usage: Option<Usage>, at: Timestamp) {
        self.traffic.hang_up(pid, at);
        self.tell_traffic();
        let unread = self.hearing.exit(pid);
        self.tell_unread(unread);
        let end = End { at, exit, cpu: usage.map(|usage| usage.cpu) };
        let Some(member) = self.family.exit(pid, end) else { return };
        let (agent, Some(account)) = (member.agent, self.accounts.get_mut(&member.agent)) else {
            return;
        };
        usage.into_iter().for_each(|usage| account.add_ended(usage));
        let root = account.root;
        let is_last = !self.family.has(root) && !self.family.has_any_of(agent);
        if root == member.id || is_last {
            self.tell_acts(Timestamp::MAX);
        }
        if root == member.id {
            self.tell(agent, News::Ended(exit.unless_told_to_stop()));
        }
        if is_last {
            self.settle(agent);
        }
    }

    fn greeted(&mut self, pid: u32, socket: u32, peer: SocketAddr, hello: &[u8], at: Timestamp) {
        let Some(host) = server_name(hello) else { return };
        self.family.greet(pid, socket, &host);
        if !self.selection.is_model_host(&host, peer.port()) {
            return;
        }
        if self.family.get(pid).is_none() && self.is_discovering {
            self.adopt_by_traffic(pid);
        }
        if self.is_audible(pid) {
            self.hearing.expect(pid, host, at);
        }
    }

    fn passed(&mut self, pid: u32, piece: &Piece<'_>, at: Timestamp) {
        let is_stranger = self.family.get(pid).is_none();
        if piece.is_tls {
            self.heard(pid);
        }
        let interest =
            (is_stranger || self.is_audible(pid)).then(|| self.traffic.feed(pid, piece, at));
        let is_wanted = match interest {
            Some(Interest::Lost(seen)) => return self.maps.mute(piece.stream, seen),
            Some(Interest::Certain) if is_stranger => self.adopt_by_traffic(pid),
            other => other.is_some(),
        };
        if !is_wanted {
            self.maps.mute(piece.stream, u64::MAX);
            self.traffic.hang_up(pid, at);
        }
    }

    pub(super) fn tell_traffic(&mut self) {
        for (pid, mut news) in self.traffic.take_news() {
            let Some(agent) = self.family.get(pid).map(|member| member.agent) else { continue };
            // A gap at the very end of a call leaves no jump in the bytes.
            if let (News::Call(call), Some(account)) = (&mut news, self.accounts.get_mut(&agent))
                && call.ending != Ending::Complete
            {
                account.note_losses(self.maps.lost(agent), Timestamp::now());
                if account.has_lost_since(call.started_at) {
                    call.ending = Ending::Gap;
                }
            }
            self.tell(agent, news);
        }
    }

    pub(super) fn tell_unread(&mut self, unread: impl IntoIterator<Item = Unread>) {
        for unread in unread {
            let Some(agent) = self.family.get(unread.pid).map(|it| it.agent) else { continue };
            if self.accounts.get_mut(&agent).is_some_and(|account| account.note_unread(&unread)) {
                self.tell(agent, News::Unread(unread));
            }
        }
    }
}
