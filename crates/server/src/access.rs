//! Who may use which path.
//!
//! A program on this machine may send telemetry as it is. Everything else takes the token. A web
//! page is on this machine too, and gives itself away by its `Origin` or, after DNS rebinding, by
//! its `Host`.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use axum::Router;
use axum::extract::{ConnectInfo, FromRequestParts, Request, State};
use axum::middleware::{self, Next};
use axum::response::Response;
use base64::prelude::{BASE64_STANDARD, Engine};
use http::header::{AUTHORIZATION, HOST, ORIGIN};
use http::request::Parts;
use http::uri::Authority;
use http::{HeaderMap, Method, StatusCode};

use crate::refusal::Refusal;
use crate::{agentops, events, metrics, pages};

/// A reverse proxy on this machine adds one of these to what it passes on from elsewhere.
const RELAY_HEADERS: [&str; 3] = ["forwarded", "x-forwarded-for", "x-real-ip"];

pub(crate) struct Access {
    /// Hashes compare in constant time.
    token: Option<blake3::Hash>,
    /// `None` for any. Off loopback a server has names that it cannot know.
    allowed_hosts: Option<Vec<String>>,
}

/// Checkpoints stay on the machine, so what reads or restores their content asks for this too.
#[derive(Clone)]
pub(crate) struct OnThisMachine;

enum Need {
    Nothing,
    TokenFromElsewhere,
    Token,
}

impl Access {
    pub(crate) fn new(token: Option<&str>, listens_on: IpAddr, allowed_hosts: Vec<String>) -> Self {
        let takes_any_host = !listens_on.is_loopback() && allowed_hosts.is_empty();
        Self {
            token: token.map(|token| blake3::hash(token.as_bytes())),
            allowed_hosts: (!takes_any_host).then_some(allowed_hosts),
        }
    }

    pub(crate) fn guard(self, router: Router) -> Router {
        router.layer(middleware::from_fn_with_state(Arc::new(self), admit))
    }

    fn check(&self, request: &Request, peer: IpAddr) -> Result<(), Refusal> {
        let forbidden = |message| Err(Refusal::new(StatusCode::FORBIDDEN, message));
        let Some(authority) = authority(request) else {
            return forbidden("the request names no valid host".to_owned());
        };
        let host = authority.host();
        if !self.answers_to(host) {
            return forbidden(format!("unknown host {host}; `serve --allow-host {host}` takes it"));
        }
        if is_cross_origin(request, &authority) {
            return forbidden("requests from other sites' pages are refused".to_owned());
        }
        match need(request.method(), request.uri().path()) {
            Need::Nothing => Ok(()),
            Need::TokenFromElsewhere if is_local(request, peer) => Ok(()),
            _ if self.is_shown_token(request) => Ok(()),
            _ => Err(Refusal::new(
                StatusCode::UNAUTHORIZED,
                "send the token that `wakeline serve` printed, as `Authorization: Bearer TOKEN`",
            )),
        }
    }

    fn answers_to(&self, host: &str) -> bool {
        let lists_it = |hosts: &Vec<String>| hosts.iter().any(|it| it.eq_ignore_ascii_case(host));
        is_beyond_dns(host) || self.allowed_hosts.as_ref().is_none_or(lists_it)
    }

    fn is_shown_token(&self, request: &Request) -> bool {
        credentials(request).iter().any(|shown| Some(blake3::hash(shown.as_bytes())) == self.token)
    }
}

impl<S: Sync> FromRequestParts<S> for OnThisMachine {
    type Rejection = Refusal;

    async fn from_request_parts(request: &mut Parts, _: &S) -> Result<Self, Refusal> {
        let refusal = "files are shown and rolled back only on the machine that holds them";
        request.extensions.remove().ok_or_else(|| Refusal::new(StatusCode::FORBIDDEN, refusal))
    }
}

async fn admit(
    State(access): State<Arc<Access>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    mut request: Request,
    next: Next,
) -> Response {
    if is_local(&request, peer.ip()) {
        request.extensions_mut().insert(OnThisMachine);
    }
    match access.check(&request, peer.ip()) {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.answering(request.headers()),
    }
}

fn is_local(request: &Request, peer: IpAddr) -> bool {
    peer.to_canonical().is_loopback()
        && authority(request).is_some_and(|authority| is_beyond_dns(authority.host()))
        && !RELAY_HEADERS.iter().any(|name| request.headers().contains_key(*name))
}

