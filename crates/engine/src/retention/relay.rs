//! Brings the bulletin to the other machines of a store on ClickHouse, through the store.

use std::thread;
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use wakeline_store::{Entry, Store};

use super::bulletin;
use crate::Home;
use crate::shared_store::SharedStore;

pub(super) const LOOK_EVERY: Duration = Duration::from_secs(1);
/// For every janitor to have a look, and its recorders to store what they hold.
const ON_THE_WAY: Duration = Duration::from_secs(3);

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Dispatch {
    at: Timestamp,
    is_full: bool,
}

pub(super) struct Relay {
    store: SharedStore,
    last: Option<Dispatch>,
}

/// Returns once the others have it.
pub(super) fn spread(home: &Home, store: &mut dyn Store) -> Result<()> {
    if home.is_on_clickhouse() {
        store.enter(&Dispatch { at: Timestamp::now(), is_full: bulletin::is_full(home) })?;
        thread::sleep(ON_THE_WAY);
    }
    Ok(())
}

impl Entry for Dispatch {
    const REGISTER: &str = super::REGISTER;

    fn name(&self) -> String {
        Self::NAME.to_owned()
    }
}

impl Dispatch {
    const NAME: &str = "bulletin";
}

impl Relay {
    pub(super) fn new(home: &Home) -> Self {
        Self { store: SharedStore::new(home.clone()), last: None }
    }

    pub(super) fn look(&mut self) -> Result<()> {
        let latest =
            self.store.lock().with(|store| Ok(store.entry::<Dispatch>(Dispatch::NAME)?))?;
        if let Some(news) = latest.filter(|_| latest != self.last) {
            bulletin::post(self.store.home(), news.is_full)?;
            self.last = latest;
        }
        Ok(())
    }
}
