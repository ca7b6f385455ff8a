//! How a command that runs until it is told to stop hears of that.

use std::io;
use std::time::Duration;

use tokio::signal::unix::{Signal, SignalKind, signal};

pub(crate) struct StopRequests([Signal; 2]);

impl StopRequests {
    pub(crate) fn listen() -> io::Result<Self> {
        Ok(Self([signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]))
    }

    pub(crate) async fn next(&mut self) {
        let [interrupt, terminate] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }

    /// Ends with the next request, or once `patience` is used up.
    pub(crate) async fn next_within(&mut self, patience: Duration) {
        let _ = tokio::time::timeout(patience, self.next()).await;
    }
}
