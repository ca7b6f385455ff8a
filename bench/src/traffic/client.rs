//! An HTTP client that keeps its connection open, times each request, and counts what it sent.

use std::iter::Sum;
use std::net::SocketAddr;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use http::Request;
use http::header::{AUTHORIZATION, CONTENT_TYPE};
use http_body_util::{BodyExt, Full};
use hyper_util::client::legacy::{self, connect::HttpConnector};
use hyper_util::rt::TokioExecutor;
use serde_json::Value;
use tokio::time::timeout;

const PATIENCE: Duration = Duration::from_secs(300);

/// Made up for the run. LiteLLM will not start without a strong key to ask of its clients.
pub(crate) static API_KEY: LazyLock<String> =
    LazyLock::new(|| format!("sk-{:032x}{:032x}", fastrand::u128(..), fastrand::u128(..)));

pub(crate) struct Client {
    address: SocketAddr,
    http: legacy::Client<HttpConnector, Full<Bytes>>,
    patience: Duration,
    pub(crate) tally: Tally,
}

#[derive(Debug, Default, Clone, Copy)]
pub(crate) struct Tally {
    pub(crate) requests: u64,
    pub(crate) request_bytes: u64,
    pub(crate) output_tokens: u64,
}

impl Client {
    pub(crate) fn new(address: SocketAddr) -> Self {
        let mut connector = HttpConnector::new();
        connector.set_nodelay(true);
        let http = legacy::Client::builder(TokioExecutor::new()).build(connector);
        Self { address, http, patience: PATIENCE, tally: Tally::default() }
    }

    pub(crate) fn with_patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    /// The response's body, and the time to its last byte.
    pub(super) async fn post(&mut self, path: &str, body: String) -> Result<(Bytes, Duration)> {
        self.tally.requests += 1;
        self.tally.request_bytes += body.len() as u64;
        let request = Request::post(format!("http://{}{path}", self.address))
            .header(AUTHORIZATION, format!("Bearer {}", *API_KEY))
            .header(CONTENT_TYPE, "application/json")
            .body(body.into())?;
        let start = Instant::now();
        let body = self.send(request).await?;
        Ok((body, start.elapsed()))
    }

    pub(crate) async fn export(&self, spans: Bytes) -> Result<Bytes> {
        let request = Request::post(format!("http://{}/v1/traces", self.address));
        self.send(request.header(CONTENT_TYPE, "application/x-protobuf").body(spans.into())?).await
    }

    pub(crate) async fn report(&self, events: String) -> Result<()> {
        let request = Request::post(format!("http://{}/api/v1/events", self.address));
        let answer: Value =
            serde_json::from_slice(&self.send(request.body(events.into())?).await?)?;
        ensure!(answer["rejected"][0].is_null(), "an event was refused: {}", answer["rejected"][0]);
        Ok(())
    }

    /// From Wakeline's API, on a server whose token is [`API_KEY`].
    pub(crate) async fn read(&self, path: &str) -> Result<Bytes> {
        let request = Request::get(format!("http://{}/api/v1/{path}", self.address))
            .header(AUTHORIZATION, format!("Bearer {}", *API_KEY));
        self.send(request.body(Full::default())?).await.with_context(|| path.to_owned())
    }

    pub(crate) async fn get(&self, path: &str) -> Result<Bytes> {
        self.send(Request::get(format!("http://{}{path}", self.address)).body(Full::default())?)
            .await
    }

    async fn send(&self, request: Request<Full<Bytes>>) -> Result<Bytes> {
        let exchange = async {
            let (head, body) = self.http.request(request).await?.into_parts();
            let body = body.collect().await?.to_bytes();
            ensure!(
                head.status.is_success(),
                "{}: {}",
                head.status,
                String::from_utf8_lossy(&body)
            );
            Ok(body)
        };
        timeout(self.patience, exchange).await.context("a request got no answer")?
    }
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |a, b| Self {
            requests: a.requests + b.requests,
            request_bytes: a.request_bytes + b.request_bytes,
            output_tokens: a.output_tokens + b.output_tokens,
        })
    }
}
