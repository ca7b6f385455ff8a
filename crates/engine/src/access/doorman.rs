//! Who may use a gateway.

use std::time::Instant;

use anyhow::{Result, ensure};
use futures_util::future::BoxFuture;
use http::StatusCode;
use wakeline_model::Project;
use wakeline_proxy::{Denial, Guard, TOKEN_HEADER};

use super::{Bearer, Keyring, Throttle, Token};
use crate::Home;

pub(crate) struct Doorman {
    project: Project,
    /// `None` if anyone may come in.
    keyring: Option<Keyring>,
    throttle: Option<Throttle>,
}

impl Doorman {
    pub(crate) fn for_anyone(home: &Home, throttle: Option<Throttle>) -> Self {
        Self { project: home.project().clone(), keyring: None, throttle }
    }

    /// Fails if no team's token could come in.
    pub(crate) async fn for_tokens(home: &Home, throttle: Option<Throttle>) -> Result<Self> {
        let (keyring, project) = (Keyring::open(home)?, home.project());
        let flag = if project.is_default() { "" } else { &format!(" --project {project}") };
        ensure!(
            keyring.has(|token| may_enter(token, project)).await,
            "no token may use it yet; make one with `wakeline access create NAME --role ingest{flag}`"
        );
        Ok(Self { keyring: Some(keyring), ..Self::for_anyone(home, throttle) })
    }

    async fn identify(&self, secret: Option<String>) -> Result<Option<Bearer>, Denial> {
        let Some(keyring) = &self.keyring else { return Ok(None) };
        let (status, message) = match keyring.bearer(secret.as_slice()).await {
            None => (
                StatusCode::UNAUTHORIZED,
                format!("send a valid token in the header {TOKEN_HEADER}"),
            ),
            Some(Bearer::Team(token)) if !token.is_in_force() => {
                (StatusCode::UNAUTHORIZED, format!("the token `{}` is revoked", token.name))
            }
            Some(Bearer::Team(token)) if !may_enter(&token, &self.project) => {
                let name = token.name;
                (StatusCode::FORBIDDEN, format!("the token `{name}` may not send to this project"))
            }
            bearer => return Ok(bearer),
        };
        Err(Denial { status, message, retry_after: None })
    }
}

impl Guard for Doorman {
    fn admit(&self, secret: Option<String>) -> BoxFuture<'_, Result<(), Denial>> {
        Box::pin(async move {
            let bearer = self.identify(secret).await?;
            let Some(throttle) = &self.throttle else { return Ok(()) };
            throttle.admit(bearer.as_ref(), Instant::now()).map_err(|refusal| Denial {
                status: StatusCode::TOO_MANY_REQUESTS,
                message: refusal.to_string(),
                retry_after: Some(refusal.seconds),
            })
        })
    }
}

fn may_enter(token: &Token, project: &Project) -> bool {
    token.role.may_send() && token.project == *project
}
