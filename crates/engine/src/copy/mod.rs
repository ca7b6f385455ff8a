//! Copies a SQLite store into another store, which may be in use and hold other things. Whatever
//! is there already stays as it is, so a copy can be cut off, and repeated.

mod check;
mod ledger;
mod records;

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde::Serialize;
use wakeline_store::{SqliteStore, Store};

pub use self::check::Verdict;
use self::ledger::Ledger;
use crate::Home;

const LOOK_AGAIN_AFTER: Duration = Duration::from_secs(1);

#[derive(Debug, Serialize)]
pub struct Copied {
    /// Those that this copy sent. An earlier one's are not sent again.
    pub observations: u64,
    #[serde(flatten)]
    pub verdict: Verdict,
}

/// `progress` is told the share that is done, from 0 to 1.
pub fn copy_store(from: &Home, to: &Home, progress: impl FnMut(f64)) -> Result<Copied> {
    let path = from.store_path();
    ensure!(path.exists(), "there is no store at {}", path.display());
    ensure!(from.store_identity() != to.store_identity(), "a store cannot be copied into itself");
    let mut source = SqliteStore::open(&path)
        .with_context(|| format!("cannot open the store {}", path.display()))?;
    source.catch_up()?;
    let own_secret = from.secret()?;
    let other_secret = Some(to.secret_or(&own_secret)?).filter(|secret| *secret != own_secret);
    let mut target = open_target(to)?;
    let target = target.as_mut();

    // Before the observations, of which a worker would alert anew.
    records::copy_alerts(&source, target)?;
    records::copy_entries(&source, target)?;
    // Before the position, as they must not get ahead of what is copied.
    let bookmarks = records::bookmarks(&source, target)?;
    let ledger = Ledger::new(&source, &path, other_secret)?;
    let (end, observations) = (ledger.end, ledger.copy(target, bookmarks, progress)?);
    fold_all(target)?;
    records::copy_resolutions(&mut source, target)?;
    records::copy_tombstones(&source, target)?;
    Ok(Copied { observations, verdict: check::compare(&source, end, target)? })
}

/// Where ClickHouse has no worker yet, the copy is that for the while.
fn open_target(home: &Home) -> Result<Box<dyn Store>> {
    let store = home.open_store()?;
    if store.queue()?.is_none_or(|queue| queue.has_worker) {
        Ok(store)
    } else {
        home.open_store_as_worker()
    }
}

fn fold_all(target: &mut dyn Store) -> Result<()> {
    let sent_at = Timestamp::now();
    while let Some(queue) =
        target.queue()?.filter(|it| it.oldest_at.is_some_and(|at| at <= sent_at))
    {
        ensure!(queue.has_worker, "all is sent, and waits for a `wakeline serve --worker`");
        target.catch_up()?;
        target.await_fold(LOOK_AGAIN_AFTER)?;
    }
    Ok(target.weigh_costs()?)
}
