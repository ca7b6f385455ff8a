//! Small records that belong to no session, such as tokens. A rebuild leaves them alone.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Result, Store};

/// A kind of record. Its JSON is part of the format.
pub trait Entry: Serialize + DeserializeOwned {
    const REGISTER: &str;

    /// A later entry of this name replaces it.
    fn name(&self) -> String;
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RawEntry {
    pub register: String,
    pub name: String,
    /// JSON.
    pub body: String,
}

pub trait Registry {
    fn put_entries(&mut self, entries: &[RawEntry]) -> Result<()>;

    /// In order of register and name. `None` takes any.
    fn raw_entries(&self, register: Option<&str>, name: Option<&str>) -> Result<Vec<RawEntry>>;
}

impl dyn Store + '_ {
    pub fn enter<E: Entry>(&mut self, entry: &E) -> Result<()> {
        self.put_entries(&[RawEntry::of(entry)?])
    }

    pub fn entry<E: Entry>(&self, name: &str) -> Result<Option<E>> {
        self.raw_entries(Some(E::REGISTER), Some(name))?.first().map(RawEntry::read).transpose()
    }

    /// In order of name.
    pub fn entries<E: Entry>(&self) -> Result<Vec<E>> {
        self.raw_entries(Some(E::REGISTER), None)?.iter().map(RawEntry::read).collect()
    }
}

impl RawEntry {
    pub fn of<E: Entry>(entry: &E) -> Result<Self> {
        let (register, body) = (E::REGISTER.to_owned(), serde_json::to_string(entry)?);
        Ok(Self { register, name: entry.name(), body })
    }

    fn read<E: Entry>(&self) -> Result<E> {
        Ok(serde_json::from_str(&self.body)?)
    }
}
