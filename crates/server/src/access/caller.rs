//! Whom a handler is answering.

use std::future::pending;
use std::sync::Arc;

use axum::extract::FromRequestParts;
use http::StatusCode;
use http::request::Parts;
use wakeline_engine::access::{Bearer, Keyring, Token};
use wakeline_model::Project;

use crate::refusal::Refusal;

/// An extension of every request that is let in.
#[derive(Clone)]
pub(crate) struct Caller {
    pub(crate) project: Project,
    /// `None` where no token is needed, and none was shown.
    pub(super) bearer: Option<Bearer>,
    pub(super) is_local: bool,
    pub(super) keyring: Arc<Keyring>,
}

/// Checkpoints and live runs are the server's own, and no project's. A team's token never reaches
/// them, so what looks at them asks for this.
pub(crate) struct Owner;

/// What reads files, restores them or controls a run asks for the owner, on the server's machine.
pub(crate) struct OnThisMachine;

impl Caller {
    /// A team's.
    pub(crate) fn token(&self) -> Option<&Token> {
        match &self.bearer {
            Some(Bearer::Team(token)) => Some(token),
            _ => None,
        }
    }

    /// Who to put down for what it does, unless that is the server's own user.
    pub(crate) fn name(&self) -> Option<String> {
        self.token().map(|token| token.name.clone())
    }

    pub(crate) fn is_owner(&self) -> bool {
        self.bearer == Some(Bearer::Owner)
    }

    pub(crate) fn is_local_owner(&self) -> bool {
        self.is_owner() && self.is_local
    }

    /// Ends when its token is revoked.
    pub(crate) async fn revocation(self) {
        match self.token() {
            Some(token) => self.keyring.revocation(token).await,
            None => pending().await,
        }
    }
}

impl<S: Sync> FromRequestParts<S> for Owner {
    type Rejection = Refusal;

    async fn from_request_parts(request: &mut Parts, _: &S) -> Result<Self, Refusal> {
        let refusal =
            "checkpoints and live runs are only for the owner of the machine that has them";
        require(request, Caller::is_owner, refusal).map(|()| Self)
    }
}

impl<S: Sync> FromRequestParts<S> for OnThisMachine {
    type Rejection = Refusal;

    async fn from_request_parts(request: &mut Parts, state: &S) -> Result<Self, Refusal> {
        Owner::from_request_parts(request, state).await?;
        let refusal = "files are shown and rolled back, and runs are steered, only on the machine that holds them";
        require(request, Caller::is_local_owner, refusal).map(|()| Self)
    }
}

fn require(request: &Parts, is_fit: fn(&Caller) -> bool, refusal: &str) -> Result<(), Refusal> {
    let is_fit = request.extensions.get().is_some_and(is_fit);
    is_fit.then_some(()).ok_or_else(|| Refusal::new(StatusCode::FORBIDDEN, refusal))
}
