//! The provider's books: what it received, and what it billed.

use std::borrow::Cow;
use std::io;

use flate2::read::GzDecoder;
use hyper::http::request::Parts;
use serde::Serialize;
use serde_json::Value;

use super::conversation::Flaw;
use super::{Route, Speaker, Turn};
use crate::lab::fetch;
use crate::usage::Usage;

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Exchange {
    pub(crate) request: Request,
    pub(crate) answer: String,
    /// Only model calls are billed.
    pub(crate) bill: Option<Bill>,
    /// Why its conversation was rejected.
    pub(crate) flaw: Option<Flaw>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Bill {
    pub(crate) speaker: Speaker,
    pub(crate) model: String,
    pub(crate) usage: Usage,
    pub(crate) turn: Turn,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Request {
    pub(crate) route: Route,
    pub(crate) method: String,
    pub(crate) host: String,
    /// The path and the query.
    pub(crate) target: String,
    pub(crate) version: String,
    pub(crate) headers: Vec<(String, String)>,
    /// Decompressed. A body that is not JSON becomes a string.
    pub(crate) body: Value,
    /// The same, as it was written.
    #[serde(skip)]
    pub(crate) text: String,
}

impl Request {
    pub(super) fn new(route: Route, head: &Parts, body: &[u8]) -> Self {
        let header = |name| head.headers.get(name).map(|value| lossy(value.as_bytes()));
        let body = match header("content-encoding").as_deref() {
            Some("zstd") => Cow::Owned(zstd::decode_all(body).unwrap()),
            Some("gzip") => Cow::Owned(io::read_to_string(GzDecoder::new(body)).unwrap().into()),
            _ => Cow::Borrowed(body),
        };
        let headers = head.headers.iter();
        Self {
            route,
            method: head.method.to_string(),
            host: head.uri.host().map(str::to_owned).or_else(|| header("host")).unwrap(),
            target: head.uri.path_and_query().unwrap().to_string(),
            version: format!("{:?}", head.version),
            headers: headers.map(|(name, it)| (name.to_string(), lossy(it.as_bytes()))).collect(),
            body: serde_json::from_slice(&body).unwrap_or_else(|_| lossy(&body).into()),
            text: lossy(&body),
        }
    }

    pub(crate) fn path(&self) -> &str {
        self.target.split_once('?').map_or(&self.target, |(path, _)| path)
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub(crate) fn is_upgrade(&self) -> bool {
        self.header("upgrade").is_some()
    }

    /// Sends it again, to another server.
    pub(crate) fn send_to(&self, url: &str) {
        let is_kept = |name: &str| !["host", "content-length", "content-encoding"].contains(&name);
        let headers = self.headers.iter().filter(|(name, _)| is_kept(name));
        let request = hyper::Request::post(format!("{url}{}", self.target));
        let request = headers.fold(request, |request, (name, value)| request.header(name, value));
        fetch(request, self.body.to_string());
    }

    pub(super) fn wants_stream(&self) -> bool {
        self.body["stream"] == true || self.path().ends_with(":streamGenerateContent")
    }

    /// The model asked for, which Gemini's API has in the path.
    pub(super) fn model(&self) -> String {
        let in_path = || Some(self.path().split_once("/models/")?.1.split_once(':')?.0);
        self.body["model"].as_str().or_else(in_path).unwrap().to_owned()
    }

    pub(super) fn offers_tools(&self) -> bool {
        let is_filled = |list: &Value| list.as_array().is_some_and(|list| !list.is_empty());
        // Code Assist wraps the request, and Codex lists its tools in an input item.
        let input = self.body["input"].as_array().into_iter().flatten();
        [&self.body, &self.body["request"]]
            .into_iter()
            .chain(input)
            .any(|it| is_filled(&it["tools"]))
    }
}

fn lossy(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
