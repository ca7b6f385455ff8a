//! The API that the dashboard reads. Its OpenAPI description is made of these handlers.

mod access;
mod description;
mod diff;
mod erasures;
mod files;
mod interruptions;
mod live;
mod reports;
mod sessions;
mod steering;

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::extract::rejection::ExtensionRejection;
use axum::middleware::map_response;
use axum::response::Response;
use axum::routing::get;
use axum::{Extension, Json, Router};
use http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, X_CONTENT_TYPE_OPTIONS};
use http::request::Parts;
use http::{HeaderValue, StatusCode};
use utoipa_axum::router::OpenApiRouter;
use wakeline_engine::BadAnnotation;
use wakeline_engine::checkpoints::Outdated;
use wakeline_engine::control::Declined;
use wakeline_engine::read::catalogue::{Catalogue, Missing, Refused};
use wakeline_engine::retention::StillRunning;

use crate::access::Caller;
use crate::refusal::Refusal;
use crate::tenants::Tenant;

const ROOT: &str = "/api/v1";

/// The ledger as the caller may see it.
struct Api {
    tenant: Arc<Tenant>,
    caller: Caller,
}

type Answer<T> = Result<Json<T>, Refusal>;

pub(crate) fn routes() -> Router {
    let describe = async || Json(description::describe());
    Router::from(handlers())
        .route(&format!("{ROOT}/openapi.json"), get(describe))
        .layer(map_response(keep_inert))
}

fn handlers() -> OpenApiRouter {
    let all = [
        access::routes(),
        live::routes(),
        reports::routes(),
        sessions::routes(),
        diff::routes(),
        files::routes(),
        steering::routes(),
        interruptions::routes(),
        erasures::routes(),
    ];
    OpenApiRouter::new()
        .nest(ROOT, all.into_iter().fold(OpenApiRouter::new(), OpenApiRouter::merge))
}

/// An answer holds recorded text, so a browser must neither keep it nor take it for a page.
async fn keep_inert(mut response: Response) -> Response {
    let headers = [
        (CACHE_CONTROL, "no-store"),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (CONTENT_SECURITY_POLICY, "default-src 'none'; sandbox"),
    ];
    response.headers_mut().extend(headers.map(|(name, it)| (name, HeaderValue::from_static(it))));
    response
}

impl Api {
    async fn ask<T: Send + 'static>(
        &self,
        question: impl FnOnce(&Catalogue) -> anyhow::Result<T> + Send + 'static,
    ) -> Answer<T> {
        let tenant = Arc::clone(&self.tenant);
        let answer = tokio::task::spawn_blocking(move || question(&tenant.catalogue)).await?;
        answer.map(Json).map_err(|error| {
            let status = match &error {
                error if error.is::<Missing>() => StatusCode::NOT_FOUND,
                error if error.is::<BadAnnotation>() => StatusCode::BAD_REQUEST,
                error if error.is::<Outdated>() || error.is::<StillRunning>() => {
                    StatusCode::CONFLICT
                }
                error if error.is::<Refused>() => StatusCode::UNPROCESSABLE_ENTITY,
                error => match error.downcast_ref() {
                    Some(Declined::Unknown(_)) => StatusCode::NOT_FOUND,
                    Some(Declined::Forbidden(_)) => StatusCode::FORBIDDEN,
                    Some(Declined::Invalid(_)) => StatusCode::UNPROCESSABLE_ENTITY,
                    None => StatusCode::SERVICE_UNAVAILABLE,
                },
            };
            Refusal::new(status, format!("{error:#}"))
        })
    }
}

impl<S: Send + Sync> FromRequestParts<S> for Api {
    type Rejection = ExtensionRejection;

    async fn from_request_parts(request: &mut Parts, state: &S) -> Result<Self, Self::Rejection> {
        let Extension(tenant) = Extension::from_request_parts(request, state).await?;
        let Extension(caller) = Extension::from_request_parts(request, state).await?;
        Ok(Self { tenant, caller })
    }
}
