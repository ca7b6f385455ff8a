//! The span of one step.

use jiff::Timestamp;
use opentelemetry_proto::tonic::resource::v1::Resource;
use opentelemetry_proto::tonic::trace::v1::span::SpanKind;
use opentelemetry_proto::tonic::trace::v1::status::StatusCode;
use opentelemetry_proto::tonic::trace::v1::{self as proto, Status};
use wakeline_model::{
    Api, CallSummary, Detail, Details, Session, Step, StepId, StepKind, StepStatus, format_tag,
};

use super::attributes::Attributes;
use super::{Content, Facts, Place, Span, messages};
use crate::otlp::exported::{self, Exported};
use crate::otlp::record::{SPAN_ID_LEN, TRACE_ID_LEN};

/// A part of a provider's host name, and the conventions' name for that provider.
const PROVIDERS: &[(&str, &str)] = &[
    ("api.openai.com", "openai"),
    ("chatgpt.com", "openai"),
    ("api.anthropic.com", "anthropic"),
    ("generativelanguage.googleapis.com", "gcp.gemini"),
    ("aiplatform.googleapis.com", "gcp.vertex_ai"),
    ("bedrock-runtime.", "aws.bedrock"),
    (".openai.azure.com", "azure.ai.openai"),
    ("api.deepseek.com", "deepseek"),
    ("api.groq.com", "groq"),
    ("api.mistral.ai", "mistral_ai"),
    ("api.x.ai", "x_ai"),
];

/// A receiver would read attributes with these as the span's own, and count a call twice.
const FOREIGN_PREFIXES: &[&str] =
    &["gen_ai.", "llm.", "ai.", "openinference.", "langfuse.", "traceloop.", "wakeline."];

/// A step with no sources stands for one that was never seen: a task, or a missing parent.
pub fn span(session: &Session, step: &Step, place: &Place, facts: Facts) -> Span {
    let has_content = facts.content.is_some();
    let mut attributes = Attributes::default();
    let name = describe(step, &mut attributes);
    identify(session, step, &mut attributes);
    if let Some(call) = step.call() {
        describe_call(call, &facts, &mut attributes);
    }
    let record = Exported::new(session, step, place.parent.is_none(), has_content);
    attributes.set(exported::RECORD, record);
    if let Some(content) = facts.content {
        add_content(step, content, &mut attributes);
        let title = step.task.as_ref().filter(|_| place.parent.is_none());
        attributes.set("wakeline.title", title.and_then(|task| task.title.as_ref()));
    }
    add_details(facts.details, has_content, &mut attributes);
    let span = proto::Span {
        trace_id: blake3::hash(place.root.as_str().as_bytes()).as_bytes()[..TRACE_ID_LEN].into(),
        span_id: span_id(&place.id),
        parent_span_id: place.parent.as_ref().map(span_id).unwrap_or_default(),
        name,
        kind: if step.call().is_some() { SpanKind::Client } else { SpanKind::Internal }.into(),
        start_time_unix_nano: nanos(step.started_at),
        end_time_unix_nano: nanos(step.ended_at.unwrap_or(step.started_at).max(step.started_at)),
        attributes: attributes.0,
        status: Some(status(step, has_content)),
        ..proto::Span::default()
    };
    Span { resource: resource(session), span }
}

fn resource(session: &Session) -> Resource {
    let (labels, mut attributes) = (&session.labels, Attributes::default());
    attributes
        .set("service.name", labels.agent_name().unwrap_or("unknown_service"))
        .set("host.name", &labels.host)
        .set("process.pid", labels.pid)
        .set("process.working_directory", &labels.folder)
        .set("vcs.ref.head.name", &labels.branch)
        .set(exported::LABELS, labels);
    Resource { attributes: attributes.0, ..Resource::default() }
}

/// Says what kind of operation it is, and returns the span's name.
fn describe(step: &Step, attributes: &mut Attributes) -> String {
    let (name, kind): (_, &str) = (&step.name, step.kind().into());
    let (operation, subject) = match &step.detail {
        Detail::Model { call, .. } if call.api == Some(Api::Embeddings) => ("embeddings", None),
        Detail::Model { .. } => ("chat", None),
        Detail::Tool(tool) => {
            attributes.set("gen_ai.tool.call.id", &tool.call_id);
            ("execute_tool", Some("gen_ai.tool.name"))
        }
        Detail::InferredAgent | Detail::Plain(StepKind::Agent) => {
            ("invoke_agent", Some("gen_ai.agent.name"))
        }
        // With a tool's attributes, it would be counted as a second call of that tool.
        Detail::Approval { decision, .. } => {
            attributes.set("wakeline.decision", decision);
            return format!("tool_approval {name}");
        }
        _ if step.kind() == StepKind::Other || name == kind => return name.clone(),
        _ => return format!("{kind} {name}"),
    };
    attributes.set("gen_ai.operation.name", operation);
    if let Some(key) = subject {
        attributes.set(key, name);
    }
    format!("{operation} {name}")
}

fn identify(session: &Session, step: &Step, attributes: &mut Attributes) {
    let labels = &session.labels;
    let tags = Vec::from_iter(labels.tags.iter().map(format_tag));
    let code = step.call().and_then(|call| call.error()?.code.as_deref());
    attributes
        .set("gen_ai.conversation.id", &session.id)
        .set("session.id", &session.id)
        .set("gen_ai.agent.id", &labels.agent_id)
        .set("user.id", &labels.user)
        .set("error.type", (step.status == StepStatus::Error).then(|| code.unwrap_or("_OTHER")))
        .set("wakeline.kind", step.kind())
        .set("wakeline.status", step.status)
        .set("wakeline.replay_of", &labels.replay_of)
        .set("wakeline.tags", (!tags.is_empty()).then_some(tags));
}

