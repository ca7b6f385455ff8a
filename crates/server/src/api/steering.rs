//! What a person can do to a live session: approve its calls, and steer it.

use axum::Extension;
use axum::extract::Path;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use wakeline_engine::control::{Approval, ApprovalAnswer, LiveState, Steering};

use super::sessions::AtSession;
use super::{Answer, Api};
use crate::access::{OnThisMachine, Owner};
use crate::extract::Payload;
use crate::ports::Ports;

#[derive(Deserialize, IntoParams)]
struct AtApproval {
    id: String,
}

#[derive(Serialize, ToSchema)]
struct Approvals {
    approvals: Vec<Approval>,
}

pub(super) fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(live_state))
        .routes(routes!(steer))
        .routes(routes!(approvals))
        .routes(routes!(answer_approval))
}

/// Whether a session is going, paused or stopped, and what of it waits for approval. Only for the owner
#[utoipa::path(get, path = "/sessions/{id}/live", params(AtSession), responses((status = OK, body = LiveState)))]
async fn live_state(_: Owner, api: Api, Path(at): Path<AtSession>) -> Answer<LiveState> {
    api.ask(move |catalogue| catalogue.live_state(&at.id)).await
}

/// Pauses, continues or stops a live session, or sends it a note. 403 unless it is the owner on the server's machine, and for an agent's own process, and 422 if it does not apply
#[utoipa::path(post, path = "/sessions/{id}/steer", params(AtSession), request_body = Steering, responses((status = OK, body = LiveState)))]
async fn steer(
    _: OnThisMachine,
    api: Api,
    Path(at): Path<AtSession>,
    Extension(ports): Extension<Ports>,
    Payload(steering): Payload<Steering>,
) -> Answer<LiveState> {
    api.ask(move |catalogue| catalogue.steer(&at.id, steering, ports.clients())).await
}

/// All that waits for approval, the oldest first. Only for the owner
#[utoipa::path(get, path = "/approvals", responses((status = OK, body = Approvals)))]
async fn approvals(_: Owner, api: Api) -> Answer<Approvals> {
    api.ask(|catalogue| Ok(Approvals { approvals: catalogue.approvals()? })).await
}

/// Approves or denies. 403 unless it is the owner on the server's machine, and for an agent's own process, and 404 if it no longer waits
#[utoipa::path(post, path = "/approvals/{id}", params(AtApproval), request_body = ApprovalAnswer, responses((status = OK, body = Approval)))]
async fn answer_approval(
    _: OnThisMachine,
    api: Api,
    Path(at): Path<AtApproval>,
    Extension(ports): Extension<Ports>,
    Payload(answer): Payload<ApprovalAnswer>,
) -> Answer<Approval> {
    api.ask(move |catalogue| catalogue.answer(at.id, answer, ports.clients())).await
}
