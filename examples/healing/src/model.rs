//! A local model that speaks Chat Completions over plain HTTP.

use std::env;

use anyhow::{Context, Result, anyhow};
use http::header::{CONTENT_TYPE, RETRY_AFTER};
use http::{Request, Response};
use http_body_util::BodyExt;
use hyper_util::client::legacy::Client;
use hyper_util::rt::TokioExecutor;
use serde_json::{Value, json};
use wakeline::retry::{Failure, Retry};

pub(crate) struct Model {
    url: String,
    name: String,
}

impl Model {
    pub(crate) fn from_environment() -> Self {
        let url = env::var("OPENAI_BASE_URL").unwrap_or("http://localhost:11434/v1".to_owned());
        Self { url, name: env::var("MODEL").unwrap_or("smollm2".to_owned()) }
    }

    pub(crate) async fn ask(&self, messages: &[Value]) -> Result<String> {
        let mut retry = Retry::default().retries(3);
        loop {
            let (failure, error) = match self.post(messages).await {
                Ok(response) if response.status().is_success() => return text_of(response.body()),
                Ok(response) => (failure_of(&response), anyhow!(response.into_body())),
                Err(error) => (Failure::TRANSIENT, error),
            };
            tokio::time::sleep(retry.wait_after(failure).ok_or(error)?).await;
        }
    }

    async fn post(&self, messages: &[Value]) -> Result<Response<String>> {
        let request = Request::post(format!("{}/chat/completions", self.url))
            .header(CONTENT_TYPE, "application/json")
            .body(json!({"model": self.name, "messages": messages}).to_string())?;
        let client = Client::builder(TokioExecutor::new()).build_http();
        let (head, body) = client.request(request).await?.into_parts();
        Ok(Response::from_parts(head, String::from_utf8(body.collect().await?.to_bytes().into())?))
    }
}

fn failure_of(response: &Response<String>) -> Failure {
    let retry_after = response.headers().get(RETRY_AFTER).and_then(|it| it.to_str().ok());
    Failure::of_response(response.status().as_u16(), retry_after, response.body())
}

fn text_of(body: &str) -> Result<String> {
    let reply: Value = serde_json::from_str(body)?;
    let text = reply["choices"][0]["message"]["content"].as_str();
    Ok(text.context("the reply has no text")?.trim().to_owned())
}