fn describe_call(call: &CallSummary, facts: &Facts, attributes: &mut Attributes) {
    let usage = call.usage().filter(|_| !call.is_replayed).unwrap_or_default();
    let url = call.url.as_deref().and_then(|url| url.parse::<http::Uri>().ok());
    let host = url.as_ref().and_then(http::Uri::host);
    attributes
        .set("gen_ai.provider.name", provider(call, host.unwrap_or_default()))
        .set("server.address", host)
        .set("gen_ai.request.model", &call.model)
        .set("gen_ai.request.stream", call.streamed)
        .set("gen_ai.response.model", &call.model)
        .set("gen_ai.response.id", &facts.response_id)
        .set("gen_ai.response.finish_reasons", call.finish_reason.as_ref().map(|it| [it]))
        .set("gen_ai.response.time_to_first_chunk", call.first_token_ms.map(|it| it as f64 / 1e3))
        .set("gen_ai.usage.input_tokens", usage.input_tokens)
        .set("gen_ai.usage.output_tokens", usage.output_tokens)
        .set("gen_ai.usage.cache_read.input_tokens", usage.cache_read_tokens)
        .set("gen_ai.usage.cache_creation.input_tokens", usage.cache_write_tokens)
        .set("gen_ai.usage.reasoning.output_tokens", usage.reasoning_tokens)
        .set("wakeline.replayed", call.is_replayed.then_some(true))
        .set("wakeline.cost_usd", facts.cost_usd);
}

/// Behind an unknown host, the conventions ask for the best guess, which is whose API it is.
fn provider<'a>(call: &'a CallSummary, host: &str) -> Option<&'a str> {
    let of_host = PROVIDERS.iter().find(|(part, _)| host.contains(part)).map(|(_, name)| *name);
    call.provider.as_deref().or(of_host).or_else(|| match call.api? {
        Api::OpenaiChat | Api::OpenaiResponses => Some("openai"),
        Api::Anthropic => Some("anthropic"),
        Api::Gemini => Some("gcp.gen_ai"),
        Api::BedrockConverse => Some("aws.bedrock"),
        Api::Ollama => Some("ollama"),
        Api::Embeddings => None,
    })
}

fn add_content(step: &Step, content: Content, attributes: &mut Attributes) {
    let Content { prompt, reply, arguments, result } = content;
    attributes
        .set_json("gen_ai.system_instructions", messages::parts(prompt.system).into())
        .set_json("gen_ai.tool.definitions", messages::tools(prompt.tools))
        .set_json("gen_ai.input.messages", messages::input(prompt.messages))
        .set_json(
            "gen_ai.output.messages",
            step.call().map(|it| messages::output(it, reply)).into(),
        )
        .set_json("gen_ai.tool.call.arguments", arguments)
        .set_json("gen_ai.tool.call.result", result.map(messages::result).into());
}

/// Any text in them may be content.
fn add_details(details: Details, has_content: bool, attributes: &mut Attributes) {
    if has_content {
        attributes
            .set_json(exported::INPUT, details.input)
            .set_json(exported::OUTPUT, details.output);
    }
    // The keys of details differ, so only those that came before them can be in the way.
    let own = attributes.0.len();
    for (key, value) in details.attributes {
        let is_taken = attributes.0[..own].iter().any(|it| it.key == key)
            || FOREIGN_PREFIXES.iter().any(|it| key.starts_with(it));
        let key = if is_taken { format!("{}{key}", exported::SET_ASIDE) } else { key };
        if has_content || value.is_number() || value.is_boolean() {
            attributes.set(&key, value);
        }
    }
}

fn status(step: &Step, has_content: bool) -> Status {
    let of_call = step.call().and_then(|call| Some(&call.error()?.message));
    let message = of_call.or(step.remarks.error.as_ref()).filter(|_| has_content);
    let (code, message) = match step.status {
        StepStatus::Ok => (StatusCode::Ok, None),
        StepStatus::Error => (StatusCode::Error, message.cloned()),
        StepStatus::Cancelled | StepStatus::Unanswered => (StatusCode::Unset, None),
    };
    Status { code: code.into(), message: message.unwrap_or_default() }
}

fn span_id(id: &StepId) -> Vec<u8> {
    let own = hex::decode(id.as_str()).ok().filter(|bytes| bytes.len() == SPAN_ID_LEN);
    own.unwrap_or_else(|| blake3::hash(id.as_str().as_bytes()).as_bytes()[..SPAN_ID_LEN].into())
}

/// Zero would mean that there is no time.
fn nanos(time: Timestamp) -> u64 {
    time.as_nanosecond().clamp(1, u64::MAX.into()) as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_detail_under_a_name_of_the_spans_own_is_set_aside() {
        let (mut attributes, mut details) = (Attributes::default(), Details::default());
        attributes.set("user.id", "ann");
        details.attributes.insert("depth".to_owned(), true.into());
        details.attributes.insert("user.id".to_owned(), true.into());
        add_details(details, false, &mut attributes);
        let keys = Vec::from_iter(attributes.0.iter().map(|it| it.key.as_str()));
        assert_eq!(keys, ["user.id", "depth", "wakeline.attributes.user.id"]);
    }
}
