//! Where a request says who sends it, and for which project.

use base64::prelude::{BASE64_STANDARD, Engine};
use http::header::AUTHORIZATION;
use http::request::Parts;
use wakeline_model::Project;

use super::header;
use crate::agentops;
use crate::refusal::Refusal;

const PROJECT_HEADER: &str = "x-wakeline-project";
/// Those that any path takes.
pub(crate) const PARAMETERS: [&str; 2] = ["token", "project"];

/// Langfuse's clients can send only a password, AgentOps' only a key, and a link only a query.
pub(super) fn secrets(request: &Parts) -> Vec<String> {
    let authorization =
        header(&request.headers, AUTHORIZATION.as_str()).and_then(|it| it.split_once(' '));
    let authorized = authorization.and_then(|(scheme, value)| match &*scheme.to_lowercase() {
        "bearer" => Some(value.trim().to_owned()),
        "basic" => password(value.trim()),
        _ => None,
    });
    let key = header(&request.headers, agentops::KEY_HEADER);
    let traded_key = authorized.as_deref().and_then(agentops::split_token).map(|(key, _)| key);
    let all = [authorized.as_deref(), parameter(request, "token"), key, traded_key];
    all.into_iter().flatten().map(str::to_owned).collect()
}

pub(super) fn project(request: &Parts) -> Result<Option<Project>, Refusal> {
    let in_header = request.headers.get(PROJECT_HEADER);
    let in_header = in_header.map(|name| String::from_utf8_lossy(name.as_bytes()));
    let name = in_header.as_deref().or_else(|| parameter(request, "project"));
    name.map(Project::named).transpose().map_err(Refusal::malformed)
}

fn parameter<'a>(request: &'a Parts, name: &str) -> Option<&'a str> {
    request.uri.query()?.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
}

fn password(basic: &str) -> Option<String> {
    let pair = String::from_utf8(BASE64_STANDARD.decode(basic).ok()?).ok()?;
    pair.split_once(':').map(|(_, password)| password.to_owned())
}