fn need(method: &Method, path: &str) -> Need {
    match path {
        "/" | "/healthz" | agentops::AUTH_PATH => Need::Nothing,
        _ if method.is_safe() && pages::has(path) => Need::Nothing,
        events::PATH if method == Method::POST => Need::TokenFromElsewhere,
        metrics::PATH => Need::Token,
        _ if path == "/api/v1" || path.starts_with("/api/v1/") => Need::Token,
        _ => Need::TokenFromElsewhere,
    }
}

fn authority(request: &Request) -> Option<Authority> {
    request
        .uri()
        .authority()
        .cloned()
        .or_else(|| header(request.headers(), HOST.as_str())?.parse().ok())
}

/// Whether no name server has a say in what this host is.
fn is_beyond_dns(host: &str) -> bool {
    let is_address = host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok();
    is_address || host.rsplit('.').next().is_some_and(|it| it.eq_ignore_ascii_case("localhost"))
}

fn is_cross_origin(request: &Request, own: &Authority) -> bool {
    request.headers().get_all(ORIGIN).iter().any(|origin| {
        let site = origin.to_str().ok().and_then(|origin| origin.split_once("://"));
        site.is_none_or(|(_, authority)| authority != own)
    })
}

/// Langfuse's clients can send only a password, AgentOps' only a key, and a link only a query.
fn credentials(request: &Request) -> Vec<String> {
    let authorization =
        header(request.headers(), AUTHORIZATION.as_str()).and_then(|it| it.split_once(' '));
    let authorized = authorization.and_then(|(scheme, value)| match &*scheme.to_lowercase() {
        "bearer" => Some(value.trim().to_owned()),
        "basic" => password(value.trim()),
        _ => None,
    });
    let mut query = request.uri().query().unwrap_or_default().split('&');
    let linked = query.find_map(|pair| pair.strip_prefix("token="));
    let key = header(request.headers(), agentops::KEY_HEADER);
    let traded_key = authorized.as_deref().and_then(agentops::split_token).map(|(key, _)| key);
    [authorized.as_deref(), linked, key, traded_key]
        .into_iter()
        .flatten()
        .map(str::to_owned)
        .collect()
}

fn password(basic: &str) -> Option<String> {
    let pair = String::from_utf8(BASE64_STANDARD.decode(basic).ok()?).ok()?;
    pair.split_once(':').map(|(_, password)| password.to_owned())
}

pub(crate) fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    const HERE: [u8; 4] = [127, 0, 0, 1];
    const ELSEWHERE: [u8; 4] = [192, 0, 2, 7];

    fn status(listens_on: [u8; 4], peer: [u8; 4], headers: &[(&str, &str)]) -> u16 {
        let post = headers.iter().fold(Request::post("/v1/traces"), |it, (k, v)| it.header(*k, *v));
        let access = Access::new(Some("secret"), listens_on.into(), Vec::new());
        let verdict = access.check(&post.body(Default::default()).unwrap(), peer.into());
        verdict.map_or_else(|refusal| refusal.status.as_u16(), |()| 200)
    }

    #[test]
    fn another_machine_needs_the_token_whatever_host_it_names() {
        for host in ["localhost:7396", "192.0.2.1:7396", "wakeline.corp.test"] {
            let shown = |name, value| status([0; 4], ELSEWHERE, &[("host", host), (name, value)]);
            assert_eq!(shown("accept", "*/*"), 401);
            assert_eq!(shown("authorization", "Bearer guess"), 401);
            assert_eq!(shown("authorization", "bearer secret"), 200);
            assert_eq!(shown("authorization", "Basic cGs6c2VjcmV0"), 200);
            assert_eq!(shown("x-agentops-api-key", "secret"), 200);
            assert_eq!(shown("authorization", "Bearer secret/a-session"), 200);
            assert_eq!(shown("authorization", "Bearer guess/secret"), 401);
        }
    }

    #[test]
    fn a_rebound_name_is_not_local() {
        for host in ["localhost.evil.test", "127.0.0.1.evil.test", "notlocalhost"] {
            assert_eq!(status(HERE, HERE, &[("host", host)]), 403);
            assert_eq!(status([0; 4], HERE, &[("host", host)]), 401);
        }
        for host in ["LOCALHOST:1", "app.localhost", "[::1]:4317", "127.0.0.1"] {
            assert_eq!(status(HERE, HERE, &[("host", host)]), 200);
        }
    }
}
