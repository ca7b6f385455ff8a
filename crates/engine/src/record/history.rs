//! Finds the last reply among a request's messages.

use std::ops::Range;

use hashlink::LruCache;
use wakeline_model::{DigestKey, Mark, Part, Role, ToolCall};

use super::lineage::signature;
use super::pieces::Piece;

const REMEMBERED: usize = 4096;

pub(super) struct History<'a> {
    pub(super) system: &'a [Piece<'a>],
    messages: &'a [Piece<'a>],
    reply_range: Range<usize>,
    reply: Vec<Part>,
}

/// Recent replies with several tool calls, by their last call. Some clients resend one as call,
/// result, call, result, which looks just like several replies.
pub(super) struct ParallelCalls(LruCache<Mark, Vec<Mark>>);

impl<'a> History<'a> {
    pub(super) fn new(system: &'a [Piece<'a>], messages: &'a [Piece<'a>]) -> Self {
        let reply_range = last_reply(messages);
        Self { system, messages, reply: parts(&messages[reply_range.clone()]), reply_range }
    }

    /// Takes in the earlier calls of the last reply, if results stand between them.
    pub(super) fn gather(&mut self, parallel: &ParallelCalls, key: &DigestKey) {
        let mut found = call_marks(&self.reply, key);
        let Some(expected) = found.last().and_then(|last| parallel.0.peek(last)) else { return };
        let (mut start, mut reply) = (self.reply_range.start, self.reply.clone());
        while found.len() < expected.len()
            && self.messages[..start].last().is_some_and(|it| it.facts.has_results)
        {
            let earlier = last_reply(&self.messages[..start]);
            start = earlier.start;
            let earlier = parts(&self.messages[earlier]);
            found.splice(..0, call_marks(&earlier, key));
            reply.splice(..0, earlier);
        }
        if found == *expected {
            (self.reply_range.start, self.reply) = (start, reply);
        }
    }

    pub(super) fn has_reply(&self) -> bool {
        !self.reply_range.is_empty()
    }

    pub(super) fn before_reply(&self) -> &'a [Piece<'a>] {
        &self.messages[..self.reply_range.start]
    }

    pub(super) fn reply(&self) -> &[Part] {
        &self.reply
    }

    /// What has come since the last reply began, apart from that reply.
    pub(super) fn since_reply(&self) -> impl Iterator<Item = &'a Piece<'a>> + use<'a> {
        self.messages[self.reply_range.start..].iter().filter(|piece| !is_reply(piece))
    }

    /// The messages, and the start of the next reply if the client has written it for the model.
    pub(super) fn split_at_prefill(&self) -> (&'a [Piece<'a>], Vec<Part>) {
        let (asked, begun) = self.messages.split_at(end_of_last(self.messages, false));
        (asked, parts(begun))
    }
}

impl ParallelCalls {
    pub(super) fn remember(&mut self, reply: &[Part], key: &DigestKey) {
        if let calls @ [_, .., last] = call_marks(reply, key).as_slice() {
            self.0.insert(*last, calls.to_vec());
        }
    }
}

impl Default for ParallelCalls {
    fn default() -> Self {
        Self(LruCache::new(REMEMBERED))
    }
}

/// The last run of the model's messages that something follows.
fn last_reply(messages: &[Piece<'_>]) -> Range<usize> {
    let asked = end_of_last(messages, false);
    let end = end_of_last(&messages[..asked], true);
    end_of_last(&messages[..end], false)..end
}

/// The place after the last message that is, or is not, the model's.
fn end_of_last(messages: &[Piece<'_>], from_model: bool) -> usize {
    messages.iter().rposition(|piece| is_reply(piece) == from_model).map_or(0, |index| index + 1)
}

fn is_reply(piece: &Piece<'_>) -> bool {
    piece.facts.role == Role::Assistant
}

fn parts(pieces: &[Piece<'_>]) -> Vec<Part> {
    pieces.iter().flat_map(|piece| piece.message().parts).collect()
}

fn call_marks(reply: &[Part], key: &DigestKey) -> Vec<Mark> {
    let mark = |call: &ToolCall| key.mark([signature(call)]);
    reply.iter().filter_map(Part::as_tool_call).map(mark).collect()
}
