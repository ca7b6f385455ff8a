//! The thread that empties one destination's queue.

use std::collections::VecDeque;
use std::fs::{File, TryLockError};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use tracing::debug;
use wakeline_store::Store;

use super::{Channel, Client, Destination, Failure};
use crate::Home;
use crate::alert::history::TRIED_FOR;
use crate::alert::{Alert, AlertView, Task};
use crate::shared_store::SharedStore;

const LOCKS: &str = "alerting";
/// Between looks for what other processes have left.
const IDLE: Duration = Duration::from_secs(10);
const BUSY: Duration = Duration::from_millis(200);
const FIRST_BACKOFF: Duration = Duration::from_secs(1);
const LONGEST_BACKOFF: Duration = Duration::from_secs(5 * 60);

pub(in crate::alert) enum Order {
    /// There is something new in the store.
    Look,
    /// Whether it is in the store or not.
    Send(Box<Alert>),
}

pub(in crate::alert) struct Sender {
    destination: Destination,
    client: Client,
    store: SharedStore,
    in_hand: VecDeque<Alert>,
    /// In a row.
    failures: u32,
    /// What the destination asked for with `Retry-After`.
    not_before: Timestamp,
}

enum Round {
    Done,
    /// Another process has the turn.
    Busy,
    Failed,
}

impl Sender {
    pub(in crate::alert) fn new(home: Home, destination: Destination, client: Client) -> Self {
        let (store, in_hand) = (SharedStore::new(home), VecDeque::new());
        Self { destination, client, store, in_hand, failures: 0, not_before: Timestamp::MIN }
    }

    /// Until `orders` hangs up.
    pub(in crate::alert) fn work(mut self, orders: &Receiver<Order>) {
        if let Channel::Webhook(webhook) = &self.destination.channel
            && let Err(error) = webhook.check()
        {
            self.report(Some(&format!("{error:#}")));
        }
        let mut round = self.round();
        loop {
            match orders.recv_timeout(self.pause_after(&round)) {
                Ok(first) => self.take([first].into_iter().chain(orders.try_iter())),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            round = self.round();
        }
        while matches!(round, Round::Busy) && !self.client.is_out_of_time() {
            thread::sleep(BUSY);
            round = self.round();
        }
    }

    fn take(&mut self, orders: impl Iterator<Item = Order>) {
        for order in orders {
            if let Order::Send(alert) = order {
                self.in_hand.push_back(*alert);
            }
        }
    }

    fn pause_after(&self, round: &Round) -> Duration {
        match round {
            // It may be the worker at any moment.
            Round::Done if !self.store.home().duty().is_on() => FIRST_BACKOFF,
            Round::Done => IDLE,
            Round::Busy => BUSY,
            Round::Failed => {
                let doublings = self.failures.saturating_sub(1).min(16);
                let asked = self.not_before.duration_since(Timestamp::now()).try_into();
                let own = FIRST_BACKOFF.saturating_mul(1 << doublings).min(LONGEST_BACKOFF);
                own.max(asked.unwrap_or_default())
            }
        }
    }

    fn round(&mut self) -> Round {
        if Timestamp::now() < self.not_before {
            return Round::Failed;
        }
        while let Some(alert) = self.in_hand.pop_front() {
            let outcome = self.attempt(&alert);
            // It may not be in the store, or the store may be what fails.
            let _ = self.note(&alert, &outcome);
            if outcome.is_err() {
                self.in_hand.push_back(alert);
                return Round::Failed;
            }
        }
        self.empty_queue().unwrap_or_else(|error| {
            debug!(%error, "alerts wait for the store");
            Round::Done
        })
    }

    /// Any number of processes may send to one destination, one at a time.
    fn empty_queue(&mut self) -> Result<Round> {
        if self.next_due()?.is_none() {
            return Ok(Round::Done);
        }
        let name = format!("{:016x}", self.destination.mark.0);
        let turn = File::create(self.store.home().folder(LOCKS)?.join(name))?;
        match turn.try_lock() {
            Err(TryLockError::WouldBlock) => return Ok(Round::Busy),
            locked => locked?,
        }
        while let Some(alert) = self.next_due()? {
            let outcome = self.attempt(&alert);
            // Until that is noted, the alert would be sent again.
            while self.note(&alert, &outcome).is_err() && !self.client.is_out_of_time() {
                thread::sleep(FIRST_BACKOFF);
            }
            if outcome.is_err() {
                return Ok(Round::Failed);
            }
        }
        Ok(Round::Done)
    }

    fn next_due(&self) -> Result<Option<Alert>> {
        let is_taken = self.destination.is_terminal() && !self.client.console.is_free();
        if is_taken || !self.store.home().duty().is_on() || self.client.is_out_of_time() {
            return Ok(None);
        }
        let (mark, now) = (self.destination.mark, Timestamp::now());
        let due = self.store.lock().with(|it| Ok(it.next_due(mark, now - TRIED_FOR, now)?))?;
        due.map(|stored| Ok(AlertView::new(stored, now)?.alert)).transpose()
    }

    fn attempt(&mut self, alert: &Alert) -> Result<(), Failure> {
        let outcome = self.client.send(&self.destination.channel, alert);
        let failure = outcome.as_ref().err();
        self.failures = failure.map_or(0, |_| self.failures + 1);
        if let Some(wait) = failure.and_then(|failure| failure.retry_after) {
            self.not_before = Timestamp::now() + wait;
        }
        self.report(failure.map(|it| it.reason.as_str()));
        outcome
    }

    fn report(&self, trouble: Option<&str>) {
        self.client.console.report(Task::Sending(self.destination.name.clone()), trouble);
    }

    fn note(&self, alert: &Alert, outcome: &Result<(), Failure>) -> Result<()> {
        let mark = self.destination.mark;
        let note = |store: &mut dyn Store| match outcome {
            Ok(()) => store.note_delivery(mark, &alert.id, Timestamp::now()),
            Err(Failure { reason, retry_after }) => {
                store.note_failure(mark, &alert.id, reason, retry_after.map(|_| self.not_before))
            }
        };
        self.store.lock().with(|store| Ok(note(store)?))
    }
}
