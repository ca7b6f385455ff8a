//! A session's files, and the way back.

use axum::extract::Path;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use wakeline_engine::checkpoints::{FileDiff, Place, Preview, RelPath, StepFiles};
use wakeline_engine::read::catalogue::RollbackOrder;

use super::sessions::{AtSession, AtStep};
use super::{Answer, Api};
use crate::access::{OnThisMachine, Owner};
use crate::extract::{Params, Payload};
use crate::refusal::Refusal;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct AtPath {
    /// As an answer has given it. Empty for the workspace itself.
    #[serde(default)]
    path: String,
}

pub(super) fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(files))
        .routes(routes!(diff))
        .routes(routes!(workspace))
        .routes(routes!(rollback))
}

/// The files that a step changed. Only for the owner
#[utoipa::path(get, path = "/sessions/{id}/steps/{step}/files", params(AtStep), responses((status = OK, body = StepFiles)))]
async fn files(_: Owner, api: Api, Path(at): Path<AtStep>) -> Answer<StepFiles> {
    api.ask(move |catalogue| catalogue.step_files(&at.id, &at.step)).await
}

/// How a step changed one file. Only for the owner, on the server's machine
#[utoipa::path(get, path = "/sessions/{id}/steps/{step}/files/diff", params(AtStep, AtPath), responses((status = OK, body = FileDiff)))]
async fn diff(
    _: OnThisMachine,
    api: Api,
    Path(at): Path<AtStep>,
    Params(file): Params<AtPath>,
) -> Answer<FileDiff> {
    let path = file.read()?.ok_or_else(|| Refusal::malformed("`path` must name a file"))?;
    api.ask(move |catalogue| catalogue.step_diff(&at.id, &at.step, &path)).await
}

/// A file or a folder as a step left it. Only for the owner, on the server's machine
#[utoipa::path(get, path = "/sessions/{id}/steps/{step}/workspace", params(AtStep, AtPath), responses((status = OK, body = Place)))]
async fn workspace(
    _: OnThisMachine,
    api: Api,
    Path(at): Path<AtStep>,
    Params(place): Params<AtPath>,
) -> Answer<Place> {
    let path = place.read()?;
    api.ask(move |catalogue| catalogue.place(&at.id, &at.step, path.as_ref())).await
}

/// Previews a rollback, or carries out the one previewed. Only for the owner, on the server's machine
#[utoipa::path(post, path = "/sessions/{id}/rollback", params(AtSession), request_body = RollbackOrder, responses((status = OK, body = Preview)))]
async fn rollback(
    _: OnThisMachine,
    api: Api,
    Path(at): Path<AtSession>,
    Payload(order): Payload<RollbackOrder>,
) -> Answer<Preview> {
    api.ask(move |catalogue| catalogue.roll_back(&at.id, order)).await
}

impl AtPath {
    fn read(&self) -> Result<Option<RelPath>, Refusal> {
        (!self.path.is_empty()).then(|| self.path.parse()).transpose().map_err(Refusal::malformed)
    }
}
