//! What each path asks of its caller. Some handlers ask for more: see [`super::Owner`].

use http::{Method, StatusCode};
use wakeline_engine::access::{Role, Token};

use crate::refusal::Refusal;
use crate::{agentops, events, metrics, observations, pages};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Need {
    Nothing,
    Send,
    Read,
    Admin,
}

impl Need {
    pub(super) fn of(method: &Method, path: &str) -> Self {
        let is_api = path == "/api/v1" || path.starts_with("/api/v1/");
        match path {
            "/" | "/healthz" | agentops::AUTH_PATH => Self::Nothing,
            _ if method.is_safe() && pages::has(path) => Self::Nothing,
            events::PATH | observations::PATH if method == Method::POST => Self::Send,
            metrics::PATH => Self::Read,
            _ if is_api && method.is_safe() => Self::Read,
            _ if is_api => Self::Admin,
            _ => Self::Send,
        }
    }

    pub(super) fn check(self, Token { name, role, .. }: &Token) -> Result<(), Refusal> {
        let wanted = match self {
            Self::Send if !role.may_send() => "sending takes `ingest` or `admin`",
            Self::Read if !role.may_read() => "reading takes `read` or `admin`",
            Self::Admin if *role != Role::Admin => "a change takes `admin`",
            _ => return Ok(()),
        };
        let message = format!("the token `{name}` has the role `{role}`, and {wanted}");
        Err(Refusal::new(StatusCode::FORBIDDEN, message))
    }
}
