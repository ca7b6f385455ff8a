//! Wakeline's own events, in and out.

pub(crate) mod stream;

use std::sync::Arc;

use axum::extract::Request;
use axum::routing::post;
use axum::{Extension, Json, Router};
use http::{HeaderMap, StatusCode};
use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;
use wakeline_decode::events::{Decoded, Decoder};
use wakeline_decode::{check_values, mend_utf8};
use wakeline_engine::new_session_id;
use wakeline_model::NameOrigin;

use crate::receiver::{LONGEST_NAME, Receiver};
use crate::refusal::Refusal;

pub(crate) const PATH: &str = "/api/v1/events";

#[derive(Serialize, ToSchema)]
pub(crate) struct Receipt {
    accepted: usize,
    rejected: Vec<Rejected>,
    /// How many more were rejected than the 1,000 that are listed.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    unlisted: Option<usize>,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Rejected {
    line: usize,
    error: String,
}

pub(crate) fn routes() -> Router {
    Router::new().route(PATH, post(receive).get(stream::follow))
}

/// Takes events, as `events.schema.json` describes them
///
/// On loopback this needs no token until there is an ingest token.
#[utoipa::path(
    post,
    path = PATH,
    operation_id = "send_events",
    tag = "events",
    request_body(content = String, content_type = "application/jsonl"),
    responses(
        (status = OK, body = Receipt),
        (status = MULTI_STATUS, body = Receipt, description = "Some were rejected"),
        (status = BAD_REQUEST, body = Receipt, description = "All were rejected"),
    ),
)]
pub(crate) async fn receive(
    Extension(receiver): Extension<Arc<Receiver>>,
    request: Request,
) -> Result<(StatusCode, Json<Receipt>), Refusal> {
    let (head, body) = request.into_parts();
    let taken = receiver.take(body, move |receiver, body| {
        let body = receiver.unpack(&head.headers, body)?;
        check_values(&body)?;
        let Decoded { reports, accepted, rejected } =
            decoder(&head.headers)?.decode_all(&mend_utf8(&body));
        let unlisted = Some(rejected.unlisted()).filter(|count| *count > 0);
        let rejected =
            rejected.iter().map(|it| Rejected { line: it.line, error: it.error.to_string() });
        receiver.store([reports])?;
        Ok(Receipt { accepted, rejected: rejected.collect(), unlisted })
    });
    let receipt = taken.await?;
    let Some(Rejected { error, .. }) = receipt.rejected.first() else {
        return Ok((StatusCode::OK, Json(receipt)));
    };
    receiver.warnings.about(&format!("refused an event: {error}"));
    let status =
        if receipt.accepted > 0 { StatusCode::MULTI_STATUS } else { StatusCode::BAD_REQUEST };
    Ok((status, Json(receipt)))
}

fn decoder(headers: &HeaderMap) -> Result<Decoder, Refusal> {
    let given = |name: &str| match headers.get(name).filter(|value| !value.is_empty()) {
        Some(value) if value.len() > LONGEST_NAME => {
            Err(Refusal::malformed(format!("the header {name} is over {LONGEST_NAME} bytes")))
        }
        value => Ok(value.map(|value| mend_utf8(value.as_bytes()).into_owned())),
    };
    let delivery = given("idempotency-key")?.unwrap_or_else(|| new_session_id().to_string());
    let decoder = Decoder::of_delivery(delivery, Timestamp::now());
    Ok(match given("x-wakeline-session")? {
        Some(session) => decoder.in_session(NameOrigin::Agent, session),
        None => decoder,
    })
}
