//! Sessions, and their steps.

use axum::Json;
use axum::extract::Path;
use axum::response::IntoResponse;
use http::header::CONTENT_TYPE;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use wakeline_engine::read::SessionView;
use wakeline_engine::read::catalogue::{
    CallContext, Excerpt, Inspection, Media, Paging, RawCall, Scope, SessionPage, SessionQuery,
    Structure,
};
use wakeline_model::{Annotation, SessionId, StepId};

use super::{Answer, Api};
use crate::extract::{Params, Payload};
use crate::refusal::Refusal;

const MOST_EXCERPTS: usize = 100;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub(super) struct AtSession {
    /// Any of its names.
    #[param(value_type = String)]
    pub(super) id: SessionId,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub(super) struct AtStep {
    #[param(value_type = String)]
    pub(super) id: SessionId,
    /// Its id or its number.
    pub(super) step: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Extent {
    /// Only about this many steps, which is quick however long the session is.
    first: Option<usize>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Rows {
    /// Up to 100 ids, with commas between.
    steps: String,
    /// The most characters of each body: 200 unless given.
    length: Option<usize>,
}

#[derive(Serialize, ToSchema)]
struct Excerpts {
    excerpts: Vec<Excerpt>,
}

pub(super) fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(sessions))
        .routes(routes!(session))
        .routes(routes!(marks))
        .routes(routes!(excerpts))
        .routes(routes!(step))
        .routes(routes!(context))
        .routes(routes!(raw))
        .routes(routes!(media))
}

/// The sessions that were active in a period
#[utoipa::path(get, path = "/sessions", params(Scope, SessionQuery, Paging), responses((status = OK, body = SessionPage)))]
async fn sessions(
    api: Api,
    Params(scope): Params<Scope>,
    Params(query): Params<SessionQuery>,
    Params(paging): Params<Paging>,
) -> Answer<SessionPage> {
    api.ask(move |catalogue| catalogue.sessions(&scope, &query, paging)).await
}

/// A session's tree, without content
#[utoipa::path(get, path = "/sessions/{id}", params(AtSession, Extent), responses((status = OK, body = Structure)))]
async fn session(
    api: Api,
    Path(at): Path<AtSession>,
    Params(extent): Params<Extent>,
) -> Answer<Structure> {
    let mut structure = api.ask(move |it| it.structure(&at.id, extent.first)).await?;
    structure.has_checkpoints &= api.caller.is_owner();
    Ok(structure)
}

/// Tags, annotates or pins a session, or takes that back. 404 for a note that it does not have
#[utoipa::path(post, path = "/sessions/{id}/marks", params(AtSession), request_body = Annotation, responses((status = OK, body = SessionView)))]
async fn marks(
    api: Api,
    Path(at): Path<AtSession>,
    Payload(annotation): Payload<Annotation>,
) -> Answer<SessionView> {
    let annotation = Annotation { author: api.caller.name().or(annotation.author), ..annotation };
    api.ask(move |catalogue| catalogue.annotate(&at.id, annotation)).await
}

/// How the bodies of some steps begin
#[utoipa::path(get, path = "/sessions/{id}/excerpts", params(AtSession, Rows), responses((status = OK, body = Excerpts)))]
async fn excerpts(
    api: Api,
    Path(at): Path<AtSession>,
    Params(rows): Params<Rows>,
) -> Answer<Excerpts> {
    let steps = Vec::from_iter(rows.steps.split(',').map(StepId::from));
    if steps.len() > MOST_EXCERPTS {
        return Err(Refusal::malformed(format!("`steps` takes up to {MOST_EXCERPTS} ids")));
    }
    let length = rows.length.unwrap_or(200);
    api.ask(move |it| Ok(Excerpts { excerpts: it.excerpts(&at.id, &steps, length)? })).await
}

/// One step, with its arguments and result or its reply
#[utoipa::path(get, path = "/sessions/{id}/steps/{step}", params(AtStep), responses((status = OK, body = Inspection)))]
async fn step(api: Api, Path(at): Path<AtStep>) -> Answer<Inspection> {
    api.ask(move |catalogue| catalogue.inspect(&at.id, &at.step)).await
}

/// What a model call was sent, and what had changed since the call before
#[utoipa::path(get, path = "/sessions/{id}/steps/{step}/context", params(AtStep), responses((status = OK, body = CallContext)))]
async fn context(api: Api, Path(at): Path<AtStep>) -> Answer<CallContext> {
    api.ask(move |catalogue| catalogue.context(&at.id, &at.step)).await
}

/// A model call in the provider's own JSON
#[utoipa::path(get, path = "/sessions/{id}/steps/{step}/raw", params(AtStep), responses((status = OK, body = RawCall)))]
async fn raw(api: Api, Path(at): Path<AtStep>) -> Answer<RawCall> {
    api.ask(move |catalogue| catalogue.raw_call(&at.id, &at.step)).await
}

/// The bytes of a part whose `source` ends in `wakeline-media:DIGEST`
#[utoipa::path(get, path = "/media/{digest}", params(("digest" = String, Path)), responses((status = OK, content_type = "*/*")))]
async fn media(api: Api, Path(digest): Path<String>) -> Result<impl IntoResponse, Refusal> {
    let Json(Media { media_type, bytes }) =
        api.ask(move |catalogue| catalogue.media(&digest)).await?;
    Ok(([(CONTENT_TYPE, media_type)], bytes))
}
