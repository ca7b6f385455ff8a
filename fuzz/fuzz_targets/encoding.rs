//! A body's content encodings, undone at once and piece by piece.
//!
//! The input is the value of `Content-Encoding` on a line, and the body.

#![no_main]

use std::time::Duration;

use http::header::CONTENT_ENCODING;
use http::{HeaderMap, HeaderValue, StatusCode};
use wakeline_decode::{ResponseDecoder, decompress};
use wakeline_fuzz::{first_line, pieces};
use wakeline_model::Api;

const CAP: usize = 64 << 20;
/// Looking for frames in more would only slow the search.
const MOST_FRAMED: usize = 64 << 10;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    check(input);
});

fn check(input: &[u8]) -> Option<()> {
    let (names, body) = first_line(input)?;
    let headers = HeaderMap::from_iter([(CONTENT_ENCODING, HeaderValue::try_from(names).ok()?)]);

    let length = decompress(&headers, body).ok()?.len();
    assert!(length <= CAP, "{length} bytes are over the cap");

    if length <= MOST_FRAMED {
        let mut decoder = ResponseDecoder::new(Api::OpenaiChat, StatusCode::OK, &headers);
        pieces(body).for_each(|piece| decoder.push(piece, Duration::ZERO));
        decoder.finish();
    }
    Some(())
}
