//! What other Wakelines push.

use std::sync::Arc;

use axum::extract::Request;
use axum::routing::post;
use axum::{Extension, Json, Router};
pub(crate) use wakeline_engine::forward::team::PATH;
use wakeline_engine::forward::team::Receipt;

use crate::access::Caller;
use crate::receiver::Receiver;
use crate::refusal::Refusal;

/// Stands for the name of the token, where none was needed.
const NAMELESS: &str = "this machine";

pub(crate) fn routes() -> Router {
    Router::new().route(PATH, post(receive))
}

/// Takes what `wakeline push` sends
///
/// The body is for Wakeline alone. Other programs send events.
#[utoipa::path(
    post,
    path = PATH,
    operation_id = "push",
    tag = "events",
    request_body(content = String, content_type = "application/jsonl"),
    responses((status = OK, body = Receipt)),
)]
pub(crate) async fn receive(
    Extension(caller): Extension<Caller>,
    Extension(receiver): Extension<Arc<Receiver>>,
    request: Request,
) -> Result<Json<Receipt>, Refusal> {
    let (head, body) = request.into_parts();
    let sender = caller.name().unwrap_or_else(|| NAMELESS.to_owned());
    let taken = receiver.take(body, move |receiver, body| {
        receiver.store_pushed(&receiver.unpack(&head.headers, body)?, &sender)
    });
    let receipt = taken.await?;
    if let Some(rejection) = receipt.rejected.first() {
        receiver.warnings.about(&format!("refused a pushed record: {}", rejection.error));
    }
    Ok(Json(receipt))
}
