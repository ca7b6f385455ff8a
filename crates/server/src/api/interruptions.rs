//! The inbox.

use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use wakeline_engine::read::catalogue::{Cause, InboxPage, InboxQuery, Paging, Scope, Verdict};
use wakeline_model::InterruptionId;

use super::{Answer, Api};
use crate::access::PARAMETERS;
use crate::extract::{Params, Payload};
use crate::refusal::Refusal;

#[derive(Serialize, ToSchema)]
struct Causes {
    causes: Vec<Cause>,
}

#[derive(Serialize, ToSchema)]
struct Ruled {
    ids: Vec<InterruptionId>,
}

pub(super) fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(interruptions))
        .routes(routes!(causes))
        .routes(routes!(resolve_interruptions))
}

/// The interruptions that were going on in a period
#[utoipa::path(get, path = "/interruptions", params(Scope, InboxQuery, Paging), responses((status = OK, body = InboxPage)))]
async fn interruptions(
    api: Api,
    Params(scope): Params<Scope>,
    Params(query): Params<InboxQuery>,
    Params(paging): Params<Paging>,
) -> Answer<InboxPage> {
    api.ask(move |catalogue| catalogue.inbox(&scope, &query, paging)).await
}

/// The same by their type and subject, the gravest first
#[utoipa::path(get, path = "/interruptions/causes", params(Scope, InboxQuery), responses((status = OK, body = Causes)))]
async fn causes(
    api: Api,
    Params(scope): Params<Scope>,
    Params(query): Params<InboxQuery>,
) -> Answer<Causes> {
    api.ask(move |catalogue| Ok(Causes { causes: catalogue.causes(&scope, &query)? })).await
}

/// Resolves interruptions, marks them as false alarms, or opens them again
#[utoipa::path(post, path = "/interruptions/rulings", params(Scope, InboxQuery), request_body = Verdict, responses((status = OK, body = Ruled)))]
async fn resolve_interruptions(
    api: Api,
    Params(scope): Params<Scope>,
    Params(query): Params<InboxQuery>,
    Params(given): Params<BTreeMap<String, String>>,
    Payload(verdict): Payload<Verdict>,
) -> Answer<Ruled> {
    ensure_filters(given.keys())?;
    api.ask(move |catalogue| Ok(Ruled { ids: catalogue.rule(&scope, &query, verdict)? })).await
}

/// A filter that was passed over would have the ruling fall on everything.
fn ensure_filters<'a>(mut given: impl Iterator<Item = &'a String>) -> Result<(), Refusal> {
    let known = [Scope::into_params(|| None), InboxQuery::into_params(|| None)].concat();
    let is_known =
        |name: &str| PARAMETERS.contains(&name) || known.iter().any(|it| it.name == name);
    match given.find(|name| !is_known(name)) {
        Some(name) => Err(Refusal::malformed(format!("`{name}` is not a filter of rulings"))),
        None => Ok(()),
    }
}
