//! Rows are compressed one by one. Most are a few hundred bytes of JSON, which shrink only with a
//! dictionary of their field names.

use std::cell::RefCell;
use std::io;

use zstd::bulk::{Compressor, Decompressor};

use crate::{Result, StoreError};

/// Part of the format: no stored row can be read without exactly these bytes.
const DICTIONARY: &[u8] = include_bytes!("dictionary.txt");
const LEVEL: i32 = 1;
/// Beyond this the dictionary only costs time.
const SMALL: usize = 4 << 10;

struct Contexts {
    small: Compressor<'static>,
    large: Compressor<'static>,
    decompressor: Decompressor<'static>,
}

thread_local! {
    /// Making one takes longer than using it.
    static CONTEXTS: RefCell<Option<Contexts>> = const { RefCell::new(None) };
}

pub(crate) fn compress(bytes: &[u8]) -> Vec<u8> {
    let frame = with_contexts(|it| {
        if bytes.len() < SMALL { &mut it.small } else { &mut it.large }.compress(bytes)
    });
    let mut frame = frame.expect("only a lack of memory makes compression fail");
    frame.shrink_to_fit();
    frame
}

pub(crate) fn decompress(frame: &[u8]) -> Result<Vec<u8>> {
    expand(frame).map_err(|error| StoreError::Damaged(error.to_string()))
}

fn expand(frame: &[u8]) -> io::Result<Vec<u8>> {
    let size = zstd::zstd_safe::get_frame_content_size(frame).ok().flatten();
    let size = size.ok_or_else(|| io::Error::other("a row is not compressed as it should be"))?;
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size as usize)?;
    with_contexts(|it| it.decompressor.decompress_to_buffer(frame, &mut bytes))?;
    Ok(bytes)
}

fn with_contexts<T>(work: impl FnOnce(&mut Contexts) -> io::Result<T>) -> io::Result<T> {
    CONTEXTS.with_borrow_mut(|contexts| match contexts {
        Some(contexts) => work(contexts),
        None => work(contexts.insert(Contexts {
            small: Compressor::with_dictionary(LEVEL, DICTIONARY)?,
            large: Compressor::new(LEVEL)?,
            decompressor: Decompressor::with_dictionary(DICTIONARY)?,
        })),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_dictionary_has_not_changed() {
        assert_eq!(&blake3::hash(DICTIONARY).to_hex()[..16], "6b7b0f0fce166bed");
    }
}
