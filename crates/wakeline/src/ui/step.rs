//! One step in full.

use serde_json::Value;
use wakeline_engine::read::{
    CallContent, InterruptionView, ModelView, RequestView, StepDetail, StepView, ToolView,
};
use wakeline_model::{Part, Role, Source, StepStatus, Usage};

use super::page::Page;
use super::style::{self, paint};
use super::{facets, format, processes, text, tree};

const NOT_KEPT: &str = "(not kept: withheld by the payload policy, or pruned)";
const NOT_GIVEN: &str = "(not given, or not kept)";

pub(crate) fn render(step: &StepView, interruptions: &[InterruptionView]) -> String {
    let mut page = Page::default();
    let kind: &str = step.kind.into();
    let name = if step.name == kind { String::new() } else { text::line(&step.name) };
    page.line(&paint(style::STRONG, format!("Step {}: {kind} {name}", step.number).trim_end()));
    page.fact("id", Some(&step.id));
    page.fact("status", Some(tree::ending(step).unwrap_or_else(|| step.status.to_string())));
    page.fact("started", Some(format::time(step.started_at)));
    page.fact("took", step.duration_ms.map(format::duration));
    let sources: Vec<&str> = step.sources.iter().map(Into::into).collect();
    page.fact("seen by", Some(sources.join(", ")).filter(|it| !it.is_empty()));
    page.fact("process", step.pid);
    if let Some(process) = &step.process {
        page.fact("deed", Some(process.deed));
        page.fact("parent process", process.parent_id.as_ref());
        page.fact("CPU time", process.cpu_ms.map(processes::cpu_time));
    }
    page.fact("problem", step.problem.as_ref());
    for found in interruptions.iter().map(|found| &found.interruption) {
        page.fact(&found.kind.to_string(), Some(&found.summary));
    }
    match &step.detail {
        StepDetail::Model(model) => page.model(step, model),
        StepDetail::Tool(tool) => page.tool(step, tool),
        StepDetail::Approval { decision, .. } => page.fact("decision", *decision),
        StepDetail::UnknownRequest { http_status } => page.fact("HTTP status", *http_status),
        StepDetail::Plain {} => {}
    }
    facets::sections(step).iter().for_each(|(heading, body)| page.section(heading, body));
    let is_result = |error: &&String| matches!(&step.detail, StepDetail::Tool(tool) if tool.result.as_ref() == Some(error));
    if let Some(error) = step.error.as_ref().filter(|error| !is_result(error)) {
        page.section("Error", error);
    }
    page.0
}

impl Page {
    fn model(&mut self, step: &StepView, model: &ModelView) {
        let partial =
            if model.usage_is_partial { " (partial: the call did not finish)" } else { "" };
        self.fact("replayed", model.replayed.then_some("served from a recording"));
        self.fact("first token", model.first_token_ms.map(|it| format::duration(it as i64)));
        self.fact("url", model.url.as_ref());
        self.fact("HTTP status", model.http_status);
        self.fact("finish reason", model.finish_reason.as_ref());
        self.fact(
            "tokens",
            Some(usage(&model.usage).unwrap_or("not reported".to_owned()) + partial),
        );
        self.fact("estimated", model.estimated_usage.as_ref().and_then(usage));
        self.fact("cost", Some(format::cost(&step.totals)));
        if let Some(CallContent { request, output, .. }) = &model.content {
            request.iter().for_each(|request| self.request(request));
            let (mut reasoning, mut answer) = (Vec::new(), Vec::new());
            for part in output {
                match part {
                    Part::Reasoning { text } if !text.is_empty() => {
                        reasoning.push(Part::text(text))
                    }
                    Part::Reasoning { .. } => reasoning.push(part.clone()),
                    _ => answer.push(part.clone()),
                }
            }
            self.parts("Reasoning", &reasoning);
            self.parts("Output", &answer);
        }
    }

    fn request(&mut self, request: &RequestView) {
        self.parts("System", &request.system);
        match &request.tools {
            Some(tools) if tools.is_empty() => {}
            Some(tools) => {
                let names: Vec<_> = tools.iter().map(|tool| tool.name.as_str()).collect();
                self.section("Tools on offer", &names.join(", "));
            }
            None => self.section("Tools on offer", NOT_KEPT),
        }
        for (message, number) in request.messages.iter().zip(1..) {
            let role = match message.role {
                _ if message.parts.iter().all(Part::is_withheld) => "",
                Role::System => ": system",
                Role::User => ": user",
                Role::Assistant => ": assistant",
                Role::Tool => ": tool",
            };
            self.parts(&format!("Message {number}{role}"), &message.parts);
        }
    }

    fn tool(&mut self, step: &StepView, tool: &ToolView) {
        self.fact("call id", tool.call_id.as_ref());
        // An event need not give either.
        let lacking = if step.sources == [Source::Event] { NOT_GIVEN } else { NOT_KEPT };
        let given = (!tool.arguments.is_null()).then(|| arguments(&tool.arguments));
        self.section("Arguments", given.as_deref().unwrap_or(lacking));
        let absent =
            if step.status == StepStatus::Unanswered { "(none was seen)" } else { lacking };
        self.section("Result", tool.result.as_deref().unwrap_or(absent));
    }

    pub(super) fn parts(&mut self, heading: &str, parts: &[Part]) {
        if !parts.is_empty() {
            self.section(heading, &describe_all(parts));
        }
    }
}

fn usage(usage: &Usage) -> Option<String> {
    let counts = [
        (usage.input_tokens, "input"),
        (usage.cache_read_tokens, "of it read from cache"),
        (usage.cache_write_tokens, "of it written to cache"),
        (usage.output_tokens, "output"),
        (usage.reasoning_tokens, "of it reasoning"),
    ];
    let reported = counts
        .into_iter()
        .filter_map(|(count, what)| Some(format!("{} {what}", format::number(count?))));
    Some(Vec::from_iter(reported).join(", ")).filter(|text| !text.is_empty())
}

fn describe_all(parts: &[Part]) -> String {
    Vec::from_iter(parts.iter().map(describe)).join("\n")
}

fn describe(part: &Part) -> String {
    match part {
        _ if part.is_withheld() => NOT_KEPT.to_owned(),
        Part::Text { text } => text.clone(),
        Part::Reasoning { text } if text.is_empty() => "[reasoning, encrypted]".to_owned(),
        Part::Reasoning { text } => format!("[reasoning] {text}"),
        Part::ToolCall(call) => format!("[calls {}] {}", call.name, arguments(&call.arguments)),
        Part::ToolResult(result) => {
            let label = if result.is_error { "error" } else { "result" };
            let call = result.name.as_ref().or(result.call_id.as_ref());
            format!(
                "[{label} of {}] {}",
                call.map_or("a tool", String::as_str),
                describe_all(&result.content)
            )
        }
        Part::Media { media_type, source } => {
            format!("[{}] {source:.200}", media_type.as_deref().unwrap_or("media"))
        }
        Part::Other { kind, value } => format!("[{kind}] {value}"),
    }
}

fn arguments(arguments: &Value) -> String {
    match arguments {
        Value::Null => NOT_KEPT.to_owned(),
        Value::String(text) => text.clone(),
        other => format!("{other:#}"),
    }
}
