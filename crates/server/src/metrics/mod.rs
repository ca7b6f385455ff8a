//! The figures of `stats`, for Prometheus.

mod exposition;
mod families;

use std::sync::Arc;

use axum::extract::State;
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Extension, Router};
use http::header::CONTENT_TYPE;
use tokio::sync::Mutex;
use wakeline_engine::read::Reader;

use crate::refusal::Refusal;
use crate::tenants::Tenant;

pub(crate) const PATH: &str = "/metrics";

/// Scrapes take turns, so that the first works out what the others then find noted.
type Turn = Arc<Mutex<()>>;

pub(crate) fn routes() -> Router {
    Router::new().route(PATH, get(scrape).with_state(Turn::default()))
}

async fn scrape(
    State(turn): State<Turn>,
    Extension(tenant): Extension<Arc<Tenant>>,
) -> Result<impl IntoResponse, Refusal> {
    let turn = turn.lock_owned().await;
    let read = move || {
        let _turn = turn;
        Reader::open(&tenant.home, &tenant.settings)?.meters().map(|it| families::page(&it))
    };
    let page = tokio::task::spawn_blocking(read).await.unwrap_or_else(|error| Err(error.into()));
    let page = page.map_err(|error| Refusal::for_now(format!("{error:#}")))?;
    Ok(([(CONTENT_TYPE, exposition::CONTENT_TYPE)], page))
}
