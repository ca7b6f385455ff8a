//! Where spans go.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use http::{HeaderMap, HeaderName, HeaderValue};
use serde::{Deserialize, Serialize};
use url::{Position, Url};
use wakeline_model::{DigestKey, Keep, Mark, Project};

use crate::config::{Forward, Protocol};

const HTTP_PATH: &str = "/v1/traces";
const GRPC_PATH: &str = "/opentelemetry.proto.collector.trace.v1.TraceService/Export";

#[derive(Debug, Clone)]
pub struct Destination {
    pub(super) url: Url,
    pub(super) protocol: Protocol,
    pub(super) headers: HeaderMap,
    pub content: Keep,
    pub(super) reach: Reach,
    /// Only its sessions are sent.
    pub(super) project: Project,
}

/// Which sessions are for a destination.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reach {
    All,
    /// Those in this folder or below it.
    Folder(PathBuf),
    /// And those that have no folder.
    FolderAndServices(PathBuf),
}

impl Reach {
    pub(crate) fn covers(&self, folder: Option<&str>) -> bool {
        let is_below = |top| folder.is_some_and(|folder| Path::new(folder).starts_with(top));
        match self {
            Self::All => true,
            Self::Folder(top) => is_below(top),
            Self::FolderAndServices(top) => is_below(top) || folder.is_none(),
        }
    }

    pub(super) fn folder(&self) -> Option<&Path> {
        match self {
            Self::All => None,
            Self::Folder(top) | Self::FolderAndServices(top) => Some(top),
        }
    }

    /// Part of the name of a stored queue.
    pub(super) fn name(&self) -> String {
        match self {
            Self::All => "all".to_owned(),
            Self::Folder(top) => format!("in:{}", top.display()),
            Self::FolderAndServices(top) => format!("services-and:{}", top.display()),
        }
    }
}

impl Destination {
    /// `None` if there is no endpoint. No error repeats what may be a credential.
    pub(crate) fn new(settings: &Forward, reach: Reach) -> Result<Option<Self>> {
        let Some(endpoint) =
            settings.endpoint.as_deref().map(str::trim).filter(|it| !it.is_empty())
        else {
            return Ok(None);
        };
        let url = Url::parse(endpoint).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut url =
            url.context("the OTLP endpoint must be a URL such as http://localhost:4318")?;
        ensure!(
            url.username().is_empty() && url.password().is_none(),
            "the OTLP endpoint's credentials go in an `Authorization` header, not in its URL"
        );
        let protocol = settings.protocol.unwrap_or_default();
        match protocol {
            Protocol::Grpc => url.set_path(GRPC_PATH),
            _ if url.path() == "/" => url.set_path(HTTP_PATH),
            _ => {}
        }
        Ok(Some(Self {
            url,
            protocol,
            headers: settings.headers.iter().map(header).collect::<Result<_>>()?,
            content: settings.content.unwrap_or(Keep::Metadata),
            reach,
            project: Project::default(),
        }))
    }

    /// Tells it from other destinations. A new key or setting leaves it the same.
    pub(super) fn mark(&self) -> Mark {
        DigestKey::new(b"destination", &Project::default()).mark([&self.url[..Position::AfterPath]])
    }
}

fn header((name, value): (&String, &String)) -> Result<(HeaderName, HeaderValue)> {
    let name: HeaderName = name.trim().parse().context("a header for the OTLP endpoint")?;
    let mut value: HeaderValue =
        value.trim().parse().with_context(|| format!("the header {name}"))?;
    value.set_sensitive(true);
    Ok((name, value))
}

/// Without its query, which may hold a key.
impl fmt::Display for Destination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_grpc = self.protocol == Protocol::Grpc;
        f.write_str(&self.url[..if is_grpc { Position::AfterPort } else { Position::AfterPath }])
    }
}
