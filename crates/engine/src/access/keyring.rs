//! The tokens as a running server knows them.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::sync::Mutex;
use tokio::task::spawn_blocking;
use tokio::time::{Instant, timeout};
use tracing::debug;

use super::Token;
use super::tokens::{StoredToken, hash};
use crate::Home;
use crate::shared_store::SharedStore;

/// No request is judged by an older reading, as long as the store answers.
const FRESH_FOR: Duration = Duration::from_millis(250);
const PATIENCE: Duration = Duration::from_secs(2);
/// A store that hangs then holds up few requests.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(5);

pub struct Keyring {
    /// Hashes compare in constant time.
    owner: blake3::Hash,
    /// A connection of its own, which waits for no writer.
    store: Arc<SharedStore>,
    reading: Mutex<Reading>,
}

/// Whose a secret is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Bearer {
    /// Whoever can read the server's own folder.
    Owner,
    /// It may be revoked.
    Team(Token),
}

struct Reading {
    tokens: Arc<ByHash>,
    good_until: Instant,
}

type ByHash = HashMap<String, Token>;

impl Keyring {
    pub fn open(home: &Home) -> Result<Self> {
        let owner = blake3::hash(home.server_token()?.as_bytes());
        let store = Arc::new(SharedStore::new(home.clone()));
        let reading = Reading { tokens: read(&store)?, good_until: Instant::now() };
        Ok(Self { owner, store, reading: Mutex::new(reading) })
    }

    /// After a change of the tokens, it returns once no server goes by the old ones.
    pub(super) fn wait_until_all_know() {
        std::thread::sleep(FRESH_FOR);
    }

    /// Of the first of these secrets that is anyone's.
    pub async fn bearer(&self, secrets: &[String]) -> Option<Bearer> {
        for secret in secrets {
            if blake3::hash(secret.as_bytes()) == self.owner {
                return Some(Bearer::Owner);
            }
            if let Some(token) = self.current().await.get(&hash(secret)) {
                return Some(Bearer::Team(token.clone()));
            }
        }
        None
    }

    /// Whether a token that is not revoked is like this.
    pub async fn has(&self, is_it: impl Fn(&Token) -> bool) -> bool {
        self.current().await.values().any(|token| token.is_in_force() && is_it(token))
    }

    /// Ends when the token is revoked.
    pub async fn revocation(&self, token: &Token) {
        loop {
            tokio::time::sleep(FRESH_FOR).await;
            if !self.has(|it| it == token).await {
                return;
            }
        }
    }

    /// While the store cannot be read, the last reading stands.
    async fn current(&self) -> Arc<ByHash> {
        let mut reading = self.reading.lock().await;
        let now = Instant::now();
        if now >= reading.good_until {
            match self.read_patiently().await {
                Ok(tokens) => *reading = Reading { tokens, good_until: now + FRESH_FOR },
                Err(error) => {
                    debug!(%error, "the tokens stay as they were");
                    reading.good_until = Instant::now() + PAUSE_AFTER_FAILURE;
                }
            }
        }
        Arc::clone(&reading.tokens)
    }

    async fn read_patiently(&self) -> Result<Arc<ByHash>> {
        let store = Arc::clone(&self.store);
        timeout(PATIENCE, spawn_blocking(move || read(&store))).await??
    }
}

fn read(store: &SharedStore) -> Result<Arc<ByHash>> {
    let stored = store.lock().with(|store| Ok(store.entries::<StoredToken>()?));
    let stored = stored.context("cannot read the tokens")?;
    Ok(Arc::new(stored.into_iter().map(|it| (it.hash, it.token)).collect()))
}
