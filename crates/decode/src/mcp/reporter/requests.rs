//! A tool call is a `tool` step, and any other request an `other` step.

use jiff::Timestamp;
use serde_json::{Map, Value, json};
use wakeline_model::{
    ActivitySummary, Details, Phase, Placement, Report, ReportedActivity, StepKind, StepStatus,
    Thread,
};

use super::Reporter;
use crate::mcp::attributes::{ERROR_CODE, METHOD, SENDER};
use crate::mcp::request::{Awaits, Outcome, Request};
use crate::mcp::{Side, content};
use crate::schemas::Verdict;

/// Where Claude Code puts the id that the model gave the call.
const CALL_ID: &str = "claudecode/toolUseId";

struct Draft {
    activity: ReportedActivity,
    details: Details,
}

impl Reporter {
    /// A tool call shows while it runs, and stays if the relay is killed.
    pub(in crate::mcp) fn begin(&mut self, request: &Request) {
        self.learn_of_client(&request.params);
        if request.is_tool_call() {
            let mut draft = self.draft(request, request.sent_at);
            draft.activity.summary.phase = Phase::Begin;
            self.submit(draft, placement(request));
        }
    }

    pub(in crate::mcp) fn end(&mut self, request: Request, outcome: Outcome, at: Timestamp) {
        self.questions(&request, &Value::Null, at);
        if let (Side::Client, Outcome::Answered(Ok(result))) = (request.from, &outcome) {
            self.learn_of_server(result, at);
            if request.method == "tools/list" {
                self.schemas.learn(result);
            }
        }
        let mut draft = self.draft(&request, at);
        draft.conclude(match outcome {
            // By this refusal a client learns that the server speaks an older protocol.
            Outcome::Answered(Err(error)) if request.method == "server/discover" => {
                Outcome::Answered(Ok(error))
            }
            outcome => outcome,
        });
        self.submit(draft, placement(&request));
    }

    /// The questions that `request` was sent back with, if any, each as a step under it.
    pub(in crate::mcp) fn questions(&mut self, request: &Request, answers: &Value, at: Timestamp) {
        let Awaits::Retry { questions, asked_at } = &request.awaits else { return };
        for (key, question) in questions.as_object().into_iter().flatten() {
            let method = question["method"].as_str().unwrap_or(key).to_owned();
            let summary = ActivitySummary::new(StepKind::Other, Some(method), *asked_at, at);
            let (input, attributes) = (question["params"].clone(), self.attributes());
            let details = Details { input, attributes, ..Details::default() };
            let mut draft = Draft { activity: summary.into(), details };
            let answer = answers.get(key).cloned();
            draft.conclude(answer.map_or(Outcome::Unanswered, |it| Outcome::Answered(Ok(it))));
            self.submit(
                draft,
                Placement { parent: Some(request.step.clone()), ..Default::default() },
            );
        }
    }

    fn draft(&self, request: &Request, at: Timestamp) -> Draft {
        let name = Some(self.name(request));
        let mut summary = ActivitySummary::new(StepKind::Other, name, request.sent_at, at);
        summary.pid = self.transport.pid;
        let details = Details { attributes: self.attributes_of(request), ..Details::default() };
        let mut draft = Draft { activity: summary.into(), details };
        if request.is_tool_call() {
            self.make_tool_call(&mut draft, &request.params);
        } else if request.params != json!({}) {
            draft.details.input = request.params.clone();
        }
        draft
    }

    fn make_tool_call(&self, draft: &mut Draft, params: &Value) {
        let summary = &mut draft.activity.summary;
        summary.kind = StepKind::Tool;
        summary.call_id = params["_meta"][CALL_ID].as_str().map(str::to_owned);
        let arguments = params.get("arguments").filter(|it| !it.is_null()).cloned();
        let arguments = draft.activity.arguments.insert(arguments.unwrap_or_else(|| json!({})));
        match params["name"].as_str().and_then(|tool| self.schemas.check(tool, arguments)) {
            Some(Verdict::Breaks(faults)) => summary.problem = Some(faults),
            Some(Verdict::Unchecked(reason)) => draft.note("mcp.schema.error", reason),
            Some(Verdict::Fits) | None => {}
        }
    }

    /// A resource's URI is content, which a name would keep under any payload policy.
    fn name(&self, request: &Request) -> String {
        match (request.method.as_str(), request.params["name"].as_str()) {
            ("tools/call", Some(tool)) => tool.to_owned(),
            ("prompts/get", Some(prompt)) => format!("prompts/get {prompt}"),
            (method, _) if request.is_housekeeping() => format!("{method} {}", self.server_name()),
            (method, _) => method.to_owned(),
        }
    }

    fn attributes_of(&self, request: &Request) -> Map<String, Value> {
        let updates = request.progress_updates;
        let own = [
            (METHOD, Some(request.method.as_str().into())),
            ("mcp.resource.uri", request.params.get("uri").cloned()),
            (SENDER, Some(request.from.name().into())),
            ("mcp.progress.updates", (updates > 0).then(|| updates.into())),
            ("mcp.replayed", request.is_replayed.then_some(true.into())),
            ("jsonrpc.request.id", Some(request.id.as_str().into())),
        ];
        let mut all = self.attributes();
        all.extend(own.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))));
        all
    }

    fn submit(&mut self, Draft { activity, details }: Draft, placement: Placement) {
        let report = Report { placement, details, ..self.report(activity) };
        self.reports.push(report);
    }
}

impl Draft {
    fn conclude(&mut self, outcome: Outcome) {
        let (status, error) = match outcome {
            Outcome::Answered(Ok(result)) if self.activity.summary.kind == StepKind::Tool => {
                self.details.attributes.extend(content::form(&result));
                let (result, structured) = content::tool_result(result);
                let status = if result.is_error { StepStatus::Error } else { StepStatus::Ok };
                (self.activity.result, self.details.output) = (Some(result), structured);
                (status, None)
            }
            Outcome::Answered(Ok(result)) => {
                self.details.output = result;
                (StepStatus::Ok, None)
            }
            Outcome::Answered(Err(error)) => {
                if let Some(code) = error.get("code") {
                    self.note(ERROR_CODE, code.clone());
                }
                self.details.output = error["data"].clone();
                (StepStatus::Error, Some(content::error_message(&error)))
            }
            Outcome::Cancelled(reason) => {
                reason.into_iter().for_each(|it| self.note("mcp.cancellation.reason", it));
                (StepStatus::Cancelled, None)
            }
            Outcome::Failed(reason) => (StepStatus::Error, Some(reason)),
            Outcome::Unanswered => (StepStatus::Unanswered, None),
        };
        (self.activity.summary.status, self.activity.summary.error) = (status, error);
    }

    fn note(&mut self, name: &str, value: impl Into<Value>) {
        self.details.attributes.insert(name.to_owned(), value.into());
    }
}

/// The beginning and the end of a call are one step by their id.
fn placement(request: &Request) -> Placement {
    let is_aside = request.is_housekeeping() && request.parent.is_none();
    Placement {
        id: Some(request.step.clone()),
        parent: request.parent.clone(),
        thread: is_aside.then(|| Thread::side(&request.step)),
        ..Placement::default()
    }
}
