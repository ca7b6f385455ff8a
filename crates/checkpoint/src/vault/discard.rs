//! Drops the checkpoints that the vault's owner has no more use for.

use std::collections::{HashMap, HashSet};

use rusqlite::Connection;

use super::lock::Lock;
use super::pins::{self, Pin};
use crate::{Result, Vault};

/// A checkpoint that is in use, or that an undo needs, is never among them.
#[derive(Debug, Clone, Default)]
pub struct Unwanted<'a> {
    /// These, even if the vault is [sparing](Vault::sparing) them.
    pub series: HashSet<&'a str>,
    /// In each folder, all but this many of the last that are in a series, and as many that were
    /// made by hand. A series with one of those stays whole, as its changes build on each other.
    pub beyond_last: Option<u32>,
}

struct Row {
    id: String,
    folder: Vec<u8>,
    series: Option<String>,
}

impl Vault {
    pub fn count(&self, unwanted: &Unwanted<'_>) -> Result<usize> {
        let spared = self.spared_from(unwanted)?;
        self.write(|connection| Ok(self.ids_of(connection, unwanted, spared)?.len()))
    }

    /// Returns how many went. What only they held is overwritten, and its space returned.
    pub fn discard(&self, unwanted: &Unwanted<'_>) -> Result<usize> {
        // Snapshots wait for a collection, so there is none for nothing.
        if self.count(unwanted)? == 0 {
            return Ok(0);
        }
        let (turn, spared) =
            (Lock::exclusive(&self.collection_lock())?, self.spared_from(unwanted)?);
        self.connection().pragma_update(None, "secure_delete", true)?;
        let discarded = self.write(|connection| {
            let ids = self.ids_of(connection, unwanted, spared)?;
            let mut delete = connection.prepare("DELETE FROM checkpoints WHERE id = ?")?;
            ids.iter().map(|id| Ok(delete.execute([id])?)).sum()
        })?;
        self.collect(&turn, None).map(|_| discarded)
    }

    fn spared_from(&self, unwanted: &Unwanted<'_>) -> Result<Vec<Pin>> {
        if unwanted.beyond_last.is_some() { pins::asked_for(self) } else { Ok(Vec::new()) }
    }

    fn ids_of(
        &self,
        connection: &Connection,
        unwanted: &Unwanted<'_>,
        spared: Vec<Pin>,
    ) -> Result<Vec<String>> {
        let pins = [pins::in_force(connection, self)?, spared].concat();
        let pinned = HashSet::<_>::from_iter(pins.iter().filter_map(|pin| match pin {
            Pin::Checkpoint(id) => Some(id.as_str()),
            Pin::Tree(_) | Pin::Content(_) => None,
        }));
        let rows = latest_first(connection)?;
        let (mut places, mut staying) = (HashMap::new(), HashSet::new());
        for row in &rows {
            let place: &mut u32 = places.entry((&row.folder, row.series.is_some())).or_default();
            *place += 1;
            if unwanted.beyond_last.is_none_or(|last| *place <= last) || pinned.contains(&*row.id) {
                staying.insert(row.group());
            }
        }
        let is_named =
            |row: &Row| row.series.as_deref().is_some_and(|it| unwanted.series.contains(it));
        let goes = |row: &&Row| is_named(row) || !staying.contains(row.group());
        Ok(rows
            .iter()
            .filter(goes)
            .filter(|it| !pinned.contains(&*it.id))
            .map(|it| it.id.clone())
            .collect())
    }
}

impl Row {
    fn group(&self) -> &str {
        self.series.as_ref().unwrap_or(&self.id)
    }
}

fn latest_first(connection: &Connection) -> Result<Vec<Row>> {
    let sql = "SELECT id, folder, series FROM checkpoints ORDER BY number DESC";
    let mut select = connection.prepare(sql)?;
    let rows = select.query_map([], |row| {
        Ok(Row { id: row.get(0)?, folder: row.get(1)?, series: row.get(2)? })
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}
