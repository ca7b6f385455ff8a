//! Values as columns.

use std::str::FromStr;

use jiff::{SignedDuration, Timestamp};
use rusqlite::Row;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::compression::{compress, decompress};
use crate::{Period, Result, StoreError};

pub(super) fn nanos(time: Timestamp) -> i64 {
    time.as_nanosecond().clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

pub(super) fn time(nanos: i64) -> Timestamp {
    Timestamp::UNIX_EPOCH + SignedDuration::from_nanos(nanos)
}

pub(super) fn word<T: FromStr>(row: &Row<'_>, column: usize) -> Result<T> {
    let word = String::from_utf8_lossy(bytes(row, column)?);
    word.parse().map_err(|_| StoreError::Damaged(format!("unknown word `{word}`")))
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

/// Compressed JSON.
pub(super) fn pack(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut json = Vec::with_capacity(4 << 10);
    serde_json::to_writer(&mut json, value)?;
    Ok(compress(&json))
}

pub(super) fn unpack<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> Result<T> {
    Ok(serde_json::from_slice(&decompressed(row, column)?)?)
}

fn bytes<'a>(row: &'a Row<'_>, column: usize) -> Result<&'a [u8]> {
    row.get_ref(column)?.as_bytes().map_err(|error| StoreError::Damaged(error.to_string()))
}
