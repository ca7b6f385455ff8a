//! What there is, what has changed, and who is recording.

use std::time::Duration;

use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use wakeline_engine::read::Stamp;
use wakeline_engine::read::catalogue::{AgentState, Changes, Facets, Recorder, TracedAgent};

use super::{Answer, Api};
use crate::extract::Params;
use crate::warnings::Trouble;

/// Shorter than a reverse proxy waits.
const LONGEST_WAIT: Duration = Duration::from_secs(20);
/// Another process's write shows only in the store.
const LOOK_EVERY: Duration = Duration::from_millis(250);

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Mode {
    /// Takes the sessions of a scripted model, such as the demo's, in place of all others.
    #[serde(default)]
    scripted: bool,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Since {
    /// The `stamp` of an earlier answer.
    #[param(value_type = Option<i64>)]
    after: Option<Stamp>,
}

#[derive(Serialize, ToSchema)]
struct Agents {
    /// The last to be seen first.
    agents: Vec<AgentState>,
    recorders: Vec<Recorder>,
    /// Up to 200 sessions that were traced in the last day, the living first.
    traced: Vec<TracedAgent>,
    /// What this server has refused or warned of since it started, the latest first.
    troubles: Vec<Trouble>,
}

pub(super) fn routes() -> OpenApiRouter {
    OpenApiRouter::new().routes(routes!(facets)).routes(routes!(changes)).routes(routes!(agents))
}

/// What there is to filter by
#[utoipa::path(get, path = "/facets", params(Mode), responses((status = OK, body = Facets)))]
async fn facets(api: Api, Params(mode): Params<Mode>) -> Answer<Facets> {
    api.ask(move |catalogue| catalogue.facets(mode.scripted)).await
}

/// Which sessions have changed
///
/// Waits up to 20 seconds for a change by any process. Without `after`, it answers at once.
#[utoipa::path(get, path = "/changes", params(Since), responses((status = OK, body = Changes)))]
async fn changes(
    api: Api,
    Extension(closing): Extension<CancellationToken>,
    Params(Since { after }): Params<Since>,
) -> Answer<Changes> {
    let deadline = Instant::now() + LONGEST_WAIT;
    loop {
        let Json(changes) = api.ask(move |catalogue| catalogue.changes(after)).await?;
        if after != Some(changes.stamp)
            || Instant::now() >= deadline
            || closing.run_until_cancelled(sleep(LOOK_EVERY)).await.is_none()
        {
            return Ok(Json(changes));
        }
    }
}

/// What is live, and which sources deliver or drop data
#[utoipa::path(get, path = "/agents", params(Mode), responses((status = OK, body = Agents)))]
async fn agents(api: Api, Params(mode): Params<Mode>) -> Answer<Agents> {
    let mut troubles = api.tenant.receiver.warnings.troubles();
    api.ask(move |catalogue| {
        troubles.splice(
            ..0,
            catalogue.queue()?.and_then(|queue| queue.trouble()).map(Trouble::present),
        );
        let (recorders, traced) = (catalogue.recorders()?, catalogue.traced_agents(mode.scripted)?);
        Ok(Agents { agents: catalogue.agents(mode.scripted)?, recorders, traced, troubles })
    })
    .await
}
