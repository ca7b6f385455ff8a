//! The way into the ledger for every source but the wire. Unlike the proxy's pipeline it never
//! drops: a sender waits until its reports are stored, or learns that they are not.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use parking_lot::Mutex;
use wakeline_model::{
    Labels, NameOrigin, Observation, ObservationKey, Project, Report, Session, SessionId,
};
pub use wakeline_store::Appended;
use wakeline_store::{Batch, Blob, Remains, Store, StoreError};

use crate::Home;
use crate::alert::Journal;
use crate::config::Settings;
use crate::record::{Scribe, Stamp};
use crate::retention::{Bell, Hold, Lookout};
use crate::shared_store::{SharedStore, Turn};

/// Its methods block. While one thread's reports are stored, the next one's are recorded.
#[derive(Clone)]
pub struct Intake(Arc<Shared>);

struct Shared {
    home: Home,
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
pub struct Recorded {
    observations: Vec<Observation>,
    /// Until they are stored, nothing shows that their content is in use.
    hold: Option<Hold>,
}

struct Desk {
    scribe: Scribe,
    lookout: Lookout,
    /// Most stores have none, and then recording need not wait for the store.
    has_tombstones: Option<bool>,
}

impl Intake {
    /// `labels` go on every session, and win over what the reports say.
    pub fn open(home: &Home, settings: &Settings, labels: Labels) -> Result<Self> {
        let store = Arc::new(SharedStore::new(home.clone()));
        let intake = Self::through(store, settings, Stamp { labels, ..Stamp::default() });
        intake.take(Vec::new()).map(|_| intake)
    }

    pub(crate) fn through(store: Arc<SharedStore>, settings: &Settings, stamp: Stamp) -> Self {
        Self::new(store.home().clone(), store, settings, stamp)
    }

    /// One that records in another project, on the same terms and through the same connection.
    #[must_use]
    pub fn in_project(&self, project: Project) -> Self {
        let Shared { home, store, settings, stamp, .. } = &*self.0;
        Self::new(home.in_project(project), Arc::clone(store), settings, stamp.clone())
    }

    fn new(home: Home, store: Arc<SharedStore>, settings: &Settings, stamp: Stamp) -> Self {
        let (desk, unstored, has_failed) = Default::default();
        Self(Arc::new(Shared {
            home,
            settings: settings.clone(),
            stamp,
            desk,
            store,
            unstored,
            has_failed,
        }))
    }

    pub(crate) fn home(&self) -> &Home {
        &self.0.home
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.0.settings
    }

    pub(crate) fn store_turn(&self) -> Turn<'_> {
        self.0.store.lock()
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

    pub(crate) fn heed(&self, bell: Bell) {
        self.0.store.heed(bell);
    }

    /// Waits while a store that is at its size limit is pruned. The caller holds no [`Recorded`]
    /// meanwhile, as pruning waits for those.
    pub fn make_room(&self) {
        self.0.store.make_room();
    }

    /// Stores all of the reports or none. Those that are stored already are ignored.
    pub fn take(&self, reports: Vec<Report>) -> Result<Appended> {
        self.store(self.record(Recorded::default(), reports)?, Vec::new())
    }

    /// The first half of [`Self::take`], which adds the reports to those that are `recorded`.
    pub fn record(&self, recorded: Recorded, mut reports: Vec<Report>) -> Result<Recorded> {
        let shared = &*self.0;
        let mut desk = shared.desk.lock();
        let mut batch = Batch { observations: recorded.observations, ..Batch::default() };
        let hold = recorded.hold.or_else(|| Hold::take(self.home()));
        let desk = shared.desk(&mut desk)?;
        desk.scribe.redact_keys(&mut reports);
        let reports = shared.unburied(desk, reports)?;
        let outcome = shared.record(&mut desk.scribe, reports, &mut batch);
        shared.unstored.lock().extend(batch.blobs);
        outcome.map(|()| Recorded { observations: batch.observations, hold })
    }

    /// The second half. It also sets these bookmarks, each a name and a value, in one transaction.
    pub fn store(&self, recorded: Recorded, bookmarks: Vec<(String, String)>) -> Result<Appended> {
        let Recorded { observations, hold: _until_stored } = recorded;
        let own = |(name, value): (String, _)| Ok((self.own_bookmark(&name)?, value));
        let bookmarks = bookmarks.into_iter().map(own).collect::<Result<_>>()?;
        self.0.append(Batch { observations, bookmarks, blobs: Vec::new() })
    }

