//! The right to delete, which one process has at a time, and the steps that pruning and erasure share.

use std::fs::{File, TryLockError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tracing::debug;
use wakeline_model::{Observation, Project, SessionId};
use wakeline_store::{Entry, Store, Tombstone};

use super::inventory::{Inventory, Rank};
use super::{bulletin, relay};
use crate::{Home, holder};

pub(super) const FOLDER: &str = "retention";
const PAUSE: Duration = Duration::from_millis(20);
const WORKER_PATIENCE: Duration = Duration::from_mins(2);
const PIECES_AT_ONCE: usize = 1_024;

pub(super) struct Shift<'a> {
    pub(super) home: &'a Home,
    pub(super) store: Box<dyn Store>,
    goes_on: &'a dyn Fn() -> bool,
    _lock: File,
}

/// The next shift takes up what this one leaves.
#[derive(Debug, thiserror::Error)]
#[error("it was cut short")]
pub(super) struct CutShort;

/// What retention remembers between processes.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Standing {
    /// When the user was first told that content is about to go, and the size before that process.
    pub(super) warning: Option<(Timestamp, u64)>,
    pub(super) has_pruned: bool,
    /// Whether a shift has let go of content, and has not yet removed it.
    pub(super) owes_sweep: bool,
    pub(super) last_round_at: Option<Timestamp>,
}

impl Entry for Standing {
    const REGISTER: &str = super::REGISTER;

    fn name(&self) -> String {
        Self::NAME.to_owned()
    }
}

impl Standing {
    const NAME: &str = "standing";

    pub(super) fn load(store: &dyn Store) -> Result<Self> {
        Ok(store.entry(Self::NAME)?.unwrap_or_default())
    }

    pub(super) fn amend(store: &mut dyn Store, change: impl FnOnce(&mut Self)) -> Result<()> {
        let mut standing = Self::load(store)?;
        change(&mut standing);
        Ok(store.enter(&standing)?)
    }
}

/// Whether any process of this home has one.
pub(super) fn is_pruning(home: &Home) -> bool {
    holder::is_held(&home.path().join(FOLDER))
}

/// Waits for another process's shift to end. No other begins until the result is dropped.
pub(crate) fn exclude_others(home: &Home, goes_on: &dyn Fn() -> bool) -> Result<File> {
    let lock = home.folder(FOLDER).and_then(|folder| File::create(folder.join(holder::LOCK)));
    let lock = lock.with_context(|| format!("cannot write to {}", home.path().display()))?;
    loop {
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => ensure!(goes_on(), CutShort),
            locked => return Ok(locked.map(|()| lock)?),
        }
        thread::sleep(PAUSE);
    }
}

impl<'a> Shift<'a> {
    /// Waits for another process's to end. Every long step fails with [`CutShort`] once `goes_on`
    /// says no.
    pub(super) fn begin(home: &'a Home, goes_on: &'a dyn Fn() -> bool) -> Result<Self> {
        let mut store = home.open_store()?;
        let lock = exclude_others(home, goes_on)?;
        holder::flush_all_projects(home);
        fold_all(store.as_mut())?;
        for error in holder::sweep(home, store.as_mut()) {
            debug!(%error, "a run that has died may still look live");
        }
        Ok(Self { home, store, goes_on, _lock: lock })
    }

    pub(super) fn go_on(&self) -> Result<()> {
        ensure!((self.goes_on)(), CutShort);
        Ok(())
    }

    pub(super) fn owe_sweep(&mut self) -> Result<()> {
        Standing::amend(self.store.as_mut(), |it| it.owes_sweep = true)
    }

    /// Keeps the session from being stored again, but for what it does after `until`.
    pub(super) fn bury(
        &mut self,
        project: &Project,
        session: &SessionId,
        observations: &[Observation],
        until: Timestamp,
    ) -> Result<()> {
        let names = self.store.names(project, session)?;
        let until = observations.iter().map(|it| it.observed_at).fold(until, Timestamp::max);
        let of_key = |it: &Observation| Tombstone::of_key(project, &it.key);
        let of_names = names.iter().map(|name| Tombstone::of_name(project, name, until));
        Ok(self.store.bury(&Vec::from_iter(observations.iter().map(of_key).chain(of_names)))?)
    }

    /// Returns the time from which all that is recorded brings its content along.
    pub(super) fn announce_sweep(&mut self) -> Result<Timestamp> {
        let began_at = Timestamp::now();
        bulletin::announce_sweep(self.home)?;
        relay::spread(self.home, self.store.as_mut())?;
        fold_all(self.store.as_mut()).map(|()| began_at)
    }

    pub(super) fn set_full(&mut self, is_full: bool) -> Result<()> {
        if bulletin::is_full(self.home) == is_full {
            return Ok(());
        }
        bulletin::post(self.home, is_full)?;
        relay::spread(self.home, self.store.as_mut())
    }

    /// Removes the content of all ranks up to this one.
    pub(super) fn sweep(
        &mut self,
        inventory: &Inventory,
        rank: Rank,
        began_at: Timestamp,
    ) -> Result<()> {
        let digests = Vec::from_iter(inventory.up_to(rank).map(|stock| stock.digest));
        for digests in digests.chunks(PIECES_AT_ONCE) {
            self.go_on()?;
            self.store.remove_content(digests, began_at)?;
        }
        Ok(())
    }

    pub(super) fn compact(&mut self) -> Result<()> {
        self.store.compact(self.goes_on)?;
        self.go_on()
    }
}

/// Until then the sessions do not show all that is in use.
fn fold_all(store: &mut dyn Store) -> Result<()> {
    store.catch_up()?;
    let has_worker = store.queue()?.is_none_or(|queue| queue.has_worker);
    ensure!(has_worker, "the store has no worker; start one `wakeline serve --worker`");
    ensure!(
        store.await_fold(WORKER_PATIENCE)?,
        "the store's worker is too far behind; try again later"
    );
    Ok(store.ensure_is_whole()?)
}
