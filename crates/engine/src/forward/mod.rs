//! Forwards the ledger to an OTLP endpoint, beside whatever records. The store is the queue, so
//! nothing is lost while the endpoint is down, nor when the process ends.

mod answer;
mod client;
mod destination;
mod queue;
mod readiness;
mod round;

use std::fs::{File, TryLockError};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Result, anyhow};
use jiff::Timestamp;
use tokio::sync::watch;
use tracing::debug;

pub(crate) use self::answer::wait as retry_after;
use self::answer::{Failure, FailureKind};
pub use self::client::Client;
pub use self::destination::Destination;
pub(crate) use self::destination::Reach;
use self::queue::Queue;
use self::round::Round;
use crate::Home;
use crate::config::Settings;
use crate::read::{Reader, SpanBatch};

const INTERVAL: Duration = Duration::from_secs(1);
const LOCKS: &str = "forwarding";

/// What became of the spans so far.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Tally {
    pub sent: u64,
    /// Sent again without their long attributes, after the endpoint refused them whole.
    pub shrunk: u64,
    /// The endpoint will not take them, so they are not sent again.
    pub rejected: u64,
    /// The last reason for that.
    pub rejection: String,
    /// Why the rest cannot be sent for now.
    pub trouble: Option<String>,
}

pub struct Forwarder {
    deadline: Sender<Timestamp>,
    is_closing: watch::Sender<bool>,
    thread: JoinHandle<Tally>,
}

struct Worker {
    home: Home,
    settings: Settings,
    client: Client,
}

/// What keeps a round from being done.
struct Setback {
    reason: String,
    pause: Duration,
    /// Whether waiting is all that it takes.
    is_passing: bool,
}

impl Forwarder {
    /// `report` is told each time that trouble begins or ends, or spans are rejected.
    pub fn start(
        home: &Home,
        settings: &Settings,
        destination: Destination,
        report: impl FnMut(&Tally) + Send + 'static,
    ) -> Result<Self> {
        // Before anything is recorded, as a new queue starts from now.
        if let Err(error) =
            home.open_store().and_then(|mut it| Queue::load(it.as_mut(), &destination))
        {
            debug!(%error, "the queue starts once the store works");
        }
        let client = Client::new(destination)?;
        let is_closing = client.is_closing.clone();
        let worker = Worker { home: home.clone(), settings: settings.clone(), client };
        let (deadline, told) = mpsc::channel();
        Ok(Self { deadline, is_closing, thread: thread::spawn(move || worker.run(&told, report)) })
    }

    /// Sends what can be sent within `patience`. The rest waits for the next process.
    pub fn finish(self, patience: Duration) -> Result<Tally> {
        let _ = self.deadline.send(Timestamp::now() + patience);
        self.is_closing.send_replace(true);
        self.thread.join().map_err(|_| anyhow!("forwarding failed"))
    }
}

impl Worker {
    fn run(mut self, told: &Receiver<Timestamp>, mut report: impl FnMut(&Tally)) -> Tally {
        let mut pause = Duration::ZERO;
        loop {
            match told.recv_timeout(pause) {
                Ok(deadline) => return self.close(deadline),
                Err(RecvTimeoutError::Disconnected) => return self.client.tally.clone(),
                Err(RecvTimeoutError::Timeout) => {}
            }
            let before = self.client.tally.clone();
            let setback = self.round(None).err();
            pause = setback.as_ref().map_or(INTERVAL, |setback| setback.pause);
            let tally = &mut self.client.tally;
            // A round with nothing to send says nothing of the endpoint.
            if setback.is_some() || tally.sent > before.sent {
                tally.trouble = setback.map(|setback| setback.reason);
            }
            if (&tally.trouble, &tally.rejection) != (&before.trouble, &before.rejection) {
                report(tally);
            }
        }
    }

    fn close(mut self, deadline: Timestamp) -> Tally {
        self.client.tally.trouble = loop {
            match self.round(Some(deadline)) {
                Ok(()) => break None,
                Err(it) if it.is_passing && Timestamp::now() + it.pause < deadline => {
                    thread::sleep(it.pause)
                }
                Err(setback) => break Some(setback.reason),
            }
        };
        self.client.tally.clone()
    }

    fn round(&mut self, deadline: Option<Timestamp>) -> Result<(), Setback> {
        let outcome = self.take_turn(deadline).unwrap_or_else(|error| {
            Some(Setback { reason: format!("{error:#}"), pause: INTERVAL * 5, is_passing: false })
        });
        outcome.map_or(Ok(()), Err)
    }

    /// Any number of processes may forward to one destination, one at a time.
    fn take_turn(&mut self, deadline: Option<Timestamp>) -> Result<Option<Setback>> {
        let passing =
            |reason: &str, pause| Setback { reason: reason.into(), pause, is_passing: true };
        // Only an exit has no later round to leave it to.
        let unfinished = |reason| deadline.map(|_| passing(reason, INTERVAL / 10));
        let destination = self.client.destination.clone();
        let lock =
            File::create(self.home.folder(LOCKS)?.join(format!("{:016x}", destination.mark().0)))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => return Ok(unfinished("another process is sending")),
            locked => locked?,
        }
        let mut reader = Reader::as_stored(&self.home, &self.settings)?;
        let (saved, now) = (Queue::load(reader.store.as_mut(), &destination)?, Timestamp::now());
        if let Some(Ok(wait)) = saved.not_before.map(|it| it.duration_since(now).try_into()) {
            return Ok(Some(passing("it has asked for a pause", wait)));
        }
        let mut queue = saved.clone();
        queue.catch_up(reader.store.as_ref(), &destination.reach, now)?;
        let (client, batch, batched) = (&mut self.client, SpanBatch::default(), Vec::new());
        let outcome =
            Round { reader: &mut reader, client, queue: &mut queue, deadline, batch, batched }
                .run();
        let setback = match outcome.map_err(|error| error.downcast::<Failure>()) {
            Ok(true) => None,
            Ok(false) => unfinished("there was no time for all of it"),
            Err(Err(error)) => return Err(error),
            Err(Ok(failure)) => {
                queue.not_before = failure.retry_after.map(|wait| Timestamp::now() + wait);
                let pause = self.client.back_off(&failure);
                Some(Setback {
                    pause,
                    is_passing: failure.kind == FailureKind::Busy,
                    reason: failure.reason,
                })
            }
        };
        if queue != saved {
            queue.save(reader.store.as_mut(), &destination)?;
        }
        Ok(setback)
    }
}
