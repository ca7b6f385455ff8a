//! Values as columns.

use std::str::FromStr;

use rusqlite::Row;
use serde::de::DeserializeOwned;

pub(super) use crate::codec::{nanos, pack, time};
use crate::compression::decompress;
use crate::{Period, Result, StoreError};

pub(super) fn word<T: FromStr>(row: &Row<'_>, column: usize) -> Result<T> {
    crate::codec::word(&String::from_utf8_lossy(bytes(row, column)?))
}

pub(super) fn bounds(period: Period) -> (i64, i64) {
    (period.since.map_or(i64::MIN, nanos), period.until.map_or(i64::MAX, nanos))
}

pub(super) fn limit(limit: Option<usize>) -> i64 {
    limit.and_then(|limit| limit.try_into().ok()).unwrap_or(-1)
}

pub(super) fn json<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> Result<T> {
    Ok(serde_json::from_slice(bytes(row, column)?)?)
}

pub(super) fn decompressed(row: &Row<'_>, column: usize) -> Result<Vec<u8>> {
    decompress(bytes(row, column)?)
}

pub(super) fn unpack<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> Result<T> {
    crate::codec::unpack(bytes(row, column)?)
}

fn bytes<'a>(row: &'a Row<'_>, column: usize) -> Result<&'a [u8]> {
    row.get_ref(column)?.as_bytes().map_err(|error| StoreError::Damaged(error.to_string()))
}
