//! Every path that is served. `access` has the rules for who may use which.

use std::sync::Arc;

use axum::extract::Request;
use axum::response::Response;
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use http::{Method, StatusCode};
use serde_json::json;

use crate::receiver::Receiver;
use crate::refusal::Refusal;
use crate::{agentops, api, events, metrics, observations, otlp, pages};

/// A longer part of a path may be a key.
const LONGEST_SEGMENT: usize = 19;

/// They have no state of their own that is a project's: `access` hands that to each request.
pub fn all() -> Router {
    Router::new()
        .route("/", post(not_found))
        .route("/healthz", get(Json(json!({ "status": "ok" }))))
        .merge(otlp::routes())
        .merge(agentops::routes())
        .merge(events::routes())
        .merge(observations::routes())
        .merge(api::routes())
        .merge(pages::routes())
        .merge(metrics::routes())
        .fallback(not_found)
        .method_not_allowed_fallback(wrong_method)
}

/// axum adds the `Allow` header.
async fn wrong_method(method: Method) -> Refusal {
    let message = format!("this path takes no {method}; the header `Allow` lists its methods");
    Refusal::new(StatusCode::METHOD_NOT_ALLOWED, message)
}

/// Exporters seldom show their errors, so a wrong address is told here too.
async fn not_found(Extension(receiver): Extension<Arc<Receiver>>, request: Request) -> Response {
    let (method, path) = (request.method(), without_keys(request.uri().path()));
    let hint = if method == Method::GET && path.starts_with("/api/") {
        "/api/v1/openapi.json lists the API's paths"
    } else {
        "OTLP goes to /v1/traces and /v1/logs"
    };
    let message = format!("nothing is served at {method} {path}; {hint}");
    if method == Method::POST {
        receiver.warnings.about(&message);
    }
    Refusal::new(StatusCode::NOT_FOUND, message).answering(request.headers())
}

fn without_keys(path: &str) -> String {
    let segments = path.split('/').map(|it| if it.len() > LONGEST_SEGMENT { "…" } else { it });
    Vec::from_iter(segments).join("/")
}
