//! The folder that holds Wakeline's data, and the store that goes with it.

use std::fs::{self, DirBuilder, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, ensure};
use etcetera::BaseStrategy;
use tempfile::NamedTempFile;
use wakeline_model::{DigestKey, Project};
use wakeline_store::{Address, ClickHouseStore, SqliteStore, Store, StoreError};

use crate::config::chosen_store;
use crate::projects::ProjectKey;
use crate::worker::Duty;

const OWNER_ONLY: u32 = 0o700;
const SERVER_TOKEN: &str = "server.token";
const SECRET: &str = "digest.key";
const STORE: &str = "wakeline.db";

/// A device and an inode.
pub(crate) type FileIdentity = (u64, u64);

#[derive(Debug, Clone)]
pub struct Home {
    folder: PathBuf,
    project: Project,
    /// `None` for the file in the folder.
    clickhouse: Option<Arc<Remote>>,
    duty: Duty,
}

#[derive(Debug)]
struct Remote {
    address: Address,
    secret: OnceLock<Vec<u8>>,
}

impl Home {
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self {
            folder: path.into(),
            project: Project::default(),
            clickhouse: None,
            duty: Duty::new(true),
        }
    }

    /// `None` is the file in the folder.
    #[must_use]
    pub fn with_store(&self, address: Option<Address>) -> Self {
        let clickhouse =
            address.map(|address| Arc::new(Remote { address, secret: OnceLock::new() }));
        Self { duty: Duty::new(clickhouse.is_none()), clickhouse, ..self.clone() }
    }

    /// All that is recorded and read through the result is of this project.
    #[must_use]
    pub fn in_project(&self, project: Project) -> Self {
        Self { project, ..self.clone() }
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    /// `$WAKELINE_HOME`, or else a folder in the platform's place for data, with the store that the
    /// user has chosen.
    pub fn locate() -> Result<Self> {
        let home = match std::env::var_os("WAKELINE_HOME").filter(|path| !path.is_empty()) {
            Some(path) => Self::at(std::path::absolute(path)?),
            None => {
                let platform = etcetera::base_strategy::choose_native_strategy()
                    .context("cannot find your home folder; set WAKELINE_HOME")?;
                Self::at(platform.data_dir().join("wakeline"))
            }
        };
        Ok(home.with_store(chosen_store(&home)?))
    }

    pub fn path(&self) -> &Path {
        &self.folder
    }

    pub(crate) fn store_path(&self) -> PathBuf {
        self.folder.join(STORE)
    }

    pub(crate) fn store_address(&self) -> Option<&Address> {
        self.clickhouse.as_ref().map(|remote| &remote.address)
    }

    pub fn is_on_clickhouse(&self) -> bool {
        self.clickhouse.is_some()
    }

    /// It holds no password.
    pub fn store_name(&self) -> String {
        self.store_address()
            .map_or_else(|| self.store_path().display().to_string(), Address::to_string)
    }

    pub(crate) fn duty(&self) -> &Duty {
        &self.duty
    }

    pub(crate) fn open_store(&self) -> Result<Box<dyn Store>> {
        self.opening(|| match self.store_address() {
            Some(address) => Ok(Box::new(ClickHouseStore::open(address)?) as _),
            None => {
                self.create()?;
                Ok(Box::new(SqliteStore::open(&self.store_path())?) as _)
            }
        })
    }

    pub(crate) fn open_store_as_worker(&self) -> Result<Box<dyn Store>> {
        let (address, name) = (self.store_address().context("SQLite has no worker")?, self.name()?);
        self.opening(|| Ok(Box::new(ClickHouseStore::open_as_worker(address, &name)?) as _))
    }

    fn opening<T>(&self, open: impl FnOnce() -> Result<T, StoreError>) -> Result<T> {
        open().with_context(|| format!("cannot open the store {}", self.store_name()))
    }

    /// `None` while there is no store. It changes when the file is replaced.
    pub(crate) fn store_identity(&self) -> Option<FileIdentity> {
        if self.is_on_clickhouse() {
            return Some(FileIdentity::default());
        }
        self.store_path().metadata().ok().map(|file| (file.dev(), file.ino()))
    }

    /// Tells this home from all others that share its store.
    pub(crate) fn name(&self) -> Result<String> {
        let id = self.keep_secret("home.id", hex::encode(random::<4>()).as_bytes());
        let id = id.with_context(|| format!("cannot use {}", self.folder.display()))?;
        Ok(format!("{}-{}", whoami::hostname().unwrap_or_default(), String::from_utf8_lossy(&id)))
    }

    /// The folder `name` in this one, made if need be.
    pub fn folder(&self, name: &str) -> io::Result<PathBuf> {
        self.create()?;
        let path = self.folder.join(name);
        create_private_folder(&path).map(|()| path)
    }

    /// The secret behind every digest. A file's is kept apart from it, so that a copy of the store
    /// alone does not let anyone test guesses at what was redacted.
    pub(crate) fn secret(&self) -> Result<Vec<u8>> {
        self.secret_or(&random::<32>())
    }

    /// It becomes `proposed` if there is none yet.
    pub(crate) fn secret_or(&self, proposed: &[u8]) -> Result<Vec<u8>> {
        let own = self.keep_secret(SECRET, proposed);
        let own = own.with_context(|| format!("cannot use {}", self.folder.display()))?;
        let Some(Remote { address, secret }) = self.clickhouse.as_deref() else { return Ok(own) };
        if let Some(known) = secret.get() {
            return Ok(known.clone());
        }
        let shared = self.opening(|| ClickHouseStore::open(address)?.shared_secret(&own))?;
        Ok(secret.get_or_init(|| shared).clone())
    }

    pub(crate) fn project_key(&self) -> Result<ProjectKey> {
        Ok(ProjectKey::new(&self.secret()?, &self.project))
    }

    /// For a recorder that must start even where the folder or the store cannot be used.
    pub(crate) fn project_key_or_random(&self) -> ProjectKey {
        self.project_key().unwrap_or_else(|_| ProjectKey::new(&random::<32>(), &self.project))
    }

    /// What the server asks of its owner. It has a UUID's length, as AgentOps wants of a key.
    pub fn server_token(&self) -> Result<String> {
        let path = self.folder.join(SERVER_TOKEN);
        let kept = self.keep_secret(SERVER_TOKEN, hex::encode(random::<16>()).as_bytes());
        let kept = kept.with_context(|| format!("cannot use {}", path.display()))?;
        let token = String::from_utf8_lossy(&kept).trim().to_owned();
        ensure!(!token.is_empty(), "{} is empty; delete it to get a new token", path.display());
        Ok(token)
    }

    /// The content of an owner-only file, which is `fresh` if there was none.
    fn keep_secret(&self, name: &str, fresh: &[u8]) -> io::Result<Vec<u8>> {
        let path = self.folder.join(name);
        if !path.exists() {
            self.create()?;
            let mut file = NamedTempFile::new_in(&self.folder)?;
            file.write_all(fresh)?;
            // An empty file after a power cut would pass for the secret.
            file.as_file().sync_all()?;
            // If another process was first, its secret stands.
            let _ = file.persist_noclobber(&path);
        }
        fs::read(path)
    }

    fn create(&self) -> io::Result<()> {
        create_private_folder(&self.folder)?;
        // A folder that already holds other things is the user's to share.
        if fs::read_dir(&self.folder)?.next().is_none() {
            fs::set_permissions(&self.folder, Permissions::from_mode(OWNER_ONLY))?;
        }
        Ok(())
    }
}

pub(crate) fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(OWNER_ONLY).create(path)
}

/// For redacting what is only shown or sent, whose placeholders need match no stored ones.
pub(crate) fn throwaway_key() -> DigestKey {
    DigestKey::new(&random::<32>(), &Project::default())
}

pub(crate) fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    bytes
}
