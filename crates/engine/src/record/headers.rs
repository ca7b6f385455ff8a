//! What may be kept of the places that carry credentials: headers, URLs and variables.

use std::collections::BTreeMap;

use http::{HeaderMap, Uri};
use wakeline_model::CapturedRequest;
use wakeline_model::redact::Redaction;

use crate::agents::header;

/// They name a credential whatever stands beside them.
const SECRET_WORDS: &[&str] = &["passwd", "password", "secret"];
const CREDENTIAL_WORDS: &[&str] = &["auth", "key", "token"];
/// Names with such a word whose value is no credential.
const HARMLESS_WORDS: &[&str] = &["idempotency", "websocket", "tokens", "author-", "cache"];
const REQUEST_ID_HEADERS: &[&str] =
    &["request-id", "x-request-id", "x-amzn-requestid", "apim-request-id"];
const KEPT_HEADERS: &[&str] = &["content-type", "retry-after", "retry-after-ms", "x-should-retry"];
const KEPT_HEADER_PREFIXES: &[&str] =
    &["anthropic-ratelimit-", "x-ratelimit-", "x-codex-primary-", "x-codex-secondary-"];

/// The request's own credentials, to be redacted wherever they are echoed.
pub(super) fn credentials(request: &CapturedRequest) -> Vec<String> {
    let headers = request.headers.iter();
    let headers = headers.filter_map(|(name, value)| Some((name.as_str(), value.to_str().ok()?)));
    let query = request.url.query().unwrap_or_default().split('&');
    let pairs = headers.chain(query.filter_map(|pair| pair.split_once('=')));
    let values = pairs.filter(|(name, _)| names_credential(name)).map(|(_, value)| value);
    values.filter_map(|value| value.split(' ').next_back()).map(str::to_owned).collect()
}

/// Without its user, password and query.
pub(super) fn public_url(url: &Uri) -> String {
    let authority = url.authority().and_then(|it| it.as_str().rsplit('@').next());
    let (scheme, host) = (url.scheme_str().unwrap_or("http"), authority.unwrap_or_default());
    format!("{scheme}://{host}{}", url.path())
}

pub(crate) fn redact_variable(name: &str, value: &str, redaction: Redaction<'_>) -> String {
    match value.parse::<Uri>() {
        _ if names_credential(name) => redaction.secret(value),
        Ok(url) if url.scheme().is_some() => redaction.text(&public_url(&url)).into_owned(),
        _ => redaction.text(value).into_owned(),
    }
}

pub(super) fn request_id(headers: &HeaderMap) -> Option<String> {
    REQUEST_ID_HEADERS.iter().find_map(|name| header(headers, name))
}

pub(super) fn kept(headers: &HeaderMap) -> BTreeMap<String, String> {
    let is_kept = |name: &&str| {
        KEPT_HEADERS.contains(name) || KEPT_HEADER_PREFIXES.iter().any(|it| name.starts_with(it))
    };
    let names = headers.keys().map(|name| name.as_str()).filter(is_kept);
    names.filter_map(|name| Some((name.to_owned(), header(headers, name)?))).collect()
}

/// The trace id and span id of a valid W3C `traceparent`.
pub(crate) fn trace(headers: &HeaderMap) -> Option<(String, String)> {
    let parent = header(headers, "traceparent")?.to_ascii_lowercase();
    let mut fields = parent.split('-').skip(1);
    let mut id = |digits: usize| {
        let is_id = |it: &&str| hex::decode(it).is_ok_and(|id| id.iter().any(|byte| *byte != 0));
        fields.next().filter(|it| it.len() == digits).filter(is_id).map(str::to_owned)
    };
    id(32).zip(id(16))
}

pub(super) fn names_credential(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let holds = |words: &[&str]| words.iter().any(|word| name.contains(word));
    holds(SECRET_WORDS) || (holds(CREDENTIAL_WORDS) && !holds(HARMLESS_WORDS))
}
