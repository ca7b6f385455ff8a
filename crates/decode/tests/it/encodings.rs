use std::borrow::Cow;
use std::io::{Read, Write};
use std::time::Duration;

use flate2::Compression;
use flate2::read::{DeflateEncoder, ZlibEncoder};
use wakeline_decode::{DecodeError, ResponseDecoder, decompress, decompress_within};
use wakeline_model::Api;

use crate::fixtures;
use crate::support::{Wire, gzip};

const TOO_LARGE: DecodeError = DecodeError::TooLarge { limit: 64 << 20 };

fn encoded(encoding: &str, body: Vec<u8>) -> Wire {
    Wire::ok(Api::Anthropic, body).header("content-encoding", encoding)
}

fn zstd(plain: &[u8]) -> Vec<u8> {
    zstd::encode_all(plain, 1).unwrap()
}

fn drained(mut encoder: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    encoder.read_to_end(&mut bytes).unwrap();
    bytes
}

fn in_every_encoding(plain: &[u8]) -> [Wire; 6] {
    [
        encoded("GZIP", gzip(plain)),
        encoded("deflate", drained(ZlibEncoder::new(plain, Compression::fast()))),
        encoded("deflate", drained(DeflateEncoder::new(plain, Compression::fast()))),
        encoded("br", drained(brotli::CompressorReader::new(plain, 4096, 3, 18))),
        encoded("zstd", zstd(plain)),
        encoded("zstd, gzip", gzip(&zstd(plain))),
    ]
}

#[test]
fn every_encoding_decodes_whole_and_byte_by_byte() {
    let plain = fixtures::anthropic().wire();
    for wire in in_every_encoding(&plain.body) {
        assert_eq!(decompress(&wire.headers, &wire.body).unwrap(), plain.body);
        let every_offset: Vec<_> = (0..wire.body.len()).collect();
        assert_eq!(wire.decode_split(&every_offset), plain.decode(), "{:?}", wire.headers);
    }
}

#[test]
fn a_plain_body_is_borrowed() {
    let wire = encoded("identity", b"{}".into());
    assert!(matches!(decompress(&wire.headers, &wire.body), Ok(Cow::Borrowed(b"{}"))));
}

#[test]
fn a_cut_body_is_an_error_that_names_its_encoding() {
    for wire in in_every_encoding(&fixtures::anthropic().wire().body) {
        let error = decompress(&wire.headers, &wire.body[..wire.body.len() / 2]).unwrap_err();
        let label = wire.headers["content-encoding"].to_str().unwrap().to_lowercase();
        let DecodeError::CorruptEncoding { encoding, .. } = error else { panic!("{error}") };
        assert!(label.contains(encoding), "{label}");
    }
}

#[test]
fn gzipped_events_are_decoded_as_they_come() {
    let (stream, wire) = (fixtures::anthropic(), fixtures::anthropic().wire().gzipped());
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Compression::fast());
    let mut decoder = ResponseDecoder::new(wire.api, wire.status, &wire.headers);
    for (frame, second) in stream.frames.iter().zip(0..) {
        encoder.write_all(frame).unwrap();
        encoder.flush().unwrap();
        decoder.push(&std::mem::take(encoder.get_mut()), Duration::from_secs(second));
    }
    let response = decoder.finish();
    assert_eq!(response.first_token_after, Some(Duration::from_secs(3)));
    assert_eq!(response.body, stream.wire().decode().body);
}

#[test]
fn a_plain_error_still_labelled_gzip_is_read() {
    let wire = encoded("gzip", br#"{"error": {"message": "No such model"}}"#.into()).status(404);
    assert_eq!(wire.reply().error.unwrap().message, "No such model");
}

#[test]
fn an_unknown_encoding_is_named_and_the_body_tried_as_it_is() {
    let plain = fixtures::anthropic().wire();
    let wire = encoded("utf-8", plain.body.clone());
    let problem = DecodeError::UnknownEncoding("utf-8".to_owned());
    assert_eq!(decompress(&wire.headers, &wire.body), Err(problem.clone()));
    assert_eq!(wire.decode().problem, Some(problem));
    assert_eq!(wire.reply(), plain.reply());
}

#[test]
fn a_bomb_stops_at_the_cap_and_what_came_before_is_kept() {
    let plain = fixtures::anthropic().wire();
    let mebibyte = zstd(&vec![b' '; 1 << 20]);
    let bomb = encoded("zstd", [zstd(&plain.body), zstd(b":"), mebibyte.repeat(10_000)].concat());
    assert_eq!(decompress(&bomb.headers, &bomb.body).err(), Some(TOO_LARGE));
    let response = bomb.decode();
    assert_eq!((response.problem, response.body), (Some(TOO_LARGE), plain.decode().body));
}

#[test]
fn a_lower_cap_holds_to_the_byte_in_every_encoding() {
    let plain = fixtures::anthropic().wire().body;
    for Wire { headers, body, .. } in in_every_encoding(&plain) {
        assert_eq!(decompress_within(plain.len(), &headers, &body).unwrap(), plain);
        let limit = plain.len() - 1;
        let refusal = decompress_within(limit, &headers, &body).err();
        assert_eq!(refusal, Some(DecodeError::TooLarge { limit }), "{headers:?}");
    }
}

#[test]
fn a_window_of_over_16_mib_is_refused() {
    // A frame's header, and one block that holds an `x`.
    let zstd = |log: u8| vec![0x28, 0xb5, 0x2f, 0xfd, 0, (log - 10) << 3, 9, 0, 0, b'x'];
    let fits = encoded("zstd", zstd(24));
    assert_eq!(decompress(&fits.headers, &fits.body).unwrap(), b"x".as_slice());
    for wire in [encoded("zstd", zstd(25)), encoded("br", vec![0x11, 30])] {
        let refusal = decompress(&wire.headers, &wire.body).err();
        assert_eq!(refusal, Some(DecodeError::WindowTooLarge { limit: 16 << 20 }));
    }
}

#[test]
fn more_than_three_encodings_are_refused() {
    let wire = encoded("zstd, zstd, zstd, zstd", zstd(&zstd(&zstd(&zstd(b"{}")))));
    let refusal = decompress(&wire.headers, &wire.body).err();
    assert!(matches!(refusal, Some(DecodeError::UnknownEncoding(_))), "{refusal:?}");
}
