//! A record that is a model call.

use std::collections::HashSet;

use http::StatusCode;
use serde_json::Value;
use wakeline_model::{
    Api, CallIds, CallSummary, Input, Outcome, Part, Prompt, ReportedCall, Role, SubAgent,
};

use super::{failure, usage};
use crate::json::Read;
use crate::otlp::draft::{Draft, Kind};
use crate::otlp::field::Field;
use crate::otlp::messages::{self, parsed};

/// How the ids begin that the AI SDK, LangChain and the OpenAI Agents SDK make up. They would
/// keep a call apart from its other sightings, which have the provider's.
const MADE_UP_IDS: [&str; 5] = ["aitxt-", "aiobj-", "run-", "lc_run-", "__fake_id__"];
const CUT_OFF: [&str; 4] = ["length", "max_tokens", "max_output_tokens", "model_length"];

pub(super) fn of(draft: &mut Draft<'_>, kind: Kind) -> ReportedCall {
    let output = if kind == Kind::Model { reply(draft) } else { Vec::new() };
    let mut summary = summary(draft);
    let status = draft.take(Field::HttpStatus).count().and_then(|it| u16::try_from(it).ok());
    summary.api = (kind == Kind::Embeddings).then_some(Api::Embeddings);
    summary.http_status = status;
    summary.outcome = failure::outcome(draft, status.and_then(|it| StatusCode::from_u16(it).ok()));
    if summary.outcome == Outcome::Complete
        && let Some(error) =
            summary.finish_reason.as_deref().and_then(crate::failure::in_finish_reason)
    {
        summary.outcome = Outcome::Failed(error);
    }
    let prompt = prompt(draft);
    if is_unparsed(&prompt) {
        summary.problem = Some("the messages are not whole JSON, so they are kept as text".into());
    }
    ReportedCall {
        ids: CallIds {
            response: draft.take_text(Field::ResponseId).filter(|id| !is_made_up(id)),
            request: draft.take_text(Field::RequestId),
            trace: draft.record.trace.clone(),
            span: draft.record.span.clone(),
        },
        input: if prompt == Prompt::default() { Input::Unknown } else { Input::Whole(prompt) },
        output,
        sub_agent: draft.take_text(Field::SubAgent).map(|id| SubAgent { id, caller: None }),
        is_side: draft.is_side,
        is_fragment: draft.is_fragment,
        native: None,
        summary,
    }
}

/// Of a call that went well.
pub(super) fn summary(draft: &mut Draft<'_>) -> CallSummary {
    let finish_reason =
        parsed(draft.take(Field::FinishReason)).items().first().and_then(Read::string);
    let requested = draft.take_text(Field::RequestedModel);
    let seconds = draft.take(Field::FirstTokenSeconds).as_f64().map(|it| Value::from(it * 1e3));
    CallSummary {
        provider: draft.take_text(Field::Provider),
        model: draft.take_text(Field::Model).or(requested),
        streamed: draft.take(Field::Streamed).as_bool(),
        first_token_ms: draft.take(Field::FirstTokenMs).count().or_else(|| seconds?.count()),
        hit_token_limit: CUT_OFF
            .iter()
            .any(|word| finish_reason.as_ref().is_some_and(|it| it.eq_ignore_ascii_case(word))),
        finish_reason,
        passes: usage::passes(draft),
        service_tier: draft.take_text(Field::ServiceTier),
        ..CallSummary::between(draft.record.started_at, draft.record.ended_at)
    }
}

/// Of the forms in which a span has its history, only the best is parsed.
fn prompt(draft: &mut Draft<'_>) -> Prompt {
    let mut prompt = std::mem::take(&mut draft.prompt);
    let mut histories = [draft.take(Field::Messages), draft.take(Field::Input)].into_iter();
    if prompt.messages.is_empty()
        && let Some(history) = histories.find(|it| !it.is_null())
    {
        let Prompt { system, tools, messages } = messages::prompt(history);
        prompt.messages = messages;
        fill(&mut prompt.system, || system);
        fill(&mut prompt.tools, || tools);
    }
    let (system, tools) = (draft.take(Field::System), draft.take(Field::Tools));
    fill(&mut prompt.tools, || messages::tools(tools));
    let opening = prompt.messages.iter().take_while(|it| it.role == Role::System).count();
    prompt.system.extend(prompt.messages.drain(..opening).flat_map(|message| message.parts));
    let unseen = not_among(messages::system(system), &prompt.system);
    prompt.system.splice(..0, unseen);
    prompt
}

fn not_among(mut parts: Vec<Part>, others: &[Part]) -> Vec<Part> {
    if !parts.is_empty() {
        let others: HashSet<&Part> = others.iter().collect();
        parts.retain(|part| !others.contains(part));
    }
    parts
}

/// The provider's own response may be there too, and know more than the attributes.
fn reply(draft: &mut Draft<'_>) -> Vec<Part> {
    let (choices, response) = (parsed(draft.take(Field::Reply)), parsed(draft.take(Field::Output)));
    draft.offer(Field::FinishReason, choices[0]["finish_reason"].clone());
    draft.offer(Field::FinishReason, response["choices"][0]["finish_reason"].clone());
    draft.offer(Field::FinishReason, response["stop_reason"].clone());
    if !response["model"].is_null() {
        draft.offer(Field::ResponseId, response["id"].clone());
    }
    let by_langchain = &response["generations"][0][0]["message"]["kwargs"]["response_metadata"];
    draft.offer(Field::ResponseId, by_langchain["id"].or(&response["llm_output"]["id"]).clone());
    let mut reply = std::mem::take(&mut draft.reply);
    fill(&mut reply, || messages::reply(choices));
    fill(&mut reply, || messages::reply(response));
    reply
}

fn is_made_up(id: &str) -> bool {
    // LiteLLM's is a UUID, and OpenAI's own is not.
    let is_litellm = id.strip_prefix("chatcmpl-").is_some_and(|it| it.split('-').count() == 5);
    is_litellm || MADE_UP_IDS.iter().any(|start| id.starts_with(start))
}

/// An exporter's limit on the length of attributes cuts through the JSON.
fn is_unparsed(prompt: &Prompt) -> bool {
    let [only] = &prompt.messages[..] else { return false };
    let text = only.parts.first().and_then(Part::as_text);
    text.is_some_and(|text| text.starts_with("[{") && crate::parse_json(text).is_err())
}

fn fill<T>(list: &mut Vec<T>, items: impl FnOnce() -> Vec<T>) {
    if list.is_empty() {
        *list = items();
    }
}
