use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Length;

const PATIENCE: Length = Length::from_secs(60);
const MOST_OUTPUT_TOKENS: u32 = 1024;

/// A model that Wakeline itself asks.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ModelEndpoint {
    /// The base URL, as its provider's SDK takes it.
    pub url: BaseUrl,
    pub model: String,
    #[serde(default)]
    pub api: Protocol,
    /// The name of the variable that holds its key.
    pub key_env: Option<String>,
    pub timeout: Option<Length>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Protocol {
    #[default]
    Openai,
    Anthropic,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct BaseUrl(String);

impl ModelEndpoint {
    pub fn patience(&self) -> Duration {
        self.timeout.unwrap_or(PATIENCE).into()
    }

    pub fn address(&self) -> String {
        let base = self.url.0.trim_end_matches('/');
        match self.api {
            Protocol::Openai => format!("{base}/chat/completions"),
            Protocol::Anthropic => format!("{}/v1/messages", base.trim_end_matches("/v1")),
        }
    }

    /// Providers of the OpenAI kind disagree on the name of the limit on output, so it has none.
    pub fn body(&self, system: &str, prompt: &str) -> Value {
        let (model, asked) = (&self.model, json!({"role": "user", "content": prompt}));
        match self.api {
            Protocol::Openai => {
                json!({"model": model, "messages": [{"role": "system", "content": system}, asked]})
            }
            Protocol::Anthropic => json!({
                "model": model,
                "max_tokens": MOST_OUTPUT_TOKENS,
                "system": system,
                "messages": [asked],
            }),
        }
    }
}

impl TryFrom<String> for BaseUrl {
    type Error = &'static str;

    fn try_from(url: String) -> Result<Self, Self::Error> {
        let rest = url.strip_prefix("https://").or_else(|| url.strip_prefix("http://"));
        let is_base = rest.is_some_and(|it| !it.is_empty() && !it.contains(['@', '?', '#', ' ']));
        is_base.then_some(Self(url)).ok_or("expected an http(s) URL with no credentials or query")
    }
}
