//! 4 GiB of spaces in each encoding, made at once by repeating one mebibyte.

use std::io::Write;

use flate2::Compression;
use flate2::write::{DeflateEncoder, GzEncoder};

use super::MIB;

const MEBIBYTES: usize = 4096;

/// Each with its name as a `Content-Encoding`.
pub(super) fn all() -> [(&'static str, Vec<u8>); 4] {
    [("gzip", gzip(b"")), ("zstd", zstd(b"")), ("deflate", deflate()), ("br", brotli())]
}

pub(super) fn gzip(opening: &[u8]) -> Vec<u8> {
    let member = |plain: &[u8]| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
        encoder.write_all(plain).unwrap();
        encoder.finish().unwrap()
    };
    [member(opening), member(&spaces()).repeat(MEBIBYTES)].concat()
}

pub(super) fn zstd(opening: &[u8]) -> Vec<u8> {
    let frame = |plain: &[u8]| zstd::encode_all(plain, 1).unwrap();
    [frame(opening), frame(&spaces()).repeat(MEBIBYTES)].concat()
}

/// After zlib's header. A block that was flushed ends on a byte, so another can follow it.
fn deflate() -> Vec<u8> {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(&spaces()).unwrap();
    encoder.flush().unwrap();
    [vec![0x78, 0xda], encoder.get_ref().repeat(MEBIBYTES)].concat()
}

/// As the reference encoder flushes the first mebibyte, and each later one.
fn brotli() -> Vec<u8> {
    let first = b"\xa7\xff\xff\x07\x40\x02\x24\x1e\x0b\x24\xf7\xfe\xc1\x00";
    let later = b"\xfa\xff\x7f\x00\x24\x00\xe2\xb0\x00\x74\xef\x1f\x0c";
    [first.to_vec(), later.repeat(MEBIBYTES - 1)].concat()
}

fn spaces() -> Vec<u8> {
    vec![b' '; MIB]
}
