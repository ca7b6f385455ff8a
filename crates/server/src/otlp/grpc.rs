//! gRPC's framing of a unary call. A generated service would decompress and decode on the async
//! threads, before admission, and fail a whole batch for one bad string.

use std::future::ready;

use axum::body::Body;
use axum::response::{IntoResponse, Response};
use bytes::BufMut;
use http::header::{CONTENT_ENCODING, CONTENT_TYPE};
use http::{HeaderMap, HeaderName, HeaderValue};
use http_body_util::{BodyExt, Full};
use prost::Message;

use crate::refusal::Refusal;

/// A flag for compression, and the length.
const PREFIX_BYTES: usize = 5;

/// The message, and the headers that it would have over HTTP.
pub(super) fn message(
    headers: &HeaderMap,
    mut body: Vec<u8>,
) -> Result<(HeaderMap, Vec<u8>), Refusal> {
    let is_compressed = match body.split_first_chunk::<PREFIX_BYTES>() {
        Some(([flag, length @ ..], rest)) if u32::from_be_bytes(*length) as usize == rest.len() => {
            *flag != 0
        }
        _ => return Err(Refusal::malformed("the call must hold exactly one message")),
    };
    body.drain(..PREFIX_BYTES);
    let encoding = headers.get("grpc-encoding").filter(|_| is_compressed);
    Ok((encoding.map(|name| (CONTENT_ENCODING, name.clone())).into_iter().collect(), body))
}

pub(super) fn response(message: &impl Message) -> Response {
    let mut frame = vec![0];
    frame.put_u32(message.encoded_len() as u32);
    frame.extend(message.encode_to_vec());
    let ok = [(HeaderName::from_static("grpc-status"), HeaderValue::from(0))];
    let body = Full::from(frame).with_trailers(ready(Some(Ok(HeaderMap::from_iter(ok)))));
    ([(CONTENT_TYPE, "application/grpc")], Body::new(body)).into_response()
}
