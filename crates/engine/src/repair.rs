//! Looks the store over, and rebuilds it without what is damaged.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use wakeline_store::{Damage, SqliteStore};

use crate::{Home, retention};

pub fn check_store(home: &Home) -> Result<Damage> {
    let path = store_file(home)?;
    SqliteStore::examine(&path).with_context(|| format!("cannot check {}", path.display()))
}

/// Returns what it had to delete.
pub fn rebuild_store(home: &Home) -> Result<Damage> {
    let path = store_file(home)?;
    // A sweep would take the content of the sessions that are not folded again yet.
    let _no_pruning = retention::exclude_others(home, &|| true)?;
    let repaired = SqliteStore::open(&path).and_then(|mut store| store.repair());
    let damage = repaired.with_context(|| format!("cannot rebuild {}", path.display()))?;
    // Recorders leave out the content that they have stored before.
    if damage.rows.contains_key("content") {
        retention::announce_sweep(home).context("cannot tell recorders what was deleted")?;
    }
    Ok(damage)
}

fn store_file(home: &Home) -> Result<PathBuf> {
    ensure!(
        !home.is_on_clickhouse(),
        "only a store on SQLite can be checked or rebuilt; on ClickHouse, use its own CHECK TABLE"
    );
    ensure!(home.store_path().exists(), "nothing is recorded in {}", home.path().display());
    Ok(home.store_path())
}
