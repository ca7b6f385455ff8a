//! What the `agentops` package asks of its server, apart from OTLP.
//!
//! It trades its API key for a token. The token that it gets is that key, so that nobody learns a
//! secret here. 0.3 names its session by the token alone, so there the session's id is appended.

use std::sync::Arc;

use axum::extract::Request;
use axum::routing::post;
use axum::{Extension, Json, Router};
use hashlink::LruCache;
use http::HeaderMap;
use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::{Value, json};
use wakeline_decode::agentops::{self, BadField};
use wakeline_decode::{mend_utf8, parse_json};
use wakeline_engine::read::Reader;
use wakeline_model::Report;

use crate::access::header;
use crate::receiver::LONGEST_NAME;
use crate::refusal::Refusal;
use crate::tenants::Tenant;

pub(crate) const KEY_HEADER: &str = "x-agentops-api-key";
pub(crate) const AUTH_PATH: &str = "/v3/auth/token";
const REMEMBERED_AGENTS: usize = 4096;

/// By id. Events hold only that, and the payload policy goes by the name.
pub(crate) struct AgentNames(Mutex<LruCache<String, String>>);

type Shared = Extension<Arc<Tenant>>;
type Answer = Result<Json<Value>, Refusal>;

pub(crate) fn routes() -> Router {
    Router::new()
        .route("/v2/create_session", post(create_session))
        .route("/v2/reauthorize_jwt", post(reauthorize))
        .route("/v2/update_session", post(update_session))
        .route("/v2/create_agent", post(create_agent))
        .route("/v2/create_events", post(create_events))
        .route(AUTH_PATH, post(authorize))
        .route("/v4/logs/upload/", post(upload_log))
        .route("/v4/objects/upload/", post(upload_object))
}

/// The API key and the session in a token of 0.3.
pub(crate) fn split_token(token: &str) -> Option<(&str, &str)> {
    token.rsplit_once('/')
}

impl Default for AgentNames {
    fn default() -> Self {
        Self(Mutex::new(LruCache::new(REMEMBERED_AGENTS)))
    }
}

impl Tenant {
    /// Stores the reports that `decode` makes of the request's JSON.
    async fn take<T: Send + 'static>(
        &self,
        request: Request,
        decode: impl FnOnce(&HeaderMap, Value) -> Result<(Vec<Report>, T), BadField> + Send + 'static,
    ) -> Result<T, Refusal> {
        let (head, body) = request.into_parts();
        let taken = self.receiver.take(body, move |receiver, body| {
            let json = parse_json(&mend_utf8(&receiver.unpack(&head.headers, body)?))?;
            let (reports, answer) = decode(&head.headers, json).map_err(Refusal::malformed)?;
            receiver.store([reports]).map(|()| answer)
        });
        taken.await
    }

    fn cost(&self, session: &str) -> Option<f64> {
        let reader = Reader::open(&self.home, &self.settings).ok()?;
        let trace = reader.trace(reader.resolve(session, self.home.path()).ok()?).ok()?;
        trace.session.totals.cost_usd
    }
}

async fn create_session(Extension(this): Shared, request: Request) -> Answer {
    let start = |headers: &HeaderMap, body| {
        Ok((agentops::session(&body, Timestamp::now())?, grant(headers, &body)?))
    };
    this.take(request, start).await
}

async fn reauthorize(Extension(this): Shared, request: Request) -> Answer {
    this.take(request, |headers, body| Ok((Vec::new(), grant(headers, &body)?))).await
}

/// `end_session` prints and returns the cost that this answers with.
async fn update_session(Extension(this): Shared, request: Request) -> Answer {
    let update = |_: &HeaderMap, body: Value| {
        let has_ended = body["session"]["end_timestamp"].is_string();
        let ended = has_ended.then_some(agentops::session_id(&body)?.to_owned());
        Ok((agentops::session(&body, Timestamp::now())?, ended))
    };
    let ended = this.take(request, update).await?;
    let cost = tokio::task::spawn_blocking(move || this.cost(&ended?)).await.ok().flatten();
    Ok(Json(json!({ "token_cost": cost.map_or("unknown".to_owned(), |it| format!("{it:.6}")) })))
}

async fn create_agent(Extension(this): Shared, request: Request) -> Answer {
    let create = |headers: &HeaderMap, body| {
        let session = session_of(headers).ok_or(BadField("Authorization"))?;
        let report = agentops::agent(&body, session, Timestamp::now())?;
        let known = report.labels.agent_id.clone().zip(report.labels.guessed_agent.clone());
        Ok((vec![report], known.filter(|(id, name)| id.len().max(name.len()) <= LONGEST_NAME)))
    };
    let known = this.take(request, create).await?;
    this.agent_names.0.lock().extend(known);
    Ok(Json(json!({})))
}

async fn create_events(Extension(this): Shared, request: Request) -> Answer {
    let shared = Arc::clone(&this);
    let create = move |headers: &HeaderMap, body| {
        let name_of = |id: &str| shared.agent_names.0.lock().get(id).cloned();
        agentops::events(body, session_of(headers), name_of, Timestamp::now())
    };
    let rejected = this.take(request, create).await?;
    if let Some(cause) = rejected.first() {
        this.receiver.warnings.about(&format!("rejected an AgentOps event: {cause}"));
    }
    Ok(Json(json!({ "rejected": rejected.len() })))
}

/// Any plan but `pro` makes the client print a notice.
async fn authorize(Json(body): Json<Value>) -> Json<Value> {
    let token = body["api_key"].as_str().filter(|key| !key.is_empty()).unwrap_or("none");
    Json(json!({ "token": token, "project_id": "default", "project_prem_status": "pro" }))
}

async fn upload_log(Extension(this): Shared, request: Request) -> Answer {
    let upload = |headers: &HeaderMap, body| {
        let trace = header(headers, "trace-id").unwrap_or_default();
        Ok((agentops::log(&body, trace, Timestamp::now())?, receipt("wakeline:log", &body)))
    };
    this.take(request, upload).await
}

/// Audio, which the client must be rid of before it sends the span. The span says that it is gone.
async fn upload_object(Extension(this): Shared, request: Request) -> Answer {
    this.take(request, |_, body| Ok((Vec::new(), receipt("wakeline:not-kept", &body)))).await
}

fn grant(headers: &HeaderMap, body: &Value) -> Result<Json<Value>, BadField> {
    let key = header(headers, KEY_HEADER).unwrap_or_default();
    Ok(Json(json!({ "jwt": format!("{key}/{}", agentops::session_id(body)?) })))
}

fn session_of(headers: &HeaderMap) -> Option<&str> {
    let (_, session) = split_token(header(headers, "authorization")?)?;
    (session.len() <= LONGEST_NAME).then_some(session)
}

fn receipt(url: &str, upload: &Value) -> Json<Value> {
    Json(json!({ "url": url, "size": upload["body"].as_str().map_or(0, str::len) }))
}
