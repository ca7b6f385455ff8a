//! The folder that holds Wakeline's data.

use std::fs::{self, DirBuilder, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use etcetera::BaseStrategy;
use tempfile::NamedTempFile;
use wakeline_model::Project;
use wakeline_store::{SqliteStore, Store};

const OWNER_ONLY: u32 = 0o700;
const SERVER_TOKEN: &str = "server.token";
const STORE: &str = "wakeline.db";

/// A device and an inode.
pub(crate) type FileIdentity = (u64, u64);

#[derive(Debug, Clone)]
pub struct Home {
    folder: PathBuf,
    project: Project,
}

impl Home {
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self { folder: path.into(), project: Project::default() }
    }

    /// All that is recorded and read through the result is of this project.
    #[must_use]
    pub fn in_project(&self, project: Project) -> Self {
        Self { project, ..self.clone() }
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    /// `$WAKELINE_HOME`, or else a folder in the platform's place for data.
    pub fn locate() -> Result<Self> {
        match std::env::var_os("WAKELINE_HOME").filter(|path| !path.is_empty()) {
            Some(path) => Ok(Self::at(std::path::absolute(path)?)),
            None => {
                let platform = etcetera::base_strategy::choose_native_strategy()
                    .context("cannot find your home folder; set WAKELINE_HOME")?;
                Ok(Self::at(platform.data_dir().join("wakeline")))
            }
        }
    }

    pub fn path(&self) -> &Path {
        &self.folder
    }

    pub(crate) fn store_path(&self) -> PathBuf {
        self.folder.join(STORE)
    }

    pub(crate) fn open_store(&self) -> Result<Box<dyn Store>> {
        let path = self.store_path();
        let store = self.create().map_err(Into::into).and_then(|()| SqliteStore::open(&path));
        Ok(Box::new(store.with_context(|| format!("cannot open the store {}", path.display()))?))
    }

    pub(crate) fn store_identity(&self) -> Option<FileIdentity> {
        self.store_path().metadata().ok().map(|file| (file.dev(), file.ino()))
    }

    /// The folder `name` in this one, made if need be.
    pub fn folder(&self, name: &str) -> io::Result<PathBuf> {
        self.create()?;
        let path = self.folder.join(name);
        create_private_folder(&path).map(|()| path)
    }

    /// The secret behind every digest. It is kept apart from the store, so that a copy of the
    /// store alone does not let anyone test guesses at what was redacted.
    pub(crate) fn secret(&self) -> io::Result<Vec<u8>> {
        self.keep_secret("digest.key", &random::<32>())
    }

    /// What the server asks of its clients. It has a UUID's length, as AgentOps wants of a key.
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

pub(crate) fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    bytes
}
