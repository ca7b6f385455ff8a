//! A reply that has reached the agent, and the results that later come for its calls.

use std::ops::Range;

use jiff::Timestamp;
use wakeline_decode::Request;
use wakeline_model::{Part, Reply, ToolCall, ToolResult};

use super::round::{Round, calls_in};

pub(super) struct Replied {
    id: Option<String>,
    pub(super) parts: Vec<Part>,
    pub(super) calls: Vec<ToolCall>,
    pub(super) time: Range<Timestamp>,
}

/// What shows that a request goes on from a reply, the weakest first. Clients rewrite ids and
/// arguments, and providers repeat ids.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tie {
    Content,
    Id,
    Both,
}

impl Replied {
    pub(super) fn new(reply: &Reply, time: Range<Timestamp>) -> Self {
        let Reply { id, parts, .. } = reply.clone();
        Self { id, calls: calls_in(&parts), parts, time }
    }

    /// `told` are the calls of `round`.
    pub(super) fn tie_to(
        &self,
        request: &Request<'_>,
        round: &Round,
        told: &[ToolCall],
    ) -> Option<Tie> {
        let by_id = (self.id.is_some() && self.id == request.previous_response_id)
            || round.results().any(|result| self.has_call(&result.call_id));
        let by_content = match told.last() {
            Some(last) => {
                self.calls.iter().any(|it| it.name == last.name && it.arguments == last.arguments)
            }
            None => {
                !round.reply.is_empty() && text(&round.reply).trim() == text(&self.parts).trim()
            }
        };
        match (by_id, by_content) {
            (true, true) => Some(Tie::Both),
            (true, false) => Some(Tie::Id),
            (false, true) => Some(Tie::Content),
            (false, false) => None,
        }
    }

    /// Each call that is answered, with its result.
    pub(super) fn steps(
        &self,
        round: &Round,
        earlier: impl Iterator<Item = Round>,
    ) -> Vec<(&ToolCall, ToolResult)> {
        if !self.parts.iter().any(|part| part.as_tool_call().is_some()) {
            return self.calls.iter().zip(round.observation()).collect();
        }
        let mut results = Vec::from_iter(round.results().cloned());
        // Some clients resend parallel calls as call, result, call, result.
        for round in earlier.take(self.calls.len().saturating_sub(results.len())) {
            let own = round.results().filter(|it| self.has_call(&it.call_id));
            results.splice(..0, own.cloned());
        }
        let answer = |call| Some((call, results.remove(self.place_of_result(call, &results)?)));
        self.calls.iter().filter_map(answer).collect()
    }

    /// By its id, else by name and order.
    fn place_of_result(&self, call: &ToolCall, results: &[ToolResult]) -> Option<usize> {
        let may_be_own = |it: &ToolResult| {
            !self.has_call(&it.call_id) && it.name.as_ref().is_none_or(|name| *name == call.name)
        };
        let by_id = results.iter().position(|it| call.id.is_some() && it.call_id == call.id);
        by_id.or_else(|| results.iter().position(may_be_own))
    }

    fn has_call(&self, id: &Option<String>) -> bool {
        id.is_some() && self.calls.iter().any(|call| call.id == *id)
    }
}

fn text(parts: &[Part]) -> String {
    parts.iter().filter_map(Part::as_text).collect()
}
