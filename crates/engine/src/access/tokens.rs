//! A team's tokens. The store has only their hashes.

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use wakeline_model::Project;
use wakeline_store::{Entry, RawEntry, Store};

use super::Keyring;
use crate::Home;
use crate::deeds::{Deed, DeedKind};
use crate::home::random;
use crate::run::user_name;

/// In bytes.
const LONGEST_NAME: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[derive(strum::Display, strum::EnumString, strum::VariantNames)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[schema(as = TokenRole)]
pub enum Role {
    /// Sends, and reads nothing.
    Ingest,
    /// Reads, and changes nothing.
    Read,
    /// Does both, and also tags, resolves and erases.
    Admin,
}

/// Its JSON is stored.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Token {
    /// No other token has it until this one is revoked.
    pub name: String,
    pub project: Project,
    pub role: Role,
    pub created_at: Timestamp,
    pub created_by: Option<String>,
    pub revoked_at: Option<Timestamp>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredToken {
    pub(super) hash: String,
    #[serde(flatten)]
    pub(super) token: Token,
}

/// For the home's project. Returns it with its secret, which nothing can tell again.
pub fn create(home: &Home, name: &str, role: Role) -> Result<(Token, String)> {
    check_name(name)?;
    let mut store = home.open_store()?;
    ensure!(
        in_force(store.as_ref(), name)?.is_empty(),
        "there is a token `{name}` already; revoke it, or choose another name"
    );
    let token = Token {
        name: name.to_owned(),
        project: home.project().clone(),
        role,
        created_at: Timestamp::now(),
        created_by: user_name(),
        revoked_at: None,
    };
    // A UUID's length, as AgentOps wants of a key.
    let secret = hex::encode(random::<16>());
    let stored = StoredToken { hash: hash(&secret), token };
    put(store.as_mut(), &stored, DeedKind::TokenCreated)?;
    Keyring::wait_until_all_know();
    Ok((stored.token, secret))
}

/// Of any project.
pub fn revoke(home: &Home, name: &str) -> Result<Token> {
    let mut store = home.open_store()?;
    // Two that were made at the same moment can have one name.
    let mut named = in_force(store.as_ref(), name)?;
    for stored in &mut named {
        stored.token.revoked_at = Some(Timestamp::now());
        put(store.as_mut(), stored, DeedKind::TokenRevoked)?;
    }
    let revoked = named.pop().with_context(|| {
        format!("no token `{name}` is in force; `wakeline access list` lists those that are")
    })?;
    Keyring::wait_until_all_know();
    Ok(revoked.token)
}

/// Of all projects, the oldest first.
pub fn list(home: &Home) -> Result<Vec<Token>> {
    tokens_in(home.open_store()?.as_ref())
}

pub(crate) fn tokens_in(store: &dyn Store) -> Result<Vec<Token>> {
    let stored = store.entries::<StoredToken>()?;
    let mut tokens = Vec::from_iter(stored.into_iter().map(|stored| stored.token));
    tokens.sort_by_key(|token| token.created_at);
    Ok(tokens)
}

/// Of the tokens that both stores have.
pub(crate) fn copy_revocations(source: &dyn Store, target: &mut dyn Store) -> Result<()> {
    let (mut revoked, there) = (source.entries::<StoredToken>()?, target.entries::<StoredToken>()?);
    let works_there = |hash: &str| there.iter().any(|it| it.hash == hash && it.token.is_in_force());
    revoked.retain(|it| !it.token.is_in_force() && works_there(&it.hash));
    Ok(revoked.iter().try_for_each(|stored| target.enter(stored))?)
}

/// A secret has 128 random bits, so it needs neither salt nor a slow hash.
pub(super) fn hash(secret: &str) -> String {
    blake3::hash(secret.as_bytes()).to_string()
}

impl Role {
    pub fn may_send(self) -> bool {
        self != Self::Read
    }

    pub fn may_read(self) -> bool {
        self != Self::Ingest
    }
}

impl Token {
    pub fn is_in_force(&self) -> bool {
        self.revoked_at.is_none()
    }
}

impl Entry for StoredToken {
    const REGISTER: &str = "tokens";

    fn name(&self) -> String {
        self.hash.clone()
    }
}

fn check_name(name: &str) -> Result<()> {
    let is_plain = |it: char| it.is_alphanumeric() || "-_.@".contains(it);
    ensure!(
        name.len() <= LONGEST_NAME
            && name.starts_with(char::is_alphanumeric)
            && name.chars().all(is_plain),
        "a token's name has up to {LONGEST_NAME} bytes of letters, digits, `-`, `_`, `.` and `@`, \
         and starts with a letter or a digit"
    );
    Ok(())
}

fn in_force(store: &dyn Store, name: &str) -> Result<Vec<StoredToken>> {
    let mut all = store.entries::<StoredToken>()?;
    all.retain(|StoredToken { token, .. }| token.name == name && token.is_in_force());
    Ok(all)
}

/// In one write, so that no change is missing from the audit.
fn put(store: &mut dyn Store, stored: &StoredToken, change: DeedKind) -> Result<()> {
    let Token { name, project, role, .. } = &stored.token;
    let deed = Deed::new(project, user_name(), change, format!("{name}, with the role {role}"));
    Ok(store.put_entries(&[RawEntry::of(stored)?, RawEntry::of(&deed)?])?)
}
