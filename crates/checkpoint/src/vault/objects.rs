//! Content by its hash.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;

use rusqlite::{Connection, OptionalExtension, params};

use super::OBJECTS;
use crate::error::Doing;
use crate::{Error, ObjectId, Result, Vault};

pub(super) const LEVEL: i32 = 3;

/// Where an object's compressed bytes are.
pub(crate) enum Body {
    Inline(Vec<u8>),
    File { bytes: u64 },
}

impl Body {
    pub(crate) fn inline(bytes: &[u8]) -> Result<Self> {
        compress(bytes).map(Self::Inline)
    }
}

impl Vault {
    pub fn read(&self, id: ObjectId) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.copy(id, &mut bytes).map(|()| bytes)
    }

    /// What was written is sound only if this succeeds: the hash is checked at the end.
    pub(crate) fn copy(&self, id: ObjectId, out: &mut impl Write) -> Result<()> {
        let damaged = |error| Error::Damaged(format!("object {id}: {error}"));
        let mut source =
            BufReader::new(zstd::Decoder::new(self.open_object(id)?).map_err(damaged)?);
        let mut hasher = blake3::Hasher::new();
        while let piece @ [_, ..] = source.fill_buf().map_err(damaged)? {
            hasher.update(piece);
            out.write_all(piece).map_err(Error::Output)?;
            let length = piece.len();
            source.consume(length);
        }
        let is_sound = id == hasher.finalize().into();
        is_sound
            .then_some(())
            .ok_or_else(|| damaged(io::Error::other("it does not match its hash")))
    }

    fn open_object(&self, id: ObjectId) -> Result<Box<dyn Read>> {
        let path = self.object_path(id);
        Ok(match data(&self.connection(), id)? {
            Some(data) => Box::new(io::Cursor::new(data)),
            None => Box::new(File::open(&path).doing("read", path)?),
        })
    }

    pub(super) fn object_path(&self, id: ObjectId) -> PathBuf {
        self.folder.join(OBJECTS).join(id.to_string())
    }
}

pub(crate) fn has(connection: &Connection, id: ObjectId) -> Result<bool> {
    Ok(connection.prepare_cached("SELECT 1 FROM objects WHERE id = ?")?.exists([id])?)
}

pub(crate) fn insert(connection: &Connection, id: ObjectId, body: &Body) -> Result<()> {
    let (file_bytes, data) = match body {
        Body::Inline(data) => (None, Some(data)),
        Body::File { bytes } => (Some(bytes.cast_signed()), None),
    };
    connection
        .prepare_cached("INSERT INTO objects VALUES (?, ?, ?) ON CONFLICT DO NOTHING")?
        .execute(params![id, file_bytes, data])?;
    Ok(())
}

pub(crate) fn read_inline(connection: &Connection, id: ObjectId) -> Result<Vec<u8>> {
    decompress(&data(connection, id)?.unwrap_or_default())
}

/// `None` if it is in a file.
fn data(connection: &Connection, id: ObjectId) -> Result<Option<Vec<u8>>> {
    let mut select = connection.prepare_cached("SELECT data FROM objects WHERE id = ?")?;
    let row = select.query_row([id], |row| row.get(0)).optional()?;
    row.ok_or_else(|| Error::Damaged(format!("there is no object {id}")))
}

pub(super) fn compress(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut compressed = zstd::bulk::compress(bytes, LEVEL).map_err(Error::Output)?;
    compressed.shrink_to_fit();
    Ok(compressed)
}

pub(super) fn decompress(bytes: &[u8]) -> Result<Vec<u8>> {
    zstd::decode_all(bytes).map_err(|error| Error::Damaged(error.to_string()))
}
