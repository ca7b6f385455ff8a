//! Where snapshots are stored. Any number of processes may share a vault.
//!
//! | In its folder | Is |
//! |---|---|
//! | `vault.db` | Small objects, the checkpoints, the pins, the restores' journals and the stat cache |
//! | `objects/` | Large objects |
//! | `scratch/` | A folder for each snapshot under way, or killed |
//! | `leases/` | A locked file for each workspace in use |
//! | `restores/` | A file for each workspace, locked while it is restored |
//! | `collect.lock` | Shared by whoever adds to the vault, and exclusive to collection |

mod collect;
mod discard;
mod intake;
pub(crate) mod lock;
mod marks;
pub(crate) mod objects;
pub(crate) mod pins;
mod records;
mod schema;

use std::fs::{self, DirBuilder};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rusqlite::{Connection, TransactionBehavior};

pub use self::discard::Unwanted;
pub(crate) use self::intake::Intake;
use self::pins::Spared;
pub use self::records::Checkpoint;
use crate::error::Doing;
use crate::{Limits, Result};

const OBJECTS: &str = "objects";
const SCRATCH: &str = "scratch";
const LEASES: &str = "leases";

#[derive(Debug, Clone)]
pub struct Vault {
    folder: Arc<Path>,
    limits: Limits,
    connection: Arc<Mutex<Connection>>,
    spared: Option<Spared>,
}

impl Vault {
    /// Makes it if need be, for its owner only.
    pub fn open(folder: &Path, limits: Limits) -> Result<Self> {
        for part in [OBJECTS, SCRATCH, LEASES].map(|name| folder.join(name)) {
            DirBuilder::new().recursive(true).mode(0o700).create(&part).doing("make", &part)?;
        }
        let folder = folder.canonicalize().doing("find", folder)?;
        let connection = Arc::new(Mutex::new(schema::open(&folder)?));
        Ok(Self { folder: folder.into(), limits, connection, spared: None })
    }

    /// Before any checkpoint is dropped, `series` is asked for the names of those that must stay.
    #[must_use]
    pub fn sparing(
        self,
        series: impl Fn() -> io::Result<Vec<String>> + Send + Sync + 'static,
    ) -> Self {
        Self { spared: Some(Spared(Arc::new(series))), ..self }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub(crate) fn limits(&self) -> Limits {
        self.limits
    }

    /// No other method of the vault may be called while this is held.
    pub(crate) fn connection(&self) -> MutexGuard<'_, Connection> {
        self.connection.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Does all of the work or none of it.
    pub(crate) fn write<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let mut connection = self.connection();
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let done = work(&transaction)?;
        transaction.commit()?;
        Ok(done)
    }
}

fn paths_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder).and_then(|all| all.map(|entry| Ok(entry?.path())).collect());
    paths.doing("list", folder)
}
