//! Erasing a session, or a user, for good.

use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use wakeline_engine::retention::{Erasure, Whose, erase, preview_erasure};
use wakeline_engine::run::user_name;
use wakeline_model::SessionId;

use super::{Answer, Api};
use crate::extract::Payload;
use crate::refusal::Refusal;

/// It names a session or a user.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ErasureOrder {
    /// A whole id.
    session_id: Option<SessionId>,
    user: Option<String>,
    /// Only says what would go.
    #[serde(default)]
    dry_run: bool,
}

pub(super) fn routes() -> OpenApiRouter {
    OpenApiRouter::new().routes(routes!(erasure))
}

/// Erases a session, or all of a user's, for good. 409 while `wakeline run` records one of them
#[utoipa::path(post, path = "/erasures", request_body = ErasureOrder, responses((status = OK, body = Erasure)))]
async fn erasure(api: Api, Payload(order): Payload<ErasureOrder>) -> Answer<Erasure> {
    let whose = match (order.session_id, order.user) {
        (Some(session), None) => Whose::Session(session),
        (None, Some(user)) => Whose::User(user),
        _ => return Err(Refusal::malformed("name either a `session_id` or a `user`")),
    };
    let (tenant, by) = (api.tenant.clone(), api.caller.name().or_else(user_name));
    api.ask(move |_| match order.dry_run {
        true => preview_erasure(&tenant.home, &tenant.settings, &whose),
        false => erase(&tenant.home, &tenant.settings, &whose, by),
    })
    .await
}
