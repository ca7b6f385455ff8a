//! Wakeline's own questions to a model. Each is a side call of the session, with its cost.

use anyhow::{Context, Result, anyhow, bail};
use bytes::Bytes;
use http::header::{AUTHORIZATION, CONTENT_TYPE};
use http::{Request, Response};
use jiff::Timestamp;
use wakeline_decode::{ResponseDecoder, read_reply};
use wakeline_heal::{ModelEndpoint, Protocol};
use wakeline_model::redact::Redactor;
use wakeline_model::{
    Api, CallError, CallIds, CallSummary, Details, ErrorKind, Input, Message, Outcome, Part,
    Prompt, Reply, ReportedCall, Role,
};

use super::{Healer, Subject};
use crate::home::throwaway_key;
use crate::network;

impl Healer {
    /// Returns the text of the answer. `prompt` is redacted before it leaves.
    pub(crate) async fn ask(
        &self,
        subject: &Subject,
        endpoint: &ModelEndpoint,
        system: &str,
        prompt: &str,
    ) -> Result<String> {
        let (key, redactor) = (key_of(endpoint)?, self.redactor().await?);
        let redaction = redactor.with(key.as_slice());
        let prompt = redaction.text(prompt);
        let request = request(endpoint, key.as_deref(), system, &prompt)?;
        let network = tokio::task::spawn_blocking(network).await??;

        let started_at = Timestamp::now();
        let response = tokio::time::timeout(endpoint.patience(), network.fetch(request)).await;
        let response = response.unwrap_or_else(|_| Err("it timed out".to_owned()));
        let mut reply = response.as_ref().map_or_else(unreached, |it| read(endpoint, it));
        // A provider may repeat the key that it refuses.
        reply.error.iter_mut().for_each(|error| redaction.in_place(&mut error.message));

        let http_status = response.ok().map(|it| it.status().as_u16());
        let summary = CallSummary { http_status, ..summary(endpoint, &reply, started_at) };
        let call = side_call(summary, system, &prompt, &reply);
        self.record(subject.report(call, Details::default())).await;
        match reply.error {
            Some(error) => bail!("{} gave no answer: {}", endpoint.model, error.message),
            None => Ok(reply.parts.iter().filter_map(Part::as_text).collect()),
        }
    }

    /// For text that leaves Wakeline. Compiling its patterns takes a while.
    pub(crate) async fn redactor(&self) -> Result<Redactor> {
        let settings = self.settings.clone();
        tokio::task::spawn_blocking(move || {
            Ok(Redactor::new(throwaway_key(), settings.redaction_rules()?))
        })
        .await?
    }
}

fn key_of(endpoint: &ModelEndpoint) -> Result<Option<String>> {
    let read = |name: &String| {
        let key = std::env::var(name).ok().filter(|key| !key.trim().is_empty());
        key.map(|key| key.trim().to_owned()).ok_or_else(|| anyhow!("{name} is not set"))
    };
    endpoint.key_env.as_ref().map(read).transpose()
}

fn request(
    endpoint: &ModelEndpoint,
    key: Option<&str>,
    system: &str,
    prompt: &str,
) -> Result<Request<Bytes>> {
    let mut head = Request::post(endpoint.address()).header(CONTENT_TYPE, "application/json");
    if endpoint.api == Protocol::Anthropic {
        head = head.header("anthropic-version", "2023-06-01");
    }
    head = match (key, endpoint.api) {
        (Some(key), Protocol::Openai) => head.header(AUTHORIZATION, format!("Bearer {key}")),
        (Some(key), Protocol::Anthropic) => head.header("x-api-key", key),
        (None, _) => head,
    };
    let request = head.body(endpoint.body(system, prompt).to_string().into());
    request.with_context(|| format!("the URL or the key for {} is not valid", endpoint.model))
}

fn api(endpoint: &ModelEndpoint) -> Api {
    match endpoint.api {
        Protocol::Openai => Api::OpenaiChat,
        Protocol::Anthropic => Api::Anthropic,
    }
}

fn read(endpoint: &ModelEndpoint, response: &Response<Bytes>) -> Reply {
    let (api, status) = (api(endpoint), response.status());
    let mut decoder = ResponseDecoder::new(api, status, response.headers());
    decoder.push(response.body(), std::time::Duration::ZERO);
    read_reply(api, status, &decoder.finish().body)
}

fn unreached(cause: &impl ToString) -> Reply {
    let error = CallError { kind: ErrorKind::Network, code: None, message: cause.to_string() };
    Reply { error: Some(error), ..Reply::default() }
}

fn summary(endpoint: &ModelEndpoint, reply: &Reply, started_at: Timestamp) -> CallSummary {
    CallSummary {
        url: Some(endpoint.address()),
        model: reply.model.clone().or_else(|| Some(endpoint.model.clone())),
        outcome: reply.error.clone().map_or(Outcome::Complete, Outcome::Failed),
        finish_reason: reply.finish_reason.clone(),
        hit_token_limit: reply.hit_token_limit,
        passes: reply.passes.clone(),
        service_tier: reply.service_tier.clone(),
        ..CallSummary::between(started_at, Timestamp::now())
    }
}

fn side_call(summary: CallSummary, system: &str, prompt: &str, reply: &Reply) -> ReportedCall {
    let messages = vec![Message { role: Role::User, parts: vec![Part::text(prompt)] }];
    // Not the provider's id: some repeat theirs, and this call must not be taken for the agent's.
    let response = Some(format!("wakeline-{}", crate::new_session_id()));
    ReportedCall {
        ids: CallIds { response, ..CallIds::default() },
        input: Input::Whole(Prompt {
            system: vec![Part::text(system)],
            tools: Vec::new(),
            messages,
        }),
        output: reply.parts.clone(),
        is_side: true,
        ..summary.into()
    }
}
