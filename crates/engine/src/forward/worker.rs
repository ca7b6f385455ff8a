//! Has a sender take turns, with pauses that fit how the last one went.

use std::fs::{File, TryLockError};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use wakeline_model::Mark;

use super::Tally;
use super::answer::{Failure, FailureKind};
use super::link::Link;
use crate::Home;

const INTERVAL: Duration = Duration::from_secs(1);
const LOCKS: &str = "forwarding";

pub(super) trait Sender: Send + 'static {
    /// Sends what is due. There is a deadline once the command is about to exit.
    fn take_turn(&mut self, deadline: Option<Timestamp>) -> Result<Option<Setback>>;

    fn link(&self) -> &Link;

    fn tally(&mut self) -> &mut Tally;
}

/// What keeps a turn from being done.
pub(super) struct Setback {
    pub(super) reason: String,
    pub(super) pause: Duration,
    /// Whether waiting is all that it takes.
    pub(super) is_passing: bool,
}

pub(super) fn run(
    mut sender: impl Sender,
    told: &Receiver<Timestamp>,
    mut report: impl FnMut(&Tally),
) -> Tally {
    let mut pause = Duration::ZERO;
    loop {
        match told.recv_timeout(pause) {
            Ok(deadline) => return drain(sender, deadline, |it, _| it.is_passing),
            Err(RecvTimeoutError::Disconnected) => return sender.tally().clone(),
            Err(RecvTimeoutError::Timeout) => {}
        }
        let before = sender.tally().clone();
        let setback = turn(&mut sender, None);
        pause = setback.as_ref().map_or(INTERVAL, |setback| setback.pause);
        let tally = sender.tally();
        // A turn with nothing to send says nothing of the receiver.
        if setback.is_some() || tally.sent > before.sent {
            tally.trouble = setback.map(|setback| setback.reason);
        }
        if (&tally.trouble, &tally.rejection) != (&before.trouble, &before.rejection) {
            report(tally);
        }
    }
}

/// Takes turns until all is sent, the time is up, or a setback is not worth waiting out.
pub(super) fn drain(
    mut sender: impl Sender,
    deadline: Timestamp,
    waits_out: impl Fn(&Setback, &Link) -> bool,
) -> Tally {
    let trouble = loop {
        match turn(&mut sender, Some(deadline)) {
            Some(it) if waits_out(&it, sender.link()) && Timestamp::now() + it.pause < deadline => {
                thread::sleep(it.pause)
            }
            last => break last.map(|setback| setback.reason),
        }
    };
    Tally { trouble, ..sender.tally().clone() }
}

fn turn(sender: &mut impl Sender, deadline: Option<Timestamp>) -> Option<Setback> {
    sender.take_turn(deadline).unwrap_or_else(|error| {
        Some(Setback { reason: format!("{error:#}"), pause: INTERVAL * 5, is_passing: false })
    })
}

/// Any number of processes may forward to one receiver, one at a time. `None` if another does.
pub(super) fn try_lock(home: &Home, receiver: Mark) -> Result<Option<File>> {
    let lock = lock_file(home, receiver)?;
    match lock.try_lock() {
        Err(TryLockError::WouldBlock) => Ok(None),
        locked => Ok(locked.map(|()| Some(lock))?),
    }
}

/// Waits for another process's turn to end.
pub(super) fn lock(home: &Home, receiver: Mark) -> Result<File> {
    let lock = lock_file(home, receiver)?;
    Ok(lock.lock().map(|()| lock)?)
}

fn lock_file(home: &Home, receiver: Mark) -> Result<File> {
    Ok(File::create(home.folder(LOCKS)?.join(format!("{:016x}", receiver.0)))?)
}

impl Setback {
    pub(super) const BUSY: &str = "another process is sending";
    pub(super) const NO_TIME: &str = "there was no time for all of it";

    /// Only an exit has no later turn to leave it to.
    pub(super) fn unfinished(reason: &str, deadline: Option<Timestamp>) -> Option<Self> {
        deadline.map(|_| Self { reason: reason.into(), pause: INTERVAL / 10, is_passing: true })
    }

    /// `None` once that time has come.
    pub(super) fn until(not_before: Option<Timestamp>) -> Option<Self> {
        let pause = not_before?.duration_since(Timestamp::now()).try_into().ok()?;
        Some(Self { reason: "it has asked for a pause".into(), pause, is_passing: true })
    }

    pub(super) fn after(failure: Failure, link: &mut Link) -> Self {
        let (pause, is_passing) = (link.back_off(&failure), failure.kind == FailureKind::Busy);
        Self { reason: failure.reason, pause, is_passing }
    }
}
