//! A model's response: every framing, and every API's assembler and reader.
//!
//! The input is a [`Message`] that starts with a status and the request's path.

#![no_main]

use std::time::Duration;

use aws_smithy_eventstream::frame::write_message_to;
use aws_smithy_types::event_stream::{self, Header, HeaderValue};
use http::header::{CONTENT_ENCODING, CONTENT_TYPE};
use http::{Method, StatusCode, Uri};
use wakeline_decode::{
    Endpoint, Response, ResponseDecoder, endpoint, read_reply, render, with_reply_id,
};
use wakeline_fuzz::{Message, pieces};

const AWS_STREAM: &str = "application/vnd.amazon.eventstream";

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    check(input);
});
wakeline_fuzz::use_structured_mutator!();

fn check(input: &[u8]) -> Option<()> {
    let Message { start, mut headers, body } = Message::read(input)?;
    let (status, url) = start.split_once(' ')?;
    let (status, url) = (status.parse::<StatusCode>().ok()?, url.parse::<Uri>().ok()?);
    let Endpoint::Model(api) = endpoint(&Method::POST, &url) else { return None };
    // Encodings have a target of their own.
    headers.remove(CONTENT_ENCODING);
    let is_aws = headers.get(CONTENT_TYPE).is_some_and(|it| it == AWS_STREAM);
    let body = if is_aws { aws_frames(body)? } else { body.to_vec() };

    let decoder = || ResponseDecoder::new(api, status, &headers);
    let mut response = decode(decoder(), [body.as_slice()]);
    if !has_late_byte_order_mark(&body) {
        assert_eq!(decode(decoder(), pieces(&body)), response, "the split matters");
    }

    let reply = read_reply(api, status, &response.body);
    assert!(status.as_u16() < 400 || reply.error.is_some(), "a failure has no error");

    with_reply_id(api, &mut response.body, str::to_uppercase);
    let rendered = render(api, &url, true, &response.body);
    let decoder = ResponseDecoder::new(api, rendered.status(), rendered.headers());
    decode(decoder, [rendered.body().as_slice()]);
    Some(())
}

fn decode<'a>(mut decoder: ResponseDecoder, body: impl IntoIterator<Item = &'a [u8]>) -> Response {
    body.into_iter().for_each(|piece| decoder.push(piece, Duration::ZERO));
    decoder.finish()
}

/// After white space, one is skipped only where it begins a piece.
fn has_late_byte_order_mark(body: &[u8]) -> bool {
    body.windows(3).skip(1).any(|bytes| bytes == "\u{feff}".as_bytes())
}

/// A frame for each line of `HEADER=VALUE PAYLOAD`, as no mutation would get the checksums right.
fn aws_frames(lines: &[u8]) -> Option<Vec<u8>> {
    let mut frames = Vec::new();
    for line in str::from_utf8(lines).ok()?.lines() {
        let (header, payload) = line.split_once(' ')?;
        let (name, value) = header.split_once('=')?;
        let header = Header::new(name.to_owned(), HeaderValue::String(value.to_owned().into()));
        let message = event_stream::Message::new(payload.to_owned()).add_header(header);
        write_message_to(&message, &mut frames).ok()?;
    }
    Some(frames)
}
