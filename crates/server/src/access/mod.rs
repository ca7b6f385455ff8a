//! Who may use which path, and in which project.
//!
//! A program on this machine may send telemetry as it is, until there is an ingest token.
//! Everything else takes the owner's token, or a team's with the right role.

mod caller;
mod credentials;
mod need;
mod sites;

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Instant;

use axum::Router;
use axum::extract::{ConnectInfo, Request, State};
use axum::middleware::{self, Next};
use axum::response::Response;
use http::request::Parts;
use http::{HeaderMap, StatusCode};
use wakeline_engine::access::{Bearer, Keyring, Role, Throttle, Token};
use wakeline_model::Project;

pub(crate) use self::caller::{Caller, OnThisMachine, Owner};
pub(crate) use self::credentials::PARAMETERS;
use self::need::Need;
pub(crate) use self::sites::Sites;
use crate::refusal::Refusal;
use crate::tenants::Tenants;

/// Requests a minute for each of a team's tokens, unless the user names a limit.
const USUAL_RATE: u32 = 12_000;

pub(crate) struct Access {
    sites: Sites,
    keyring: Arc<Keyring>,
    tenants: Tenants,
    throttle: Option<Throttle>,
    throttles_everyone: bool,
}

impl Access {
    pub(crate) fn new(sites: Sites, keyring: Keyring, tenants: Tenants, rate: Option<u32>) -> Self {
        let throttle = Throttle::new(rate.unwrap_or(USUAL_RATE));
        Self {
            sites,
            keyring: keyring.into(),
            tenants,
            throttle,
            throttles_everyone: rate.is_some(),
        }
    }

    /// Handlers can extract the [`Caller`], and the `Tenant` and `Receiver` of its project.
    pub(crate) fn guard(self, router: Router) -> Router {
        router.layer(middleware::from_fn_with_state(Arc::new(self), admit))
    }

    async fn check(&self, request: &Parts, peer: IpAddr) -> Result<Caller, Refusal> {
        self.sites.check(request)?;
        let mut caller = Caller {
            project: self.tenants.own_project().clone(),
            bearer: None,
            is_local: sites::is_local(request, peer),
            keyring: Arc::clone(&self.keyring),
        };
        let need = Need::of(&request.method, request.uri.path());
        if need != Need::Nothing {
            caller.bearer = self.keyring.bearer(&credentials::secrets(request)).await;
            caller.project = self.authorize(&caller, need, credentials::project(request)?).await?;
            self.pace(&caller)?;
        }
        Ok(caller)
    }

    /// Returns the project that the caller gets.
    async fn authorize(
        &self,
        caller: &Caller,
        need: Need,
        asked_for: Option<Project>,
    ) -> Result<Project, Refusal> {
        let asks_for_other = |own: &Project| asked_for.as_ref().is_some_and(|it| it != own);
        match &caller.bearer {
            Some(Bearer::Owner) => Ok(asked_for.unwrap_or_else(|| caller.project.clone())),
            Some(Bearer::Team(token)) if !token.is_in_force() => Err(revoked()),
            Some(Bearer::Team(Token { name, project, .. })) if asks_for_other(project) => {
                let message = format!("the token `{name}` is only for the project `{project}`");
                Err(Refusal::new(StatusCode::FORBIDDEN, message))
            }
            Some(Bearer::Team(token)) => need.check(token).map(|()| token.project.clone()),
            None if need != Need::Send || !caller.is_local || asks_for_other(&caller.project) => {
                Err(no_token())
            }
            None if self.keyring.has(|token| token.role == Role::Ingest).await => {
                // Exporters seldom show their errors, and these worked until now.
                self.tenants.warn("refused telemetry without a token, as an ingest token exists");
                Err(no_token())
            }
            None => Ok(caller.project.clone()),
        }
    }

    fn pace(&self, caller: &Caller) -> Result<(), Refusal> {
        let is_throttled = self.throttles_everyone || caller.token().is_some();
        let Some(throttle) = self.throttle.as_ref().filter(|_| is_throttled) else { return Ok(()) };
        Ok(throttle.admit(caller.bearer.as_ref(), Instant::now())?)
    }
}

/// For a receiver that has no tokens.
pub(crate) fn guard_for_this_machine(router: Router) -> Router {
    let admit = async |ConnectInfo(peer): ConnectInfo<SocketAddr>, request: Request, next: Next| {
        let (head, body) = request.into_parts();
        match Sites::new(Ipv4Addr::LOCALHOST.into(), Vec::new()).check(&head) {
            Err(refusal) => refusal.answering(&head.headers),
            Ok(()) if !sites::is_local(&head, peer.ip()) => no_token().answering(&head.headers),
            Ok(()) => next.run(Request::from_parts(head, body)).await,
        }
    };
    router.layer(middleware::from_fn(admit))
}

async fn admit(
    State(access): State<Arc<Access>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    request: Request,
    next: Next,
) -> Response {
    let (mut head, body) = request.into_parts();
    let caller = match access.check(&head, peer.ip()).await {
        Ok(caller) => caller,
        Err(refusal) => return refusal.answering(&head.headers),
    };
    let (tenant, headers) = (access.tenants.of(&caller.project), head.headers.clone());
    head.extensions.insert(Arc::clone(&tenant.receiver));
    head.extensions.insert(tenant);
    head.extensions.insert(caller.clone());
    tokio::select! {
        response = next.run(Request::from_parts(head, body)) => response,
        () = caller.revocation() => revoked().answering(&headers),
    }
}

fn no_token() -> Refusal {
    let message = "send a token, as `Authorization: Bearer TOKEN`: the one that `wakeline serve` \
                   printed, or one from `wakeline access create`";
    Refusal::new(StatusCode::UNAUTHORIZED, message)
}

fn revoked() -> Refusal {
    Refusal::new(StatusCode::UNAUTHORIZED, "this token is revoked")
}

pub(crate) fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// The secrets and the project that a request names, for fuzzing.
pub fn credentials_in(request: &Parts) -> (Vec<String>, Option<Project>) {
    (credentials::secrets(request), credentials::project(request).ok().flatten())
}

/// Whether a server on loopback takes a request for a local program's, for fuzzing.
pub fn passes_as_local(request: &Parts) -> bool {
    let here = IpAddr::from(Ipv4Addr::LOCALHOST);
    Sites::new(here, Vec::new()).check(request).is_ok() && sites::is_local(request, here)
}
