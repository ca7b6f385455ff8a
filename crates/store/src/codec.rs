//! Values as every database stores them.

use std::str::FromStr;

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::compression::{compress, decompress};
use crate::{Result, StoreError};

pub(crate) fn nanos(time: Timestamp) -> i64 {
    time.as_nanosecond().clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

pub(crate) fn time(nanos: i64) -> Timestamp {
    Timestamp::UNIX_EPOCH + SignedDuration::from_nanos(nanos)
}

pub(crate) fn word<T: FromStr>(word: &str) -> Result<T> {
    word.parse().map_err(|_| StoreError::Damaged(format!("unknown word `{word}`")))
}

/// Compressed JSON.
pub(crate) fn pack(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut json = Vec::with_capacity(4 << 10);
    serde_json::to_writer(&mut json, value)?;
    Ok(compress(&json))
}

pub(crate) fn unpack<T: DeserializeOwned>(packed: &[u8]) -> Result<T> {
    Ok(serde_json::from_slice(&decompress(packed)?)?)
}
