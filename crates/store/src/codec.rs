//! Values as every database stores them.

use std::ops::RangeInclusive;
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

/// All marks, in even stretches, for work on a large table that must not be one statement.
pub(crate) fn stretches_of_marks() -> impl Iterator<Item = RangeInclusive<i64>> {
    const LENGTH: i64 = 1 << 60;
    (-8..8).map(|stretch| stretch * LENGTH..=stretch * LENGTH + (LENGTH - 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stretches_hold_every_mark_once() {
        let (firsts, lasts): (Vec<_>, Vec<_>) =
            stretches_of_marks().map(|it| it.into_inner()).unzip();
        assert_eq!((firsts[0], lasts[lasts.len() - 1]), (i64::MIN, i64::MAX));
        assert!(firsts[1..].iter().zip(&lasts).all(|(first, last)| first - 1 == *last));
    }
}
