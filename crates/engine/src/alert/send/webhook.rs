//! Posts an alert, and reads the answer.

use anyhow::{Context, Result};
use bytes::Bytes;
use http::header::{CONTENT_TYPE, RETRY_AFTER, USER_AGENT};
use http::{HeaderName, HeaderValue, Request, Response};
use jiff::Timestamp;
use url::Url;
use wakeline_proxy::Network;

use super::chat::Post;
use super::{Dialect, Failure};
use crate::agents::OWN_USER_AGENT;
use crate::alert::Alert;
use crate::config::alerts::{Address, Secret};
use crate::forward::{SentKeys, retry_after};

const SIGNATURE: &str = "x-wakeline-signature";

#[derive(Debug, Clone)]
pub(crate) struct Webhook {
    pub(crate) dialect: Dialect,
    pub(crate) address: Address,
    /// To sign with.
    pub(crate) secret: Option<Secret>,
    pub(crate) headers: Vec<(HeaderName, Secret)>,
}

/// The settings, with their variables read.
struct Keys {
    url: Url,
    secret: Option<String>,
    headers: Vec<(HeaderName, HeaderValue)>,
}

impl Webhook {
    /// Fails if a variable that it needs is not set.
    pub(super) fn check(&self) -> Result<()> {
        self.keys().map(drop)
    }

    pub(super) async fn post(&self, alert: &Alert, network: &Network) -> Result<(), Failure> {
        let keys = self.keys()?;
        let request = self.request(alert, &keys)?;
        let answer = network.fetch(request).await.map_err(|it| Failure::new(&keys.hide_in(&it)))?;
        let Some(refusal) = self.refusal(&answer) else { return Ok(()) };
        let asked = answer.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok());
        let retry_after = asked.and_then(|asked| retry_after(asked, Timestamp::now()));
        Err(Failure { retry_after, ..Failure::new(&keys.hide_in(&refusal)) })
    }

    fn keys(&self) -> Result<Keys> {
        let header = |(name, value): &(HeaderName, Secret)| {
            let value = value.reveal()?.parse().with_context(|| format!("the header {name}"))?;
            Ok((name.clone(), value))
        };
        Ok(Keys {
            url: self.address.reveal()?,
            secret: self.secret.as_ref().map(Secret::reveal).transpose()?,
            headers: self.headers.iter().map(header).collect::<Result<_>>()?,
        })
    }

    fn request(&self, alert: &Alert, keys: &Keys) -> Result<Request<Bytes>> {
        let Post { body, query, signature } =
            self.dialect.post(alert, keys.secret.as_deref(), Timestamp::now())?;
        let mut url = keys.url.clone();
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        let mut head = Request::post(url.as_str())
            .header(USER_AGENT, OWN_USER_AGENT)
            .header(CONTENT_TYPE, "application/json; charset=utf-8");
        if let Some(signature) = signature {
            head = head.header(SIGNATURE, signature);
        }
        let mut request = head.body(Bytes::from(body))?;
        request.headers_mut().extend(keys.headers.clone());
        Ok(request)
    }

    fn refusal(&self, answer: &Response<Bytes>) -> Option<String> {
        let (status, body) = (answer.status(), String::from_utf8_lossy(answer.body()));
        if status.is_success() {
            return self.dialect.refusal(&body);
        }
        let is_page = body.trim_start().starts_with('<');
        Some(format!("HTTP {status}: {}", if is_page { "" } else { &body }))
    }
}

impl Keys {
    fn hide_in(&self, reason: &str) -> String {
        let headers = self.headers.iter().map(|(_, value)| value);
        let sent = SentKeys::new(Some(self.url.path()), self.url.query(), headers);
        sent.with(self.secret.as_deref()).hide_in(reason)
    }
}
