//! Ends an agent whose session has been stopped, if it does not end by itself.

use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use tokio::time::{sleep, timeout};

use crate::heal::{Refusals, Subject};

/// To make its next call, read the refusal, and exit.
const TIME_TO_NOTICE: Duration = Duration::from_secs(5);
const TIME_TO_EXIT: Duration = Duration::from_secs(5);

/// Never returns: drop it once the agent has ended.
pub(super) async fn enforce(subject: &Subject, agent: Pid) -> std::convert::Infallible {
    subject.stopped().await;
    let mut refusals = subject.memory::<Refusals>().lock().0.subscribe();
    let _ = timeout(TIME_TO_NOTICE, refusals.wait_for(|count| *count > 1)).await;
    for signal in [Signal::TERM, Signal::KILL] {
        let _ = kill_process(agent, signal);
        sleep(TIME_TO_EXIT).await;
    }
    std::future::pending().await
}
