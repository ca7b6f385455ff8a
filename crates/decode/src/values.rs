//! The limit on the number of values. One can take two bytes to send and 72 or more to hold, so
//! the limit on a body's size does not bound its memory.

use memchr::memchr_iter;

use crate::DecodeError;

/// The largest reply of an embeddings API has 2,048 vectors of 3,072 numbers, which is 6.3 million.
pub(crate) const MOST_VALUES: usize = 8_000_000;

/// Refuses JSON that has too many values to be parsed. It does not read a text too short for that.
pub fn check_values(json: &[u8]) -> Result<(), DecodeError> {
    let fits = json.len() <= MOST_VALUES || count_values(json) <= MOST_VALUES;
    fits.then_some(()).ok_or(DecodeError::TooManyValues)
}

/// At most how many there are below the top, as each takes a comma or opens its array or object.
/// Those bytes count in a string too, since attributes and tools' arguments are parsed in turn.
pub(crate) fn count_values(json: &[u8]) -> usize {
    b",[{".iter().map(|&byte| memchr_iter(byte, json).count()).sum()
}
