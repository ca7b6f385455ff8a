//! Forwards the ledger, beside whatever records: its steps to an OTLP endpoint, or its observations
//! to a [team's server](team). The store is the queue, so nothing is lost while the receiver is
//! down, nor when the process ends.

mod answer;
mod client;
mod destination;
mod link;
mod queue;
mod readiness;
mod round;
mod runtime;
mod sent_keys;
mod spans;
pub mod team;
mod worker;

use std::collections::HashSet;
use std::sync::mpsc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Result, anyhow};
use jiff::{SignedDuration, Timestamp};
use tokio::sync::watch;
use tracing::debug;
use wakeline_model::{Project, SessionId};
use wakeline_store::Store;

pub(crate) use self::answer::wait as retry_after;
pub use self::client::Client;
pub use self::destination::Destination;
pub(crate) use self::destination::Reach;
pub(crate) use self::queue::PREFIX as QUEUES;
use self::queue::Queue;
pub(crate) use self::runtime::OwnRuntime;
pub(crate) use self::sent_keys::SentKeys;
use self::spans::SpanSender;
use self::team::{Pusher, Server};
use self::worker::Sender;
use crate::Home;
use crate::config::Settings;

/// A receiver that was named once and never again must not keep sessions from being pruned.
const ABANDONED_AFTER: SignedDuration = SignedDuration::from_hours(30 * 24);

/// What became of the spans, or of the observations, so far.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Tally {
    pub sent: u64,
    /// Sent again without their long attributes, after the endpoint refused them whole.
    pub shrunk: u64,
    /// The receiver will not take them, so they are not sent again.
    pub rejected: u64,
    /// The last reason for that.
    pub rejection: String,
    /// Why the rest cannot be sent for now.
    pub trouble: Option<String>,
}

/// Sends on a thread of its own. It calls the `report` that it was started with each time that
/// trouble begins or ends, or something is rejected.
pub struct Forwarder {
    deadline: mpsc::Sender<Timestamp>,
    is_closing: watch::Sender<bool>,
    thread: JoinHandle<Tally>,
}

impl Forwarder {
    pub fn to_endpoint(
        home: &Home,
        settings: &Settings,
        destination: Destination,
        report: impl FnMut(&Tally) + Send + 'static,
    ) -> Result<Self> {
        let destination = Destination { project: home.project().clone(), ..destination };
        open_queue(home, |store| Queue::load(store, &destination));
        Ok(Self::start(SpanSender::new(home, settings, destination)?, report))
    }

    pub fn to_team(
        home: &Home,
        server: Server,
        report: impl FnMut(&Tally) + Send + 'static,
    ) -> Result<Self> {
        open_queue(home, |store| server.queue(store, home.project()));
        Ok(Self::start(Pusher::new(home, server)?, report))
    }

    /// Sends what can be sent within `patience`. The rest waits for the next process.
    pub fn finish(self, patience: Duration) -> Result<Tally> {
        let _ = self.deadline.send(Timestamp::now() + patience);
        self.is_closing.send_replace(true);
        self.thread.join().map_err(|_| anyhow!("forwarding failed"))
    }

    fn start(sender: impl Sender, report: impl FnMut(&Tally) + Send + 'static) -> Self {
        let is_closing = sender.link().is_closing.clone();
        let (deadline, told) = mpsc::channel();
        let thread = thread::spawn(move || worker::run(sender, &told, report));
        Self { deadline, is_closing, thread }
    }
}

/// The sessions that a team's server or an OTLP endpoint is still owed.
pub(crate) fn unforwarded(
    home: &Home,
    store: &dyn Store,
    project: &Project,
) -> Result<HashSet<SessionId>> {
    let used_since = Timestamp::now() - ABANDONED_AFTER;
    let mut owed = queue::owed(store, project, used_since)?;
    for queue in team::queues(store, project)?.iter().filter(|it| it.used_at >= used_since) {
        owed.extend(queue.owed(home, store)?.into_iter().map(|session| session.id));
    }
    Ok(owed)
}

/// Before anything is recorded, as a new queue starts from now.
fn open_queue<Q>(home: &Home, open: impl FnOnce(&mut dyn Store) -> Result<Q>) {
    if let Err(error) = home.open_store().and_then(|mut store| open(store.as_mut())) {
        debug!(%error, "the queue starts once the store works");
    }
}
