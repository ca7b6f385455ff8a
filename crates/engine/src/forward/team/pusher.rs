//! Sends what a server is owed, in the order in which it was stored.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use jiff::Timestamp;
use wakeline_store::{Cursor, Filed, Listing, SessionFilter, SessionKey, Store};

use super::packer::{Line, Packer};
use super::queue::Queue;
use super::{Receipt, Rejection, Server};
use crate::Home;
use crate::forward::Tally;
use crate::forward::answer::{Failure, FailureKind};
use crate::forward::link::Link;
use crate::forward::worker::{Sender, Setback, try_lock};

/// How many observations are read at once.
const STRIDE: i64 = 512;
/// Before compression. Only a single item makes a request larger.
const REQUEST_BYTES: usize = 1 << 20;

pub(in crate::forward) struct Pusher {
    home: Home,
    server: Server,
    link: Link,
    /// `None` after a turn that may not have delivered what it packed.
    packer: Option<Packer>,
    tally: Tally,
}

impl Sender for Pusher {
    fn take_turn(&mut self, deadline: Option<Timestamp>) -> Result<Option<Setback>> {
        let Some(_lock) = try_lock(&self.home, self.server.mark())? else {
            return Ok(Setback::unfinished(Setback::BUSY, deadline));
        };
        let mut store = self.home.open_store()?;
        let mut queue = self.server.queue(store.as_mut(), self.home.project())?;
        if let Some(pause) = Setback::until(queue.not_before) {
            return Ok(Some(Setback { reason: queue.trouble.unwrap_or(pause.reason), ..pause }));
        }
        queue.used_at = Timestamp::now();
        match self.catch_up(store.as_mut(), &mut queue, deadline) {
            Ok(true) => Ok(None),
            Ok(false) => Ok(Setback::unfinished(Setback::NO_TIME, deadline)),
            Err(error) => {
                queue.trouble = Some(format!("{error:#}"));
                queue.not_before = error.downcast_ref().and_then(Failure::not_before);
                store.enter(&queue)?;
                Ok(Some(Setback::after(error.downcast()?, &mut self.link)))
            }
        }
    }

    fn link(&self) -> &Link {
        &self.link
    }

    fn tally(&mut self) -> &mut Tally {
        &mut self.tally
    }
}

impl Pusher {
    pub(in crate::forward) fn new(home: &Home, server: Server) -> Result<Self> {
        let (home, link, tally) = (home.clone(), Link::new()?, Tally::default());
        Ok(Self { home, server, link, packer: None, tally })
    }

    pub(super) fn continuing(self, tally: Tally) -> Self {
        Self { tally, ..self }
    }

    /// Returns `false` if it has to make way for the command's exit.
    fn catch_up(
        &mut self,
        store: &mut dyn Store,
        queue: &mut Queue,
        deadline: Option<Timestamp>,
    ) -> Result<bool> {
        let mut packer = self.packer.take().unwrap_or_else(|| Packer::new(self.server.content));
        let head = store.head()?;
        while queue.cursor < head && !self.link.is_out_of_time(deadline) {
            let end = head.min(Cursor(queue.cursor.0 + STRIDE));
            let (owed, sessions) = owed(&self.home, store, queue, end)?;
            for filed in owed {
                let (place, labels) = (Cursor(filed.seq), &sessions[&filed.session].session.labels);
                packer.add(store, filed, labels)?;
                if packer.bytes() >= REQUEST_BYTES {
                    self.deliver(&packer.take(), place, store, queue)?;
                    if self.link.is_out_of_time(deadline) {
                        return Ok(false);
                    }
                }
            }
            self.deliver(&packer.take(), end, store, queue)?;
        }
        self.packer = Some(packer);
        Ok(queue.cursor >= head)
    }

    /// Moves the queue on to `end`, once the server has answered for every line.
    fn deliver(
        &mut self,
        mut lines: &[Line],
        end: Cursor,
        store: &mut dyn Store,
        queue: &mut Queue,
    ) -> Result<()> {
        let (mut accepted, mut rejections) = (0, Vec::new());
        while !lines.is_empty() {
            let (count, receipt) = self.post_some(lines)?;
            accepted += receipt.accepted;
            rejections.extend(receipt.rejected);
            lines = &lines[count..];
            self.link.failures = 0;
        }
        self.tally.sent += accepted;
        if let Some(Rejection { error, .. }) = rejections.last() {
            self.tally.rejected += rejections.len() as u64;
            self.tally.rejection = Failure::new(FailureKind::Refused, error).reason;
            queue.rejected += rejections.len() as u64;
            queue.rejection = Some(self.tally.rejection.clone());
        }
        (queue.cursor, queue.trouble) = (end, None);
        Ok(store.enter(queue)?)
    }

    /// Returns how many of the first lines the receipt is for. A request that is refused whole is
    /// halved, so that one line holds up no other.
    fn post_some(&self, lines: &[Line]) -> Result<(usize, Receipt), Failure> {
        let mut count = fitting(lines);
        loop {
            match self.server.post(&self.link, &lines[..count]) {
                Ok(receipt) => return Ok((count, receipt)),
                Err(failure) if failure.kind != FailureKind::Refused => return Err(failure),
                Err(_) if count > 1 => count /= 2,
                Err(failure) => {
                    // If it refuses even nothing, the line is not to blame.
                    let nothing = self.server.post(&self.link, &[])?;
                    let rejected = vec![Rejection { line: 1, error: failure.reason }];
                    return Ok((1, Receipt { rejected, ..nothing }));
                }
            }
        }
    }
}

/// How many of the first lines go in one request.
fn fitting(lines: &[Line]) -> usize {
    let mut bytes = 0;
    let fits = |line: &&Line| {
        bytes += line.text.len();
        bytes <= 2 * REQUEST_BYTES
    };
    lines.iter().take_while(fits).count().max(1)
}

/// The queue's observations up to `end`, in order, and their sessions.
fn owed(
    home: &Home,
    store: &dyn Store,
    queue: &Queue,
    end: Cursor,
) -> Result<(Vec<Filed>, HashMap<SessionKey, Listing>)> {
    let filter = SessionFilter { project: queue.project.clone(), ..SessionFilter::default() };
    let mut owed = store.filed_between(queue.cursor.0, end.0)?;
    let sessions = BTreeSet::from_iter(owed.iter().map(|filed| filed.session));
    let mut taken = store.listings_at(&Vec::from_iter(sessions), &filter)?;
    let mut takes = queue.sieve(home);
    taken.retain(|_, listing| takes(&listing.session));
    owed.retain(|it| taken.contains_key(&it.session) && !it.observation.tells_of_pruning());
    owed.sort_by_key(|filed| filed.seq);
    Ok((owed, taken))
}
