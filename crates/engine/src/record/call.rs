//! Records one model call.

use http::StatusCode;
use jiff::Timestamp;
use serde_json::Value;
use wakeline_decode::{DecodeError, decompress, mend_utf8, read_reply, split_request};
use wakeline_model::{
    Api, CallIds, CallSummary, Digest, Ending, Exchange, Labels, Message, ModelCall, Outcome, Part,
    Reply, Role, Usage, estimate,
};

use super::headers;
use super::history::ParallelCalls;
use super::lineage::Marks;
use super::pieces::Pieces;
use super::request::{RecordedRequest, RequestRecorder, Sent, in_answer_to};
use super::response::DecodedResponse;
use crate::agents::{self, Identity};
use crate::replay::is_replayed;

pub(super) struct CallRecorder<'a> {
    pub(super) api: Api,
    pub(super) exchange: &'a Exchange,
    pub(super) labels: &'a Labels,
    pub(super) pieces: Pieces<'a>,
    pub(super) parallel: &'a mut ParallelCalls,
    /// If not, no response can claim to be free.
    pub(super) is_replay: bool,
}

impl<'a> CallRecorder<'a> {
    /// A request that cannot be decoded still leaves a call, with its reply and usage.
    pub(super) fn record(mut self) -> (ModelCall, Identity, Vec<Part>) {
        let response = DecodedResponse::of(self.api, self.exchange);
        let mut summary = self.summary(&response);
        let reply = &response.reply;
        let (request, identity) = self.request(reply, &mut summary);
        summary.estimated_usage = estimate_usage(&summary, request.as_ref(), reply);
        if self.exchange.ending == Ending::Gap {
            mark_gap(&mut summary);
        }
        self.pieces.redact_remarks(&mut summary);
        self.parallel.remember(&reply.parts, self.pieces.key);

        let signs = self
            .pieces
            .native_reply_signs(&summary, reply)
            .map(|it| in_answer_to(request.as_ref(), it));
        let (context, mut lineage, tool_results) = match request {
            Some(request) => (Some(request.context), request.lineage, request.tool_results),
            None => Default::default(),
        };
        let id = reply.id.as_ref().filter(|_| self.api == Api::OpenaiResponses);
        lineage.offers.extend(id.map(|id| self.marks().of_reply_id(id)));
        let marks = self.marks();
        let response_headers = self.exchange.response.as_ref().map(|it| headers::kept(&it.headers));
        let call = ModelCall {
            ids: self.ids(reply),
            tool_calls: self.pieces.called_tools(&reply.parts, &summary, context.as_ref(), &marks),
            thought: self.pieces.thought(&reply.parts, reply.thinks_aloud),
            reply: self.keep_reply(response.body),
            response_headers: response_headers.unwrap_or_default(),
            betas: agents::header(&self.exchange.request.headers, "anthropic-beta"),
            summary,
            context,
            lineage,
            tool_results,
            is_fragment: false,
            signs,
        };
        (call, identity, response.reply.parts)
    }

    /// Adds to `summary` what only the request says.
    fn request(
        &mut self,
        reply: &Reply,
        summary: &mut CallSummary,
    ) -> (Option<RecordedRequest>, Identity) {
        let sent = &self.exchange.request;
        let bytes = decompress(&sent.headers, &sent.body);
        let text = bytes.as_deref().map(mend_utf8).map_err(DecodeError::clone);
        let split = (text.as_deref().map_err(DecodeError::clone))
            .and_then(|text| split_request(self.api, &sent.url, text.as_bytes()));
        if let Some(problem) = split.as_ref().map_or_else(Some, |request| request.problem.as_ref())
        {
            summary.problem = Some(format!("the request: {problem}"));
        }
        let Ok(request) = split else {
            return (None, agents::identify(&sent.headers, &Value::Null));
        };

        summary.model = summary.model.take().or_else(|| request.model.clone());
        summary.streamed = summary.streamed.max(Some(request.stream));
        let (identity, marks) = (agents::identify(&sent.headers, &request.settings), self.marks());
        let sent = Sent::of(self.api, &request, &mut self.pieces);
        let (pieces, parallel) = (&mut self.pieces, &*self.parallel);
        let recorder = RequestRecorder { pieces, marks: &marks, parallel, identity: &identity };
        (Some(recorder.record(sent, &reply.parts)), identity)
    }

    fn marks(&self) -> Marks<'a> {
        Marks { key: self.pieces.key, labels: self.labels }
    }

    fn summary(&self, response: &DecodedResponse) -> CallSummary {
        let (exchange, reply) = (self.exchange, &response.reply);
        CallSummary {
            started_at: exchange.started_at,
            ended_at: ended_at(exchange),
            api: Some(self.api),
            provider: None,
            url: Some(headers::public_url(&exchange.request.url)),
            model: reply.model.clone(),
            streamed: Some(response.streamed),
            first_token_ms: response.first_token_after.map(|after| after.as_millis() as u64),
            http_status: exchange.response.as_ref().map(|response| response.status.as_u16()),
            outcome: response.outcome(&exchange.ending),
            finish_reason: reply.finish_reason.clone(),
            hit_token_limit: reply.hit_token_limit,
            passes: reply.passes.clone(),
            service_tier: reply.service_tier.clone(),
            estimated_usage: None,
            problem: response.problem.as_ref().map(|problem| format!("the response: {problem}")),
            is_replayed: self.is_replay
                && exchange.response.as_ref().is_some_and(|it| is_replayed(&it.headers)),
        }
    }

    fn ids(&self, reply: &Reply) -> CallIds {
        let (trace, span) = headers::trace(&self.exchange.request.headers).unzip();
        let response = self.exchange.response.as_ref();
        let request = response.and_then(|response| headers::request_id(&response.headers));
        CallIds { response: reply.id.clone(), request, trace, span }
    }

    fn keep_reply(&mut self, body: Value) -> Option<Digest> {
        (!body.is_null()).then(|| self.pieces.document(self.api, body, reply_message))
    }
}

/// What a stored reply says.
pub(crate) fn reply_message(api: Api, body: &Value) -> Message {
    Message { role: Role::Assistant, parts: read_reply(api, StatusCode::OK, body).parts }
}

pub(super) fn ended_at(exchange: &Exchange) -> Timestamp {
    exchange.started_at.saturating_add(exchange.duration).unwrap_or(exchange.started_at)
}

/// Nothing is guessed of what the capture missed.
fn mark_gap(summary: &mut CallSummary) {
    summary.problem = Some("incomplete: some of its bytes were not captured".to_owned());
    summary.estimated_usage = None;
    if summary.outcome == Outcome::Incomplete {
        summary.passes.clear();
    }
}

/// For a call that a model worked on, and whose final count never came.
fn estimate_usage(
    summary: &CallSummary,
    request: Option<&RecordedRequest>,
    reply: &Reply,
) -> Option<Usage> {
    let was_refused = summary.error().is_some() && reply.parts.is_empty();
    let was_counted = summary.usage().is_some() && !summary.usage_is_partial();
    let reported_input = summary.usage().and_then(|usage| usage.input_tokens);
    (!was_refused && !was_counted).then(|| Usage {
        input_tokens: reported_input.or(request.map(|request| request.estimated_tokens)),
        output_tokens: Some(estimate::of_parts(&reply.parts)),
        ..Usage::default()
    })
}
