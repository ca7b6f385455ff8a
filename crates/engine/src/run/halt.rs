//! Ends an agent whose session has been stopped, if it does not end by itself, and its descendants.

use std::convert::Infallible;
use std::time::Duration;

use rustix::process::{Pid, Signal};
use tokio::time::{sleep, timeout};

use super::family::Family;
use crate::heal::{Refusals, Subject};

/// To make its next call, read the refusal, and exit.
const TIME_TO_NOTICE: Duration = Duration::from_secs(5);
const TIME_TO_EXIT: Duration = Duration::from_secs(5);
const GLANCE: Duration = Duration::from_millis(50);

pub(super) struct Halt {
    agent: Pid,
    /// From the stop on, as the children of an agent that exits can no longer be traced to it.
    family: Option<Family>,
}

impl Halt {
    pub(super) fn of(agent: Pid) -> Self {
        Self { agent, family: None }
    }

    /// Never returns: drop it once the agent has ended.
    pub(super) async fn enforce(&mut self, subject: &Subject) -> Infallible {
        subject.stopped().await;
        let family = self.family.insert(Family::of(self.agent));
        let mut refusals = subject.memory::<Refusals>().lock().0.subscribe();
        let is_ignored = || *refusals.borrow_and_update() > 1;
        watch(family, TIME_TO_NOTICE, is_ignored).await;
        end(family).await;
        std::future::pending().await
    }

    /// Once the agent has ended. A run that was not stopped may leave a server behind.
    pub(super) async fn end_the_rest(mut self) {
        if let Some(family) = &mut self.family {
            end(family).await;
        }
    }
}

async fn end(family: &mut Family) {
    family.signal(Signal::TERM);
    watch(family, TIME_TO_EXIT, || false).await;
    family.signal(Signal::KILL);
}

/// Keeps up with the family until it is gone, the time is up, or `is_over`.
async fn watch(family: &mut Family, time: Duration, mut is_over: impl FnMut() -> bool) {
    let watching = async {
        while family.is_alive() && !is_over() {
            sleep(GLANCE).await;
        }
    };
    let _ = timeout(time, watching).await;
}
