//! Reads the signs that detectors go by, while the content is at hand and not yet redacted.

use std::borrow::Cow;
use std::sync::Arc;

use hashlink::LruCache;
use tracing::debug;
use wakeline_analyze::signs::{self, Output};
use wakeline_decode::Schemas;
use wakeline_model::prices::Prices;
use wakeline_model::{
    Api, CallSummary, Digest, FAULT_NOT_KEPT, Intent, Keep, Part, Reply, ReplySigns, ResultSigns,
    ToolCall, Tuning,
};

use super::pieces::{Piece, Pieces};
use crate::agents;
use crate::config::Settings;

const REMEMBERED_OFFERS: usize = 16;
const LONGEST_QUOTE: usize = 200;
/// The finishes of a reply that is still to come, and of a call that only loads a model.
const UNFINISHED: &[&str] = &["queued", "in_progress", "load", "unload"];

pub(super) struct Examiner {
    pub(super) tuning: Option<Arc<Tuning>>,
    prices: Prices,
    /// The tools that models were lately offered.
    offers: LruCache<Vec<Digest>, Schemas>,
}

impl Examiner {
    pub(super) fn new(settings: &Settings) -> Self {
        // Reading reports a bad price file. Recording goes on without it.
        let prices = settings.prices().inspect_err(|error| debug!(%error, "using bundled prices"));
        Self {
            tuning: Some(settings.tuning()).filter(|it| *it != Tuning::default()).map(Arc::new),
            prices: prices.unwrap_or_default(),
            offers: LruCache::new(REMEMBERED_OFFERS),
        }
    }

    fn is_enabled(&self) -> bool {
        self.tuning.as_ref().is_none_or(|tuning| tuning.is_enabled())
    }

    pub(super) fn learn_offer(&mut self, tools: &[Piece<'_>]) {
        let digests = Vec::from_iter(tools.iter().map(|piece| piece.facts.digest));
        if self.is_enabled() && !tools.is_empty() && self.offers.get(&digests).is_none() {
            self.offers.insert(digests, tools.iter().flat_map(Piece::tools).collect());
        }
    }
}

impl Pieces<'_> {
    /// A source that leaves out the reply, or its text, has not said that there was none.
    pub(super) fn reply_signs(&self, call: &CallSummary, reply: &[Part]) -> Option<ReplySigns> {
        let wrote_nothing = call.usage().is_some_and(|usage| usage.output_tokens == Some(0));
        let is_known = reply.iter().any(|part| part.as_text().is_some())
            || (wrote_nothing && call.finish_reason.is_some());
        self.examiner.is_enabled().then(|| ReplySigns {
            cost_usd: self.examiner.prices.cost(call),
            is_empty: is_known && is_blank(reply),
            ..signs::reply(self.key, reply)
        })
    }

    /// One with no finish was not understood, unless it is a completion with no choices.
    pub(super) fn native_reply_signs(
        &self,
        call: &CallSummary,
        reply: &Reply,
    ) -> Option<ReplySigns> {
        let is_final = match reply.finish_reason.as_deref() {
            Some(finish) => !UNFINISHED.contains(&finish),
            None => reply.id.is_some() && call.api == Some(Api::OpenaiChat),
        };
        Some(ReplySigns {
            is_empty: is_final && call.problem.is_none() && is_blank(&reply.parts),
            is_refusal: reply.is_refusal,
            ..self.reply_signs(call, &reply.parts)?
        })
    }

    pub(super) fn intent(&self, call: &ToolCall) -> Option<Arc<Intent>> {
        let delegates = agents::delegates_to(call).is_some();
        let read = || signs::intent(self.key, &call.name, &call.arguments, delegates);
        self.examiner.is_enabled().then(read).map(Arc::new)
    }

    /// Why the tools that its model was offered cannot take a call.
    pub(super) fn fault(&self, call: &ToolCall, offer: &[Digest]) -> Option<String> {
        let fault = match self.examiner.offers.peek(offer) {
            Some(schemas) => schemas.fault(call),
            None => Schemas::default().fault(call).filter(|_| self.examiner.is_enabled()),
        };
        Some(self.quote(&fault?).unwrap_or_else(|| FAULT_NOT_KEPT.to_owned()))
    }

    pub(super) fn result_signs(
        &self,
        output: &Output<'_>,
        has_failed: bool,
    ) -> Option<Arc<ResultSigns>> {
        let read = || output.signs_and_complaint(self.key, has_failed);
        let (mut signs, line) = self.examiner.is_enabled().then(read)?;
        if let Some(complaint) = &mut signs.complaint
            && self.policy.tools == Keep::Full
        {
            // A secret may span lines, and show as one only in the whole.
            let quote = match self.redaction.text(output.text()) {
                Cow::Borrowed(_) => line.and_then(|line| self.quote(line)),
                Cow::Owned(whole) => {
                    Output::of_text(&whole).complaint(has_failed).and_then(|line| self.quote(line))
                }
            };
            complaint.line = quote.unwrap_or_default();
        }
        Some(Arc::new(signs))
    }

    fn quote(&self, text: &str) -> Option<String> {
        let redacted = (self.policy.tools == Keep::Full).then(|| self.redaction.text(text))?;
        Some(redacted[..redacted.floor_char_boundary(LONGEST_QUOTE)].to_owned())
    }
}

/// Whether it has nothing for the agent: reasoning alone is nothing.
fn is_blank(reply: &[Part]) -> bool {
    reply.iter().all(|part| match part {
        Part::Text { text } => text.trim().is_empty(),
        Part::Reasoning { .. } => true,
        Part::Other { kind, .. } => kind.contains("reasoning") || kind.contains("thinking"),
        _ => false,
    })
}
