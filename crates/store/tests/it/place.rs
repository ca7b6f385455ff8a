//! Where the stores of the contract are: in files, unless it is being run for ClickHouse.

use std::env;

use tempfile::TempDir;
use wakeline_e2e::clickhouse::fresh_store;
use wakeline_store::{Address, ClickHouseStore, SqliteStore, Store};

pub(crate) const FOR_CLICKHOUSE: &str = "WAKELINE_CONTRACT_ON_CLICKHOUSE";

pub(crate) enum Place {
    Folder(TempDir),
    Database(Address),
}

pub(crate) fn is_on_clickhouse() -> bool {
    env::var_os(FOR_CLICKHOUSE).is_some()
}

impl Place {
    pub(crate) fn new() -> Self {
        match is_on_clickhouse() {
            true => Self::Database(fresh_store("the contract").unwrap().parse().unwrap()),
            false => Self::folder(),
        }
    }

    pub(crate) fn folder() -> Self {
        Self::Folder(tempfile::tempdir().unwrap())
    }

    /// A round takes ClickHouse a fifth of a second, so there `all` are cut into three at most.
    pub(crate) fn batch_size(&self, wanted: usize, all: usize) -> usize {
        if matches!(self, Self::Database(_)) { wanted.max(all.div_ceil(3)) } else { wanted }
    }

    /// As a process that folds.
    pub(crate) fn open(&self) -> Box<dyn Store> {
        match self {
            Self::Folder(_) => self.open_beside(),
            Self::Database(at) => Box::new(ClickHouseStore::open_as_worker(at, "worker").unwrap()),
        }
    }

    /// As another process. What it appends may wait for the first to catch up.
    pub(crate) fn open_beside(&self) -> Box<dyn Store> {
        match self {
            Self::Folder(at) => {
                Box::new(SqliteStore::open(&at.path().join("wakeline.db")).unwrap())
            }
            Self::Database(at) => Box::new(ClickHouseStore::open(at).unwrap()),
        }
    }
}
