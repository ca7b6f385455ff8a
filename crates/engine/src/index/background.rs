//! Keeps the index current while a long-lived command runs.

use std::time::Duration;

use tracing::debug;

use super::Indexer;
use crate::Home;
use crate::chore::{Chore, Leash};
use crate::config::Settings;
use crate::retention::Limits;
use crate::shared_store::SharedStore;

/// Few enough that a writer never waits long for the store.
const OBSERVATIONS_AT_ONCE: i64 = 256;
const PAUSE: Duration = Duration::from_secs(2);

/// Stops when it is dropped.
pub struct BackgroundIndex {
    _chore: Option<Chore>,
}

impl BackgroundIndex {
    /// On ClickHouse it leaves that to the worker.
    pub fn start(home: &Home, settings: &Settings) -> Self {
        // A connection of its own, so that reading holds up no writer.
        let (store, limits) = (SharedStore::new(home.clone()), settings.retention(home));
        let start = || Chore::start(move |leash| keep_up(&store, limits, &leash));
        Self { _chore: (!home.is_on_clickhouse()).then(start) }
    }
}

fn keep_up(store: &SharedStore, limits: Limits, leash: &Leash) {
    let (mut indexer, mut folded, mut pause) = (Indexer::new(), 0, PAUSE);
    while leash.rests(pause) {
        pause = PAUSE;
        // It would take the room that is being made, and keep the log from being emptied.
        if limits.are_pressing(store.home()) {
            continue;
        }
        match store.lock().with(|store| indexer.advance(store, OBSERVATIONS_AT_ONCE)) {
            // It works through a backlog only while nothing arrives.
            Ok(now) if now.indexed < now.folded && now.folded == folded => pause = Duration::ZERO,
            Ok(now) => folded = now.folded,
            Err(error) => debug!(%error, "the next search will have more to index"),
        }
    }
}
