//! An error as each API's provider words it, so that its clients show it and do not try again.

use http::header::CONTENT_TYPE;
use http::{HeaderName, HeaderValue, Response, StatusCode};
use serde_json::json;
use wakeline_model::Api;

pub fn refusal(api: Api, message: &str) -> Response<String> {
    let kind = "invalid_request_error";
    let body = match api {
        Api::Anthropic => json!({ "type": "error", "error": { "type": kind, "message": message } }),
        Api::OpenaiChat | Api::OpenaiResponses | Api::Embeddings => {
            json!({ "error": { "message": message, "type": kind, "param": null, "code": "stopped" } })
        }
        Api::Gemini => {
            json!({ "error": { "code": 400, "message": message, "status": "FAILED_PRECONDITION" } })
        }
        Api::BedrockConverse => json!({ "__type": "ValidationException", "message": message }),
        Api::Ollama => json!({ "error": message }),
    };
    let mut response = Response::new(body.to_string());
    *response.status_mut() = StatusCode::BAD_REQUEST;
    response.headers_mut().extend([
        (CONTENT_TYPE, HeaderValue::from_static("application/json")),
        (HeaderName::from_static("x-should-retry"), HeaderValue::from_static("false")),
    ]);
    response
}
