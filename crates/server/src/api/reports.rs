//! Figures and lists across sessions.

use jiff::tz::TimeZone;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use wakeline_engine::read::catalogue::{
    AuditPage, AuditQuery, Findings, Overview, Paging, Scope, Tools,
};
use wakeline_engine::read::insights::PeriodInsights;
use wakeline_model::SessionId;

use super::{Answer, Api};
use crate::extract::Params;
use crate::refusal::Refusal;

/// In characters.
const LONGEST_SEARCH: usize = 1_000;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Calendar {
    /// An IANA name, for the hours and days of the buckets. The server's own unless given.
    zone: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Wanted {
    /// Taken literally, but for case and the amount of white space.
    text: String,
    /// 50 unless given, and 0 for all.
    limit: Option<usize>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Focus {
    /// All of this session, in place of what the other parameters take.
    #[param(value_type = Option<String>)]
    session: Option<SessionId>,
    /// Leaves only this tool in `tool_errors` and `retried_tools`.
    tool: Option<String>,
}

pub(super) fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(overview))
        .routes(routes!(tools))
        .routes(routes!(insights))
        .routes(routes!(audit))
        .routes(routes!(search))
}

/// A period's figures, and its tokens and cost over time
#[utoipa::path(get, path = "/overview", params(Scope, Calendar), responses((status = OK, body = Overview)))]
async fn overview(
    api: Api,
    Params(scope): Params<Scope>,
    Params(Calendar { zone }): Params<Calendar>,
) -> Answer<Overview> {
    let zone = zone.map_or(Ok(TimeZone::system()), |name| TimeZone::get(&name));
    let zone = zone.map_err(Refusal::malformed)?;
    api.ask(move |catalogue| catalogue.overview(&scope, &zone)).await
}

/// Each tool's calls, success, tries and latency
#[utoipa::path(get, path = "/tools", params(Scope), responses((status = OK, body = Tools)))]
async fn tools(api: Api, Params(scope): Params<Scope>) -> Answer<Tools> {
    api.ask(move |catalogue| catalogue.tools(&scope)).await
}

/// What filled the contexts, why caches missed, and what tools wasted
#[utoipa::path(get, path = "/insights", params(Scope, Focus), responses((status = OK, body = PeriodInsights)))]
async fn insights(
    api: Api,
    Params(scope): Params<Scope>,
    Params(Focus { session, tool }): Params<Focus>,
) -> Answer<PeriodInsights> {
    api.ask(move |catalogue| match session {
        Some(session) => catalogue.session_insights(&session, tool.as_deref()),
        None => catalogue.insights(&scope, tool.as_deref()),
    })
    .await
}

/// Who had which agent call which model, tool or process
#[utoipa::path(get, path = "/audit", params(Scope, AuditQuery, Paging), responses((status = OK, body = AuditPage)))]
async fn audit(
    api: Api,
    Params(scope): Params<Scope>,
    Params(query): Params<AuditQuery>,
    Params(paging): Params<Paging>,
) -> Answer<AuditPage> {
    api.ask(move |catalogue| catalogue.audit(&scope, query, paging)).await
}

/// Finds text in prompts, replies, arguments and results
#[utoipa::path(get, path = "/search", params(Scope, Wanted), responses((status = OK, body = Findings)))]
async fn search(
    api: Api,
    Params(scope): Params<Scope>,
    Params(Wanted { text, limit }): Params<Wanted>,
) -> Answer<Findings> {
    if !(1..=LONGEST_SEARCH).contains(&text.trim().chars().count()) {
        return Err(Refusal::malformed(format!("`text` takes 1 to {LONGEST_SEARCH} characters")));
    }
    api.ask(move |catalogue| catalogue.search(&scope, text, Paging { offset: 0, limit })).await
}
