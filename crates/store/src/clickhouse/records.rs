//! The small tables that any process writes: entries, bookmarks, deliveries and the secret.

use wakeline_model::{Mark, StepId};

use super::database::Database;
use super::rows::{Table, tables};
use super::sql::{live, live_columns, sql, starts_with};
use super::{ClickHouseStore, now};
use crate::{Delivery, Outbox, RawEntry, Registry, Result};

tables! {
    "entries": struct EntryRow {
        register: String,
        name: String,
        body: String,
        version: i64,
    }

    "bookmarks": struct BookmarkRow {
        name: String,
        value: String,
        version: i64,
    }

    "deliveries": pub(super) struct DeliveryRow {
        destination: i64,
        step: String,
        root: String,
    }

    "secrets": struct SecretRow {
        slot: i64,
        #[serde(with = "serde_bytes")]
        secret: Vec<u8>,
        version: i64,
    }
}

impl Registry for ClickHouseStore {
    fn put_entries(&mut self, entries: &[RawEntry]) -> Result<()> {
        let versions = self.database.next_version::<EntryRow>()?..;
        let row = |(RawEntry { register, name, body }, version)| EntryRow {
            register,
            name,
            body,
            version,
        };
        self.database.insert(&Vec::from_iter(entries.iter().cloned().zip(versions).map(row)))
    }

    fn raw_entries(&self, register: Option<&str>, name: Option<&str>) -> Result<Vec<RawEntry>> {
        let query = live::<EntryRow>()
            .and_all(register.map(|register| sql!("register = ?", register)))
            .and_all(name.map(|name| sql!("name = ?", name)));
        let rows = self.database.select(query.then("ORDER BY register, name"))?;
        let entry = |EntryRow { register, name, body, .. }| RawEntry { register, name, body };
        Ok(rows.into_iter().map(entry).collect())
    }
}

impl Outbox for ClickHouseStore {
    fn deliveries(&self, destination: Mark, steps: &[&StepId]) -> Result<Vec<Delivery>> {
        let rows = self.database.among(steps.iter().map(|step| step.as_str()), |steps| {
            live::<DeliveryRow>().and(sql!("destination = ? AND step IN ?", destination.0, steps))
        })?;
        let delivery = |row: DeliveryRow| Delivery { step: row.step.into(), root: row.root.into() };
        Ok(rows.into_iter().map(delivery).collect())
    }

    fn note_deliveries(&mut self, destination: Mark, deliveries: &[Delivery]) -> Result<()> {
        let row = |Delivery { step, root }: &Delivery| DeliveryRow {
            destination: destination.0,
            step: step.to_string(),
            root: root.to_string(),
        };
        self.database.insert(&Vec::from_iter(deliveries.iter().map(row)))
    }
}

impl ClickHouseStore {
    /// The secret behind the digests of all that write here. It is the first that was proposed.
    pub fn shared_secret(&self, proposed: &[u8]) -> Result<Vec<u8>> {
        loop {
            match self.database.one::<SecretRow>(live::<SecretRow>())? {
                Some(row) => return Ok(row.secret),
                None => {
                    let row = SecretRow { slot: 0, secret: proposed.to_vec(), version: -now() };
                    self.database.insert(&[row])?;
                }
            }
        }
    }
}

impl Database {
    pub(super) fn bookmark(&self, name: &str) -> Result<Option<String>> {
        Ok(self.rows_with::<BookmarkRow>("name", [name])?.pop().map(|row| row.value))
    }

    pub(super) fn bookmarks(&self, prefix: &str) -> Result<Vec<(String, String)>> {
        self.select(live_columns::<BookmarkRow>("name, value").and(starts_with("name", prefix)))
    }

    pub(super) fn set_bookmarks(&self, bookmarks: &[(String, String)]) -> Result<()> {
        let row = |((name, value), version)| BookmarkRow { name, value, version };
        self.insert(&Vec::from_iter(bookmarks.iter().cloned().zip(now()..).map(row)))
    }

    /// Above any in the table, though that came from a faster clock.
    pub(super) fn next_version<T: Table>(&self) -> Result<i64> {
        let highest = self.one::<i64>(sql!(format!("SELECT max(version) FROM {}", T::TABLE)))?;
        Ok(now().max(highest.unwrap_or_default() + 1))
    }
}