    pub fn bookmark(&self, name: &str) -> Result<Option<String>> {
        let name = self.own_bookmark(name)?;
        self.0.store.lock().with(|store| Ok(store.bookmark(&name)?))
    }

    /// Other projects read the same files, and other machines have others of the same path.
    fn own_bookmark(&self, name: &str) -> Result<String> {
        let home = self.home();
        let project = (!home.project().is_default()).then(|| home.project().to_string());
        let machine = home.is_on_clickhouse().then(|| home.name()).transpose()?;
        Ok(Vec::from_iter([Some(name.to_owned()), project, machine].into_iter().flatten())
            .join("@"))
    }

    /// Whether `show NAME` finds a session that has this id.
    pub fn leads_to(&self, name: &SessionId, id: &SessionId) -> Result<bool> {
        self.0.store.lock().with(|store| {
            let found = store.find_sessions(self.home().project(), name.as_str())?;
            Ok(found.iter().any(|session| session.id == *id))
        })
    }

    /// `name` is a whole one.
    pub fn session(&self, name: &SessionId) -> Result<Option<Session>> {
        let found =
            |store: &mut dyn Store| Ok(store.find_sessions(self.home().project(), name.as_str())?);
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
                let project = self.home.project();
                self.unless_damaged(|store| scribe.transcripts.recall(project, call, store))?;
            }
            scribe.record(report, batch);
        }
        Ok(())
    }

    /// The store would refuse the others too, but only once their content is in it.
    fn unburied(&self, desk: &mut Desk, reports: Vec<Report>) -> Result<Vec<Report>> {
        if reports.is_empty() || desk.has_tombstones == Some(false) {
            return Ok(reports);
        }
        let remains = |report: &Report| Remains::of_report(self.home.project(), report);
        self.store.lock().with(|store| {
            desk.has_tombstones = Some(!store.tombstones_after(None, 1)?.is_empty());
            Ok(Remains::keep_unburied(reports, remains, |marks| store.tombstones(marks))?)
        })
    }

    fn append(&self, mut batch: Batch) -> Result<Appended> {
        let mut store = self.store.lock();
        batch.blobs = std::mem::take(&mut self.unstored.lock());
        let appended = store.append(&batch);
        self.has_failed.store(appended.is_err(), Ordering::Relaxed);
        appended.inspect_err(|_| self.unstored.lock().extend(batch.blobs))
    }

    fn observation(&self, key: &ObservationKey) -> Result<Option<Observation>> {
        self.unless_damaged(|store| Ok(store.observation(self.home.project(), key)?))
    }

    /// A damaged call is as good as never stored, or one that continues it would fail its batch.
    fn unless_damaged<T: Default>(&self, read: impl FnOnce(&dyn Store) -> Result<T>) -> Result<T> {
        self.store.lock().with(|store| {
            read(&*store).or_else(|error| match error.downcast_ref::<StoreError>() {
                Some(StoreError::Damaged(_)) => Ok(T::default()),
                _ => Err(error),
            })
        })
    }

    fn desk<'a>(&self, desk: &'a mut Option<Desk>) -> Result<&'a mut Desk> {
        let home = self.store.home();
        if home.store_identity().is_none() || self.has_failed.load(Ordering::Relaxed) {
            self.recover()?;
        }
        let desk = match desk {
            Some(desk) => desk,
            None => desk.insert(self.new_desk()?),
        };
        if let Some(room) = desk.lookout.news(home) {
            desk.scribe.start_afresh(room);
            desk.has_tombstones = None;
        }
        Ok(desk)
    }

    /// Fails for as long as the store does, so that what is held for it cannot grow.
    fn recover(&self) -> Result<()> {
        self.store.lock().with(|_| Ok(()))?;
        self.append(Batch::default()).map(drop)
    }

    fn new_desk(&self) -> Result<Desk> {
        let (key, rules) = (self.home.project_key()?, self.settings.redaction_rules()?);
        let scribe = Scribe::new(self.stamp.clone(), self.settings.clone(), rules, key);
        Ok(Desk { scribe, lookout: Lookout::default(), has_tombstones: None })
    }
}
