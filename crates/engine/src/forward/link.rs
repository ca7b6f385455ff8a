//! The way to a receiver, for a thread that may block.

use std::time::Duration;

use anyhow::Result;
use bytes::Bytes;
use http::header::USER_AGENT;
use http::{HeaderValue, Request, Response};
use jiff::Timestamp;
use tokio::sync::watch;
use wakeline_proxy::Network;

use super::answer::{Failure, FailureKind};
use super::{OwnRuntime, SentKeys};
use crate::agents::OWN_USER_AGENT;
use crate::recording::network;

const PATIENCE: Duration = Duration::from_secs(30);
/// Once the command is about to exit.
const CLOSING_PATIENCE: Duration = Duration::from_secs(5);
const FIRST_BACKOFF: Duration = Duration::from_secs(1);
const LONGEST_BACKOFF: Duration = Duration::from_secs(60);
/// With their pauses, about half a minute.
const MOST_FAILURES: u32 = 5;

pub(super) struct Link {
    network: Network,
    runtime: OwnRuntime,
    pub(super) is_closing: watch::Sender<bool>,
    /// In a row.
    pub(super) failures: u32,
}

impl Link {
    pub(super) fn new() -> Result<Self> {
        Ok(Self {
            network: network()?,
            runtime: OwnRuntime::new()?,
            is_closing: watch::Sender::new(false),
            failures: 0,
        })
    }

    /// Also returns the keys that the answer may repeat.
    pub(super) fn fetch(
        &self,
        request: http::Result<Request<Bytes>>,
    ) -> Result<(Response<Bytes>, SentKeys), Failure> {
        let unusable = |reason: &str| Failure::new(FailureKind::Unusable, reason);
        let mut request = request.map_err(|error| unusable(&error.to_string()))?;
        let agent = HeaderValue::from_static(OWN_USER_AGENT);
        request.headers_mut().entry(USER_AGENT).or_insert(agent);
        let sensitive = request.headers().values().filter(|value| value.is_sensitive());
        let keys = SentKeys::new(None, request.uri().query(), sensitive);
        let mut is_closing = self.is_closing.subscribe();
        let out_of_patience = async {
            let _ = tokio::time::timeout(PATIENCE, is_closing.wait_for(|it| *it)).await;
            tokio::time::sleep(CLOSING_PATIENCE).await;
        };
        let answer = self.runtime.block_on(async {
            tokio::select! {
                answer = self.network.fetch(request) => answer,
                () = out_of_patience => Err("it does not answer in time".to_owned()),
            }
        });
        Ok((answer.map_err(|reason| unusable(&with_remedy(keys.hide_in(&reason))))?, keys))
    }

    /// Whether sending has to make way for the command's exit.
    pub(super) fn is_out_of_time(&self, deadline: Option<Timestamp>) -> bool {
        deadline.map_or_else(|| *self.is_closing.borrow(), |deadline| Timestamp::now() >= deadline)
    }

    /// Whether it has failed too often for anyone to wait on.
    pub(super) fn is_worn_out(&self) -> bool {
        self.failures >= MOST_FAILURES
    }

    /// How long to wait. It doubles with each failure, and differs a little among senders.
    pub(super) fn back_off(&mut self, failure: &Failure) -> Duration {
        let own = FIRST_BACKOFF.saturating_mul(1 << self.failures.min(16)).min(LONGEST_BACKOFF);
        self.failures += 1;
        let [jitter] = crate::home::random();
        own.mul_f32(1.0 + f32::from(jitter) / 1024.0).max(failure.retry_after.unwrap_or_default())
    }
}

fn with_remedy(reason: String) -> String {
    match reason.contains("UnknownIssuer") {
        true => format!("{reason}; name the certificate of its authority in SSL_CERT_FILE"),
        false => reason,
    }
}
