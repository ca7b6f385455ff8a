//! The one connection through which a process writes. A second would have to fold each session
//! again after every write of the first.

use std::sync::OnceLock;

use anyhow::{Context, Result};
use jiff::Timestamp;
use parking_lot::{Mutex, MutexGuard};
use wakeline_store::{Appended, Batch, Store};

use crate::Home;
use crate::alert::Journal;
use crate::home::FileIdentity;
use crate::retention::Bell;

pub(crate) struct SharedStore {
    home: Home,
    open: Mutex<Option<Open>>,
    journal: OnceLock<Journal>,
    bell: OnceLock<Bell>,
}

pub(crate) struct Turn<'a> {
    home: &'a Home,
    open: MutexGuard<'a, Option<Open>>,
    journal: Option<&'a Journal>,
}

struct Open {
    store: Box<dyn Store>,
    identity: Option<FileIdentity>,
}

impl SharedStore {
    pub(crate) fn new(home: Home) -> Self {
        Self { home, open: Mutex::default(), journal: OnceLock::new(), bell: OnceLock::new() }
    }

    /// From now on, what is stored and what cannot be is noted there.
    pub(crate) fn keep_journal(&self, journal: Journal) {
        self.journal.get_or_init(|| journal);
    }

    pub(crate) fn journal(&self) -> Option<&Journal> {
        self.journal.get()
    }

    pub(crate) fn heed(&self, bell: Bell) {
        self.bell.get_or_init(|| bell);
    }

    pub(crate) fn make_room(&self) {
        self.bell.get().into_iter().for_each(Bell::make_room);
    }

    pub(crate) fn home(&self) -> &Home {
        &self.home
    }

    pub(crate) fn lock(&self) -> Turn<'_> {
        Turn { home: &self.home, open: self.open.lock(), journal: self.journal() }
    }
}

impl Turn<'_> {
    pub(crate) fn append(&mut self, batch: &Batch) -> Result<Appended> {
        if batch.is_empty() {
            return Ok(Appended::default());
        }
        let home = self.home;
        let place = || match home.store_address() {
            Some(address) => format!("cannot write to {address}"),
            None => format!("cannot write to {}", home.path().display()),
        };
        let appended = self.with(|store| store.append(batch).with_context(place));
        match (self.journal, &appended) {
            // The worker alerts on it.
            (Some(journal), Ok(_)) if home.is_on_clickhouse() => journal.note_recovery(),
            (Some(journal), Ok(_)) => journal.note_stored(batch, Timestamp::now()),
            (Some(journal), Err(error)) => journal.note_failure(error, Timestamp::now()),
            (None, _) => {}
        }
        appended
    }

    /// The store is opened anew after a failure, and when its file was deleted or replaced.
    pub(crate) fn with<T>(&mut self, work: impl FnOnce(&mut dyn Store) -> Result<T>) -> Result<T> {
        let home = self.home;
        let mut open = match self.open.take().filter(|it| it.identity == home.store_identity()) {
            Some(open) => open,
            None => Open { store: home.open_store()?, identity: home.store_identity() },
        };
        let done = work(open.store.as_mut())?;
        *self.open = Some(open);
        Ok(done)
    }
}
