//! The one body type that layers pass along, and the few answers that the proxy gives itself.

use bytes::Bytes;
use http::header::CONTENT_TYPE;
use http::{HeaderValue, StatusCode};
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full};
use serde_json::{Value, json};

use crate::error::BoxError;

pub type Body = BoxBody<Bytes, BoxError>;
pub type Request = http::Request<Body>;
pub type Response = http::Response<Body>;
pub type NextFrame = Option<Result<hyper::body::Frame<Bytes>, BoxError>>;

pub fn boxed<B>(body: B) -> Body
where
    B: hyper::body::Body<Data = Bytes, Error: Into<BoxError>> + Send + Sync + 'static,
{
    body.map_err(Into::into).boxed()
}

pub(crate) fn json_response(status: StatusCode, json: &Value) -> Response {
    let mut response = Response::new(boxed(Full::from(json.to_string())));
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    response
}

/// The SDKs of OpenAI, Anthropic and Google all show `error.message`; those of AWS show `message`.
pub(crate) fn error_response(status: StatusCode, message: &str) -> Response {
    let message = format!("wakeline: {message}");
    let error = json!({ "type": "proxy_error", "message": message });
    json_response(status, &json!({ "type": "error", "error": error, "message": message }))
}
