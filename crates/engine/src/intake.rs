//! The way into the ledger for every source but the wire. Unlike the proxy's pipeline it never
//! drops: a sender waits until its reports are stored, or learns that they are not.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use parking_lot::Mutex;
use wakeline_model::{
    Labels, NameOrigin, Observation, ObservationKey, Project, Report, Session, SessionId,
};
pub use wakeline_store::Appended;
use wakeline_store::{Batch, Blob, Store};

use crate::Home;
use crate::alert::Journal;
use crate::config::Settings;
use crate::home::FileIdentity;
use crate::record::{Scribe, Stamp};
use crate::shared_store::SharedStore;

/// Its methods block. While one thread's reports are stored, the next one's are recorded.
#[derive(Clone)]
pub struct Intake(Arc<Shared>);

struct Shared {
    settings: Settings,
    stamp: Stamp,
    /// Made when it is first needed, as compiling its patterns takes a while.
    desk: Mutex<Option<Desk>>,
    store: Arc<SharedStore>,
    /// Content that is recorded and not stored yet. Any later report may refer to it, so whichever
    /// batch is stored next takes all of it.
    unstored: Mutex<Vec<Blob>>,
    has_failed: AtomicBool,
}

/// Reports that are redacted and ready to be stored.
#[derive(Default)]
pub struct Recorded(Vec<Observation>);

impl Recorded {
    pub fn extend(&mut self, more: Self) {
        self.0.extend(more.0);
    }
}

struct Desk {
    scribe: Scribe,
    /// The file that holds what the scribe remembers.
    store: Option<FileIdentity>,
}

impl Intake {
    /// `labels` go on every session, and win over what the reports say.
    pub fn open(home: &Home, settings: &Settings, labels: Labels) -> Result<Self> {
        let store = Arc::new(SharedStore::new(home.clone()));
        let intake = Self::through(store, settings, Stamp { labels, ..Stamp::default() });
        intake.take(Vec::new()).map(|_| intake)
    }

    pub(crate) fn through(store: Arc<SharedStore>, settings: &Settings, stamp: Stamp) -> Self {
        let (desk, unstored, has_failed) = Default::default();
        Self(Arc::new(Shared {
            settings: settings.clone(),
            stamp,
            desk,
            store,
            unstored,
            has_failed,
        }))
    }

    pub(crate) fn home(&self) -> &Home {
        self.0.store.home()
    }

    /// Lets an alerter know of what is stored from now on.
    pub fn keep_journal(&self, journal: Journal) {
        self.0.store.keep_journal(journal);
    }

    /// Tells an alerter, in a sentence with no recorded text, of what a source had to leave out.
    pub fn note_loss(&self, summary: String) {
        if let Some(journal) = self.0.store.journal() {
            journal.note_loss(summary);
        }
    }

    /// Stores all of the reports or none. Those that are stored already are ignored.
    pub fn take(&self, reports: Vec<Report>) -> Result<Appended> {
        self.store(self.record(reports)?, Vec::new())
    }

    /// The first half of [`Self::take`].
    pub fn record(&self, reports: Vec<Report>) -> Result<Recorded> {
        let shared = &*self.0;
        let mut desk = shared.desk.lock();
        let mut batch = Batch::default();
        let outcome = shared.record(shared.scribe(&mut desk)?, reports, &mut batch);
        shared.unstored.lock().extend(batch.blobs);
        outcome.map(|()| Recorded(batch.observations))
    }

    /// The second half. It also sets these bookmarks, each a name and a value, in one transaction.
    pub fn store(&self, recorded: Recorded, bookmarks: Vec<(String, String)>) -> Result<Appended> {
        self.0.append(Batch { observations: recorded.0, bookmarks, blobs: Vec::new() })
    }

    pub fn bookmark(&self, name: &str) -> Result<Option<String>> {
        self.0.store.lock().with(|store| Ok(store.bookmark(name)?))
    }

    /// Whether `show NAME` finds a session that has this id.
    pub fn leads_to(&self, name: &SessionId, id: &SessionId) -> Result<bool> {
        self.0.store.lock().with(|store| {
            let found = store.find_sessions(&Project::default(), name.as_str())?;
            Ok(found.iter().any(|session| session.id == *id))
        })
    }

    /// `name` is a whole one.
    pub fn session(&self, name: &SessionId) -> Result<Option<Session>> {
        let found =
            |store: &mut dyn Store| Ok(store.find_sessions(&Project::default(), name.as_str())?);
        Ok(self.0.store.lock().with(found)?.into_iter().next())
    }

    /// The agent's own name for the session of a stored report.
    pub fn conversation_of(&self, key: &ObservationKey) -> Result<Option<SessionId>> {
        let stored = self.0.observation(key)?;
        let mut names = stored.into_iter().flat_map(|observation| observation.names);
        Ok(names.find(|name| name.origin == NameOrigin::Agent).map(|name| name.id))
    }
}

impl Shared {
    fn record(&self, scribe: &mut Scribe, reports: Vec<Report>, batch: &mut Batch) -> Result<()> {
        for key in scribe.forgotten_calls(&reports) {
            self.observation(key)?.into_iter().for_each(|call| scribe.recall(call, batch));
        }
        for report in reports {
            if let Some(call) = scribe.transcripts.lacking(&report) {
                self.store.lock().with(|store| scribe.transcripts.recall(call, store))?;
            }
            scribe.record(report, batch);
        }
        Ok(())
    }

    fn append(&self, mut batch: Batch) -> Result<Appended> {
        let mut store = self.store.lock();
        batch.blobs = std::mem::take(&mut self.unstored.lock());
        let appended = store.append(&batch);
        self.has_failed.store(appended.is_err(), Ordering::Relaxed);
        appended.inspect_err(|_| self.unstored.lock().extend(batch.blobs))
    }

    fn observation(&self, key: &ObservationKey) -> Result<Option<Observation>> {
        self.store.lock().with(|store| Ok(store.observation(&Project::default(), key)?))
    }

    fn scribe<'a>(&self, desk: &'a mut Option<Desk>) -> Result<&'a mut Scribe> {
        let home = self.store.home();
        if home.store_identity().is_none() || self.has_failed.load(Ordering::Relaxed) {
            self.recover()?;
        }
        let desk = match desk {
            Some(desk) => desk,
            None => desk.insert(self.new_desk()?),
        };
        let store = home.store_identity();
        if std::mem::replace(&mut desk.store, store) != store {
            desk.scribe.forget_content();
        }
        Ok(&mut desk.scribe)
    }

    /// Fails for as long as the store does, so that what is held for it cannot grow.
    fn recover(&self) -> Result<()> {
        self.store.lock().with(|_| Ok(()))?;
        self.append(Batch::default()).map(drop)
    }

    fn new_desk(&self) -> Result<Desk> {
        let home = self.store.home();
        let secret =
            home.secret().with_context(|| format!("cannot use {}", home.path().display()))?;
        let rules = self.settings.redaction_rules()?;
        let scribe = Scribe::new(self.stamp.clone(), self.settings.clone(), rules, &secret);
        Ok(Desk { scribe, store: home.store_identity() })
    }
}
