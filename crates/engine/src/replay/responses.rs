//! The responses that a replay gives in the provider's place.

use http::header::CONTENT_TYPE;
use http::{HeaderMap, HeaderValue, StatusCode};
use http_body_util::Full;
use serde_json::Value;
use wakeline_decode::{REPLAYED_HEADER, refusal};
use wakeline_model::Api;
use wakeline_proxy::{Response, boxed};

/// Whether these are the headers of such a response.
pub(crate) fn is_replayed(headers: &HeaderMap) -> bool {
    headers.contains_key(REPLAYED_HEADER)
}

pub(super) fn served(mut response: http::Response<Vec<u8>>) -> Response {
    response.headers_mut().insert(REPLAYED_HEADER, HeaderValue::from_static("1"));
    response.map(|body| boxed(Full::from(body)))
}

pub(super) fn refuse(api: Api, sentence: &str) -> Response {
    served(refusal(api, &format!("Wakeline: {sentence}.")).map(String::into_bytes))
}

pub(super) fn json(status: StatusCode, body: &Value) -> Response {
    let mut response = http::Response::new(body.to_string().into_bytes());
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    served(response)
}
