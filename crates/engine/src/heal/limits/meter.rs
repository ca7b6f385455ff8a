//! What an answer used.

use std::sync::Arc;

use bytes::Bytes;
use http::Uri;
use jiff::Timestamp;
use wakeline_decode::{parse_json, read_message, split_request};
use wakeline_heal::limits::Used;
use wakeline_model::prices::Prices;
use wakeline_model::{Api, CallSummary, Pass, estimate};

use crate::heal::{Answer, Call, Healer};

/// All that is needed of a call, which its own listener cannot hold on to.
pub(super) struct Asked {
    api: Api,
    url: Uri,
    model: Option<String>,
    body: Bytes,
    at: Timestamp,
}

pub(super) struct Meter {
    healer: Arc<Healer>,
    /// Only where a limit is on cost.
    prices: Option<Arc<Prices>>,
}

impl Asked {
    pub(super) fn in_call(call: &Call) -> Self {
        let (url, model, body) = (call.url.clone(), call.model.clone(), call.body.clone());
        Self { api: call.api, url, model, body, at: Timestamp::now() }
    }

    /// Messages are parsed so that a picture does not count by the length of its encoding.
    fn estimated_tokens(&self) -> u64 {
        let Ok(request) = split_request(self.api, &self.url, &self.body) else { return 0 };
        let messages = request.messages.iter().filter_map(|piece| parse_json(piece).ok());
        let said = messages.map(|it| estimate::of_parts(&read_message(self.api, &it).parts));
        let preamble = request.system.iter().chain(&request.tools).map(|it| estimate::of_text(it));
        said.chain(preamble).sum()
    }

    fn summary(&self, Answer { reply, .. }: &Answer) -> CallSummary {
        // A query may hold a key.
        let url = self.url.to_string().split('?').next().map(str::to_owned);
        CallSummary {
            api: Some(self.api),
            url,
            model: reply.model.clone().or_else(|| self.model.clone()),
            passes: reply.passes.clone(),
            service_tier: reply.service_tier.clone(),
            ..CallSummary::between(self.at, self.at)
        }
    }
}

impl Meter {
    pub(super) fn new(healer: &Arc<Healer>, counts_cost: bool) -> Self {
        let prices = counts_cost.then(|| healer.settings.prices()).transpose();
        let prices = prices.inspect_err(|error| healer.warn(format!("no cost limit: {error:#}")));
        let prices = prices.ok().flatten().map(Arc::new);
        if let Some(prices) = prices.clone() {
            tokio::task::spawn_blocking(move || warm_up(&prices));
        }
        Self { healer: Arc::clone(healer), prices }
    }

    pub(super) fn read(&self, asked: &Asked, answer: &Answer) -> Used {
        let (reply, summary) = (&answer.reply, asked.summary(answer));
        let has_failed = !answer.status.is_success() || reply.error.is_some();
        let has_begun = !reply.parts.is_empty();
        let is_step = !has_failed && (answer.is_whole || has_begun);
        if answer.is_replayed {
            return Used { dollars: 0.0, tokens: 0, steps: is_step.into() };
        }
        let usage = summary.usage().unwrap_or_default();
        let (mut input, mut output) = (usage.input_tokens, usage.output_tokens);
        if is_step || (has_begun && answer.status.is_success()) {
            input = input.or_else(|| Some(asked.estimated_tokens()));
            if output.is_none() || !answer.is_whole {
                output = output.max(Some(estimate::of_parts(&reply.parts)));
            }
        }
        Used {
            dollars: self.cost(&summary, is_step),
            tokens: input.unwrap_or_default().saturating_add(output.unwrap_or_default()),
            steps: is_step.into(),
        }
    }

    fn cost(&self, call: &CallSummary, is_step: bool) -> f64 {
        let Some(prices) = &self.prices else { return 0.0 };
        let cost = prices.cost(call);
        if cost.is_none() && is_step {
            let lack = if call.passes.is_empty() { "report no usage" } else { "have no price" };
            let model = call.name();
            self.healer.warn(format!("the cost limit leaves out calls to {model}: they {lack}"));
        }
        cost.unwrap_or_default()
    }
}

/// The bundled prices load when they are first asked for, which is too slow for a reply to wait.
fn warm_up(prices: &Prices) -> Option<f64> {
    let (model, passes, now) = (Some("any".to_owned()), vec![Pass::default()], Timestamp::now());
    prices.cost(&CallSummary { model, passes, ..CallSummary::between(now, now) })
}
