//! Two sessions side by side.

use axum::extract::Path;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use wakeline_engine::read::diff::{Diff, Passage};
use wakeline_model::SessionId;

use super::{Answer, Api};
use crate::extract::Params;
use crate::refusal::Refusal;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct AtSessions {
    /// Any of A's names.
    #[param(value_type = String)]
    id: SessionId,
    /// Any of B's.
    #[param(value_type = String)]
    other: SessionId,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Steps {
    /// The id or number of A's step, unless only B has one.
    a: Option<String>,
    /// That of B's, unless only A has one.
    b: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct StepDiff {
    difference: Vec<Passage>,
}

pub(super) fn routes() -> OpenApiRouter {
    OpenApiRouter::new().routes(routes!(diff_sessions)).routes(routes!(diff_steps))
}

/// Two sessions, aligned: where they part, and what that changed
#[utoipa::path(get, path = "/sessions/{id}/diff/{other}", params(AtSessions), responses((status = OK, body = Diff)))]
async fn diff_sessions(api: Api, Path(at): Path<AtSessions>) -> Answer<Diff> {
    let with_files = api.caller.is_owner();
    api.ask(move |catalogue| catalogue.diff([&at.id, &at.other], with_files)).await
}

/// How a step of one session differs from a step of another, line by line
#[utoipa::path(get, path = "/sessions/{id}/diff/{other}/steps", params(AtSessions, Steps), responses((status = OK, body = StepDiff)))]
async fn diff_steps(
    api: Api,
    Path(at): Path<AtSessions>,
    Params(Steps { a, b }): Params<Steps>,
) -> Answer<StepDiff> {
    if a.is_none() && b.is_none() {
        return Err(Refusal::malformed("`a` or `b` must name a step"));
    }
    api.ask(move |catalogue| {
        let steps = [(&at.id, a.as_deref()), (&at.other, b.as_deref())];
        Ok(StepDiff { difference: catalogue.diff_steps(steps)? })
    })
    .await
}
