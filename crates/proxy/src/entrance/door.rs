//! What stands in front of a gateway that other machines reach.

use std::pin::Pin;
use std::sync::Arc;

use http::StatusCode;
use http::header::RETRY_AFTER;

use super::Tls;
use crate::body::{Response, error_response};

/// `Authorization` holds the provider's key.
pub const TOKEN_HEADER: &str = "x-wakeline-token";

#[derive(Default)]
pub struct Door {
    pub tls: Option<Tls>,
    pub guard: Option<Arc<dyn Guard>>,
}

pub trait Guard: Send + Sync + 'static {
    /// `secret` is what a request had in [`TOKEN_HEADER`]. No layer sees it.
    fn admit(
        &self,
        secret: Option<String>,
    ) -> Pin<Box<dyn Future<Output = Result<(), Denial>> + Send + '_>>;
}

pub struct Denial {
    pub status: StatusCode,
    pub message: String,
    /// In seconds.
    pub retry_after: Option<u64>,
}

impl Denial {
    pub(super) fn response(self) -> Response {
        let mut response = error_response(self.status, &self.message);
        response.headers_mut().extend(self.retry_after.map(|wait| (RETRY_AFTER, wait.into())));
        response
    }
}
