//! One distinct message, with all that is worked out from it once.

use std::collections::HashMap;
use std::hash::Hash;

use wakeline_model::{Digest, Message, Part, PartRef, Role, ToolCall, ToolResult, estimate};

use crate::fingerprint::fingerprint;
use crate::insights::outline::Outline;
use crate::insights::text;

pub struct Piece {
    /// The same for the same message, whether it was sent as a string or as blocks.
    pub(in crate::insights) identity: u64,
    /// The same for the same words, whoever is said to have spoken them.
    pub(super) wording: Option<u64>,
    pub(in crate::insights) role: Option<Role>,
    parts: Vec<Part>,
    pub(super) is_whole: bool,
    /// The tokens of all that was kept of it.
    pub(super) weight: u64,
    /// Of what is not a tool's result. `None` if it has nothing else.
    pub(super) own_tokens: Option<Option<u64>>,
    pub(super) results: Vec<CarriedResult>,
}

/// A tool's result inside a message.
pub(super) struct CarriedResult {
    pub(super) call_id: Option<String>,
    pub(super) step: Option<usize>,
    pub(super) tool: Option<String>,
    pub(super) tokens: Option<u64>,
}

impl Piece {
    /// `called` gathers the tools' names by their call ids, for results that have no step.
    pub fn new(
        document: Digest,
        message: Message,
        outline: &Outline<'_>,
        called: &mut HashMap<String, String>,
    ) -> Self {
        let calls = message.parts.iter().filter_map(Part::as_tool_call);
        called.extend(calls.filter_map(|call| Some((call.id.clone()?, call.name.clone()))));
        let carried = |(position, result): (usize, &ToolResult)| {
            let call_id = result.call_id.clone();
            let step = outline.tool_of(PartRef { document, position }, call_id.as_deref());
            let named = || result.name.as_ref().or_else(|| called.get(call_id.as_ref()?));
            let tool = step.map(|step| &outline.steps[step].name).or_else(named).cloned();
            CarriedResult { tokens: tokens(&result.content), call_id, step, tool }
        };
        let results = message.parts.iter().filter_map(Part::as_tool_result);
        let mut own = message.parts.iter().filter(|part| part.as_tool_result().is_none());
        let is_whole = message.parts.iter().all(is_whole);
        Self {
            identity: fingerprint(&message),
            wording: is_whole.then(|| fingerprint(&message.parts)),
            role: Some(message.role),
            is_whole,
            weight: estimate::of_parts(&message.parts),
            own_tokens: own.clone().next().map(|_| tokens(&mut own)),
            results: results.enumerate().map(carried).collect(),
            parts: message.parts,
        }
    }

    /// One of which only a digest was kept.
    pub fn withheld(digest: impl Hash, role: Option<Role>) -> Self {
        Self {
            identity: fingerprint(&digest),
            wording: None,
            role,
            parts: vec![Part::withheld()],
            is_whole: false,
            weight: 0,
            own_tokens: Some(None),
            results: Vec::new(),
        }
    }

    pub fn tool_call(&self, position: usize) -> Option<&ToolCall> {
        self.parts.iter().filter_map(Part::as_tool_call).nth(position)
    }

    pub fn tool_result(&self, position: usize) -> Option<&ToolResult> {
        self.parts.iter().filter_map(Part::as_tool_result).nth(position)
    }

    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    pub(in crate::insights) fn text(&self) -> Option<String> {
        text::of_parts(&self.parts)
    }

    pub(super) fn tokens(&self) -> Option<u64> {
        self.is_whole.then_some(self.weight)
    }

    /// What a rewritten message has in common with its earlier self.
    pub(super) fn slot(&self) -> (Option<Role>, Option<Option<&str>>) {
        (self.role, self.results.first().map(|result| result.call_id.as_deref()))
    }
}

/// `None` unless all of them were kept.
fn tokens<'a>(parts: impl IntoIterator<Item = &'a Part>) -> Option<u64> {
    let of_part = |part| is_whole(part).then(|| estimate::of_parts(std::slice::from_ref(part)));
    parts.into_iter().map(of_part).sum()
}

fn is_whole(part: &Part) -> bool {
    match part {
        Part::ToolResult(result) => result.content.iter().all(is_whole),
        _ => !part.is_withheld(),
    }
}
