//! Makes a round count whole. All that it writes is first stored as one row, from which the next
//! worker finishes it if this one dies.

use serde::{Deserialize, Serialize};

use crate::clickhouse::database::Database;
use crate::clickhouse::rows::{
    InterruptionRow, KeyRow, LinkRow, NameRow, ObservationRow, SessionRow, SpellRow, State,
    StepRow, tables,
};
use crate::clickhouse::sql::sql;
use crate::{Result, StoreError};

tables! {
    "journal": pub(in crate::clickhouse) struct JournalRow {
        slot: i64,
        #[serde(with = "serde_bytes")]
        body: Vec<u8>,
        version: i64,
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Writes {
    pub(super) observations: Vec<ObservationRow>,
    pub(super) keys: Vec<KeyRow>,
    pub(super) links: Vec<LinkRow>,
    pub(super) steps: Vec<StepRow>,
    pub(super) interruptions: Vec<InterruptionRow>,
    pub(super) spells: Vec<SpellRow>,
    pub(super) sessions: Vec<SessionRow>,
    pub(super) names: Vec<NameRow>,
    pub(super) state: State,
}

/// Finishes the round that was begun, if there is one.
pub(super) fn recover(database: &Database) -> Result<State> {
    let state = database.state()?;
    let begun = sql!("SELECT ?fields FROM journal WHERE version = ? LIMIT 1", state.version + 1);
    match database.one::<JournalRow>(begun)? {
        Some(entry) => postcard::from_bytes::<Writes>(&entry.body)?.apply(database),
        None => Ok(state),
    }
}

impl Writes {
    pub(super) fn commit(&self, database: &Database) -> Result<State> {
        let body = postcard::to_stdvec(self)?;
        database.insert(&[JournalRow { slot: 0, body, version: self.state.version }])?;
        self.apply(database)
    }

    /// A reader finds a row only after the rows that it leads to.
    fn apply(&self, database: &Database) -> Result<State> {
        database.insert(&self.observations)?;
        database.insert(&self.keys)?;
        database.insert(&self.links)?;
        database.insert(&self.steps)?;
        database.insert(&self.interruptions)?;
        database.insert(&self.spells)?;
        database.insert(&self.sessions)?;
        database.insert(&self.names)?;
        database.insert(&[self.state]).map(|()| self.state)
    }
}

impl From<postcard::Error> for StoreError {
    fn from(error: postcard::Error) -> Self {
        Self::Damaged(format!("in the journal, {error}"))
    }
}
