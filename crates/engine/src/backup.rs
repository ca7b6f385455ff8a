//! A copy of the store, taken while it is in use.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use tempfile::NamedTempFile;
use wakeline_store::SqliteStore;

use crate::{Home, holder};

/// Its JSON is a public interface.
#[derive(Debug, Serialize)]
pub struct Backup {
    pub path: PathBuf,
    pub bytes: u64,
}

/// `to` is a new file, or a folder, which can then serve as a home. The file appears only once it
/// is whole.
pub fn back_up(home: &Home, to: &Path) -> Result<Backup> {
    ensure!(
        !home.is_on_clickhouse(),
        "the store is on ClickHouse; back it up with ClickHouse's own BACKUP"
    );
    ensure!(home.store_path().exists(), "nothing is recorded in {}", home.path().display());
    let is_folder = to.is_dir() || to.as_os_str().as_encoded_bytes().ends_with(b"/");
    let path = std::path::absolute(if is_folder { Home::at(to).store_path() } else { to.into() })?;
    ensure!(!path.exists(), "{} exists already; a backup replaces nothing", path.display());
    holder::flush_all_projects(home);
    let store = SqliteStore::open(&home.store_path())
        .with_context(|| format!("cannot open the store {}", home.store_path().display()))?;
    let bytes = write(&store, &path).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(Backup { path, bytes })
}

fn write(store: &SqliteStore, path: &Path) -> Result<u64> {
    let folder = path.parent().context("it names no file")?;
    crate::home::create_private_folder(folder)?;
    let draft = NamedTempFile::with_prefix_in(".wakeline-backup-", folder)?;
    store.back_up(draft.path())?;
    draft.as_file().sync_all()?;
    let file = draft.persist_noclobber(path)?;
    File::open(folder)?.sync_all()?;
    Ok(file.metadata()?.len())
}
