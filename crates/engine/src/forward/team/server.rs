//! Where observations go.

use std::fmt;

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use http::header::{AUTHORIZATION, CONTENT_ENCODING, CONTENT_TYPE};
use http::{HeaderValue, Request, StatusCode};
use url::Url;
use wakeline_decode::otlp::encode::Encoding;
use wakeline_model::{DigestKey, Keep, Mark, Project};

use super::Receipt;
use super::packer::{self, Line};
use crate::config::Team;
use crate::config::alerts::Secret;
use crate::forward::Reach;
use crate::forward::answer::{self, Failure, FailureKind};
use crate::forward::link::Link;
use crate::run::is_loopback;

pub const PATH: &str = "/api/v1/observations";
const LEVEL: i32 = 3;

#[derive(Debug, Clone)]
pub struct Server {
    url: Url,
    token: Option<Secret>,
    pub(super) content: Keep,
    pub(super) reach: Reach,
}

impl Server {
    /// `None` if the settings name none. No error repeats what may be a credential.
    pub(crate) fn new(settings: Team, reach: Reach) -> Result<Option<Self>> {
        let Team { server, token, content } = settings;
        let Some(address) = server.as_deref().map(str::trim).filter(|it| !it.is_empty()) else {
            return Ok(None);
        };
        let url = Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut url =
            url.context("the team server must be a URL such as https://wakeline.example.com")?;
        ensure!(
            url.username().is_empty() && url.password().is_none() && url.query().is_none(),
            "the team server's token goes in WAKELINE_TEAM_TOKEN or `team.token`, not in its URL"
        );
        url.set_fragment(None);
        Ok(Some(Self { url, token, content: content.unwrap_or(Keep::Metadata), reach }))
    }

    /// Whether what is sent crosses a network in the clear.
    pub(crate) fn is_exposed(&self) -> bool {
        self.url.scheme() == "http" && !is_loopback(&self.url)
    }

    pub(super) fn mark(&self) -> Mark {
        DigestKey::new(b"team server", &Project::default()).mark([self.to_string()])
    }

    pub(super) fn post(&self, link: &Link, lines: &[Line]) -> Result<Receipt, Failure> {
        let unusable = |reason: &str| Failure::new(FailureKind::Unusable, reason);
        let request = self.request(lines).map_err(|error| unusable(&format!("{error:#}")))?;
        let (answer, keys) = link.fetch(Ok(request))?;
        if answer.status() == StatusCode::UNAUTHORIZED {
            return Err(unusable(
                "HTTP 401: set WAKELINE_TEAM_TOKEN or `team.token` to an ingest token that is in force",
            ));
        }
        if !answer.status().is_success() {
            return Err(answer::of_refusal(&answer, Encoding::Json, &keys));
        }
        // Only a receipt shows that they are stored: a login page answers 200 too.
        let mut receipt: Receipt = serde_json::from_slice(answer.body())
            .map_err(|_| unusable("it does not answer as `wakeline serve` does; check the URL"))?;
        receipt.rejected.iter_mut().for_each(|it| it.error = keys.hide_in(&it.error));
        Ok(receipt)
    }

    fn request(&self, lines: &[Line]) -> Result<Request<Bytes>> {
        let mut head = Request::post(format!("{self}{PATH}"))
            .header(CONTENT_TYPE, "application/jsonl")
            .header(CONTENT_ENCODING, "zstd");
        if let Some(token) = &self.token {
            let bearer = HeaderValue::try_from(format!("Bearer {}", token.reveal()?.trim()));
            let mut bearer = bearer.context("the token has a character that no token has")?;
            bearer.set_sensitive(true);
            head = head.header(AUTHORIZATION, bearer);
        }
        Ok(head.body(zstd::bulk::compress(&packer::body(lines)?, LEVEL)?.into())?)
    }
}

impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.url.as_str().trim_end_matches('/'))
    }
}
