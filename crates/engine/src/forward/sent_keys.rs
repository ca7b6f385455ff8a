//! A server may repeat what it was sent, and the reason for a failure is stored and shown.

use base64::prelude::{BASE64_STANDARD, Engine};
use http::HeaderValue;

/// A shorter part of a request is a word such as `hook` or `Bearer`, and no key.
const SHORTEST_KEY: usize = 8;

/// Whatever in a request may be a key.
pub(crate) struct SentKeys(Vec<String>);

impl SentKeys {
    pub(crate) fn new<'a>(
        secret_path: Option<&str>,
        query: Option<&str>,
        headers: impl IntoIterator<Item = &'a HeaderValue>,
    ) -> Self {
        let mut keys = Vec::from_iter(secret_path.unwrap_or_default().split('/').map(String::from));
        keys.extend(query.unwrap_or_default().split(['&', '=']).map(String::from));
        for value in headers.into_iter().filter_map(|value| value.to_str().ok()) {
            keys.extend(value.split_whitespace().map(String::from));
            keys.extend(login(value).unwrap_or_default().split(':').map(String::from));
        }
        keys.retain(|key| key.len() >= SHORTEST_KEY);
        Self(keys)
    }

    /// With one that is a key, however short it is.
    pub(crate) fn with(mut self, key: Option<&str>) -> Self {
        self.0.extend(key.filter(|key| !key.is_empty()).map(String::from));
        self
    }

    /// To be done before the reason is cut, which could leave half of a key.
    pub(crate) fn hide_in(&self, reason: &str) -> String {
        self.0.iter().fold(reason.to_owned(), |reason, key| reason.replace(key, "(hidden)"))
    }
}

/// `NAME:PASSWORD`, which is what a server that refuses basic authentication would repeat.
fn login(authorization: &str) -> Option<String> {
    let encoded = authorization.strip_prefix("Basic ")?;
    String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok()
}
