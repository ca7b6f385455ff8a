use http::Method;
use serde_json::json;
use wakeline_decode::{Endpoint, endpoint};

use super::*;

/// The URL and the headers that differ from call to call, or else the error.
fn sent(url: &str, is_own: bool, variables: &str, betas: Option<&str>) -> String {
    let Endpoint::Model(api) = endpoint(&Method::POST, &url.parse().unwrap()) else { panic!() };
    let mut environment = Environment::default();
    let variables = variables.split(' ').filter_map(|it| it.split_once('='));
    variables.for_each(|(name, value)| environment.set(name, value));
    let destination = Destination::of(api, &url.parse().unwrap(), is_own, &environment);
    let CapturedRequest { url, headers, .. } = match destination {
        Ok(destination) => destination.request(api, &json!({}), betas).unwrap(),
        Err(error) => return error.to_string(),
    };
    let usual = ["user-agent", "content-type", "anthropic-version"];
    let headers = headers.iter().filter(|(name, _)| !usual.contains(&name.as_str()));
    headers.fold(url.to_string(), |all, (name, value)| format!("{all} {name}={value:?}"))
}

fn own(url: &str, variables: &str) -> String {
    sent(url, true, variables, None)
}

#[test]
fn each_host_gets_its_own_key() {
    let keys = "OPENAI_API_KEY=o ANTHROPIC_API_KEY=a GEMINI_API_KEY=g XAI_API_KEY=x \
        AZURE_OPENAI_API_KEY=z OPENAI_API_VERSION=1 AWS_BEARER_TOKEN_BEDROCK=b";
    for (url, rest) in [
        ("https://api.openai.com/v1/responses", r#" authorization="Bearer o""#),
        ("https://api.anthropic.com/v1/messages", r#" x-api-key="a""#),
        ("https://api.x.ai/v1/chat/completions", r#" authorization="Bearer x""#),
        ("https://llm.corp.test/v1/embeddings", r#" authorization="Bearer o""#),
        ("http://localhost:11434/api/embeddings", ""),
        (
            "https://generativelanguage.googleapis.com/v1beta/models/m:streamGenerateContent",
            r#"?alt=sse x-goog-api-key="g""#,
        ),
        (
            "https://a.openai.azure.com/openai/deployments/d/chat/completions",
            r#"?api-version=1 api-key="z""#,
        ),
        (
            "https://bedrock-runtime.eu-west-1.amazonaws.com/model/anthropic.claude/invoke",
            r#" authorization="Bearer b""#,
        ),
    ] {
        assert_eq!(own(url, keys), format!("{url}{rest}"));
    }
}

#[test]
fn a_base_url_takes_the_route_and_no_more_of_the_path() {
    for (url, variable, moved) in [
        (
            "https://chatgpt.com/backend-api/codex/responses",
            "OPENAI_BASE_URL=http://b/v1/",
            "http://b/v1/responses",
        ),
        ("http://a/x/v1/messages", "ANTHROPIC_BASE_URL=http://b/y", "http://b/y/v1/messages"),
        ("http://a/v1/messages", "ANTHROPIC_BASE_URL=http://b/v1", "http://b/v1/messages"),
        ("http://a/api/chat", "OLLAMA_HOST=b", "http://b:11434/api/chat"),
        (
            "http://a/models/%2e%2e/models/m:generateContent",
            "GOOGLE_GEMINI_BASE_URL=http://b",
            "http://b/v1beta/models/m:generateContent",
        ),
    ] {
        assert_eq!(sent(url, false, variable, None), moved);
    }
}

#[test]
fn what_is_lacking_is_named() {
    for (url, cause) in [
        ("https://api.anthropic.com/v1/messages", "needs a key; set ANTHROPIC_API_KEY"),
        ("https://openrouter.ai/api/v1/chat/completions", "needs a key; set OPENROUTER_API_KEY"),
        ("https://bedrock-runtime.a.amazonaws.com/model/m/converse", "wants a signed request"),
        ("https://chatgpt.com/backend-api/codex/responses", "with a login"),
        ("https://us-aiplatform.googleapis.com/v1/models/m:generateContent", "with a login"),
        ("https://cloudcode-pa.googleapis.com/v1internal:generateContent", "knows no key"),
        ("http://a/openai/deployments/d/embeddings", "set OPENAI_API_VERSION"),
    ] {
        let error = own(url, "OPENAI_API_KEY=o");
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!(
        own("http://a/responses", "OPENAI_BASE_URL=a"),
        "OPENAI_BASE_URL is not an HTTP or HTTPS URL"
    );
}

#[test]
fn anthropic_is_told_the_recorded_betas_unless_the_user_names_others() {
    let (url, betas) = ("http://a/v1/messages", Some("a, oauth-2025-04-20,c"));
    assert_eq!(sent(url, true, "", betas), format!(r#"{url} anthropic-beta="a,c""#));
    let own = "ANTHROPIC_CUSTOM_HEADERS=anthropic-beta:b";
    assert_eq!(sent(url, true, own, betas), format!(r#"{url} anthropic-beta="b""#));
}
