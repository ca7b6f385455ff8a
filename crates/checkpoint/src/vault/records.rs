//! The checkpoints: snapshots that have an id.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Params, Row, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::objects;
use crate::path::{bytes_of, path_of};
use crate::{CheckpointId, DatedChange, Error, RelPath, Result, Snapshot, TreeId, Vault};

#[derive(Debug, Clone)]
pub struct Checkpoint {
    pub id: CheckpointId,
    pub folder: PathBuf,
    /// `None` for one made by hand.
    pub series: Option<String>,
    pub snapshot: Snapshot,
    pub note: serde_json::Value,
}

impl Vault {
    /// Latest first.
    pub fn find(&self, id_prefix: &str) -> Result<Vec<Checkpoint>> {
        self.select(
            "id >= ?1 AND id < ?1 || 'g' AND instr(id, ?1) ORDER BY number DESC",
            [id_prefix],
        )
    }

    /// Oldest first.
    pub fn series(&self, series: &str) -> Result<Vec<Checkpoint>> {
        self.select("series = ? ORDER BY number", [series])
    }

    pub fn last_of(&self, series: &str) -> Result<Option<Checkpoint>> {
        Ok(self.select("series = ? ORDER BY number DESC LIMIT 1", [series])?.pop())
    }

    /// Latest first.
    pub fn in_folder(&self, folder: &Path, limit: Option<usize>) -> Result<Vec<Checkpoint>> {
        let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        let limit = limit.and_then(|limit| i64::try_from(limit).ok()).unwrap_or(-1);
        self.select("folder = ? ORDER BY number DESC LIMIT ?", params![bytes_of(&folder), limit])
    }

    /// Those since the one before it in its series, as they were dated when it was kept.
    pub fn changes_of(&self, checkpoint: &Checkpoint) -> Result<Vec<DatedChange>> {
        let (sql, id) = ("SELECT base, dates FROM checkpoints WHERE id = ?", &checkpoint.id);
        let row = self.connection().query_row(sql, [id.as_str()], |row| row.try_into());
        let (base, dates): (Option<_>, Vec<u8>) = row.optional()?.ok_or_else(|| dropped(id))?;
        let Some(base) = base else { return Ok(Vec::new()) };
        let dates: BTreeMap<RelPath, Option<Timestamp>> = unpack(&dates)?;
        let changes = self.changes(TreeId(base), checkpoint.snapshot.tree)?.into_iter();
        let dated = changes
            .map(|change| DatedChange { at: dates.get(&change.path).copied().flatten(), change });
        Ok(dated.collect())
    }

    fn select(&self, condition: &str, values: impl Params) -> Result<Vec<Checkpoint>> {
        let connection = self.connection();
        let sql = format!("SELECT id, folder, series, record FROM checkpoints WHERE {condition}");
        connection.prepare_cached(&sql)?.query_and_then(values, Checkpoint::from_row)?.collect()
    }
}

impl Checkpoint {
    fn from_row(row: &Row<'_>) -> Result<Self> {
        let (id, folder, series, record): (_, Vec<u8>, _, Vec<u8>) = row.try_into()?;
        let (snapshot, note) = unpack(&record)?;
        Ok(Self { id: CheckpointId(id), folder: path_of(&folder).into(), series, snapshot, note })
    }

    pub(crate) fn insert(
        &self,
        connection: &Connection,
        base: Option<TreeId>,
        changes: &[DatedChange],
    ) -> Result<()> {
        let Self { id, folder, series, snapshot, note } = self;
        if !objects::has(connection, snapshot.tree.0)? {
            return Err(Error::Damaged(format!("there is no tree {}", snapshot.tree)));
        }
        let dates: BTreeMap<_, _> = changes.iter().map(|it| (&it.change.path, it.at)).collect();
        let (tree, base) = (snapshot.tree.0, base.map(|base| base.0));
        let (record, dates) = (pack(&(snapshot, note))?, pack(&dates)?);
        connection.execute(
            "INSERT INTO checkpoints VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
            params![id.as_str(), bytes_of(folder), series, tree, base, record, dates],
        )?;
        Ok(())
    }
}

impl CheckpointId {
    pub(crate) fn random(connection: &Connection) -> Result<Self> {
        Ok(Self(connection.query_row("SELECT lower(hex(randomblob(6)))", [], |row| row.get(0))?))
    }

    pub(crate) fn ensure_stored(&self, connection: &Connection) -> Result<()> {
        let mut select = connection.prepare("SELECT 1 FROM checkpoints WHERE id = ?")?;
        if select.exists([self.as_str()])? { Ok(()) } else { Err(dropped(self)) }
    }
}

fn dropped(id: &CheckpointId) -> Error {
    Error::Damaged(format!("checkpoint {id} was dropped to keep within the quota"))
}

fn pack(value: &impl Serialize) -> Result<Vec<u8>> {
    objects::compress(&serde_json::to_vec(value)?)
}

fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    Ok(serde_json::from_slice(&objects::decompress(bytes)?)?)
}
