//! Keeps the index current while a long-lived command runs.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use tracing::debug;

use super::Indexer;
use crate::Home;
use crate::config::Settings;
use crate::shared_store::SharedStore;

/// Few enough that a writer never waits long for the store.
const OBSERVATIONS_AT_ONCE: i64 = 256;
const PAUSE: Duration = Duration::from_secs(2);

/// Stops when it is dropped.
pub struct BackgroundIndex(Option<(Sender<()>, JoinHandle<()>)>);

impl BackgroundIndex {
    /// On ClickHouse it leaves that to the worker.
    pub fn start(home: &Home, settings: &Settings) -> Self {
        if home.is_on_clickhouse() {
            return Self(None);
        }
        let ((stop, stopped), limits) = (mpsc::channel(), settings.retention(home));
        // A connection of its own, so that reading holds up no writer.
        let store = SharedStore::new(home.clone());
        let thread = thread::spawn(move || {
            let (mut indexer, mut folded, mut pause) = (Indexer::new(), 0, PAUSE);
            while stopped.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                pause = PAUSE;
                // It would take the room that is being made, and keep the log from being emptied.
                if limits.are_pressing(store.home()) {
                    continue;
                }
                match store.lock().with(|store| indexer.advance(store, OBSERVATIONS_AT_ONCE)) {
                    // It works through a backlog only while nothing arrives.
                    Ok(now) if now.indexed < now.folded && now.folded == folded => {
                        pause = Duration::ZERO;
                    }
                    Ok(now) => folded = now.folded,
                    Err(error) => debug!(%error, "the next search will have more to index"),
                }
            }
        });
        Self(Some((stop, thread)))
    }
}

impl Drop for BackgroundIndex {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.0.take() {
            drop(stop);
            // A panic has been reported already.
            let _ = thread.join();
        }
    }
}
