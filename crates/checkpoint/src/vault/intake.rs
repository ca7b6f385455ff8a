//! How a snapshot's threads put content into the vault.

use std::fs::{File, Permissions};
use std::io::Write;
use std::mem;
use std::os::unix::fs::PermissionsExt;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rusqlite::Connection;
use tempfile::{Builder, NamedTempFile, TempDir};

use super::objects::{self, Body};
use super::{OBJECTS, SCRATCH};
use crate::error::Doing;
use crate::{ObjectId, Result, Vault};

const BATCH_BYTES: usize = 8 << 20;

pub(crate) struct Intake<'a> {
    vault: &'a Vault,
    /// If the process is killed, this stays behind and calls for a sweep.
    scratch: TempDir,
    batch: Mutex<Batch>,
}

/// A large object on its way in.
pub(crate) struct Spool<'a> {
    intake: &'a Intake<'a>,
    encoder: zstd::Encoder<'static, NamedTempFile>,
}

#[derive(Default)]
struct Batch {
    objects: Vec<(ObjectId, Body)>,
    bytes: usize,
}

impl<'a> Intake<'a> {
    pub(crate) fn new(vault: &'a Vault) -> Result<Self> {
        let folder = vault.folder.join(SCRATCH);
        let scratch = Builder::new().permissions(Permissions::from_mode(0o700)).tempdir_in(&folder);
        let scratch = scratch.doing("write in", folder)?;
        Ok(Self { vault, scratch, batch: Mutex::default() })
    }

    pub(crate) fn add(&self, id: ObjectId, bytes: &[u8]) -> Result<()> {
        if self.is_stored(id)? { Ok(()) } else { self.enqueue(id, Body::inline(bytes)?) }
    }

    pub(crate) fn spool(&self) -> Result<Spool<'_>> {
        let file = NamedTempFile::new_in(&self.scratch);
        let encoder = file.and_then(|file| zstd::Encoder::new(file, objects::LEVEL));
        Ok(Spool { intake: self, encoder: encoder.doing("write in", &self.scratch)? })
    }

    /// Stores the rest, in one transaction with `then`.
    pub(crate) fn finish<T>(self, then: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let batch = mem::take(&mut *self.batch());
        self.vault.write(|connection| batch.store(connection).and_then(|()| then(connection)))
    }

    fn is_stored(&self, id: ObjectId) -> Result<bool> {
        objects::has(&self.vault.connection(), id)
    }

    fn enqueue(&self, id: ObjectId, body: Body) -> Result<()> {
        let mut batch = self.batch();
        batch.bytes += if let Body::Inline(data) = &body { data.len() } else { 0 };
        batch.objects.push((id, body));
        if batch.bytes < BATCH_BYTES {
            return Ok(());
        }
        self.vault.write(|connection| mem::take(&mut *batch).store(connection))
    }

    fn batch(&self) -> MutexGuard<'_, Batch> {
        self.batch.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Spool<'_> {
    pub(crate) fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.encoder.write_all(bytes).doing("write in", &self.intake.scratch)
    }

    /// The file is safely on disk before any row names it.
    pub(crate) fn finish(self, id: ObjectId) -> Result<()> {
        let Self { intake, encoder } = self;
        if intake.is_stored(id)? {
            return Ok(());
        }
        let path = intake.vault.object_path(id);
        let written = encoder.finish().and_then(|file| {
            file.as_file().sync_all()?;
            let bytes = file.persist(&path)?.metadata()?.len();
            File::open(intake.vault.folder.join(OBJECTS))?.sync_all()?;
            Ok(bytes)
        });
        intake.enqueue(id, Body::File { bytes: written.doing("write", path)? })
    }
}

impl Batch {
    fn store(self, connection: &Connection) -> Result<()> {
        self.objects.iter().try_for_each(|(id, body)| objects::insert(connection, *id, body))
    }
}
