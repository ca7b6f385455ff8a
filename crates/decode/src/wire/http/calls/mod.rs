//! The model calls of one connection, whatever its protocol.

mod call;

use std::collections::{BTreeMap, VecDeque};
use std::mem::take;

use http::{HeaderMap, Method, StatusCode, Uri};
use jiff::Timestamp;
use wakeline_model::{CapturedRequest, Ending, Exchange};

use self::call::Call;
use super::Direction;
use crate::{Endpoint, endpoint};

pub(super) const MAX_OPEN: usize = 1024;

/// Numbers a connection's requests in the order in which they were sent.
pub(super) type RequestId = u32;

/// Ignores what it is told about a request that is not an open model call.
#[derive(Default)]
pub(super) struct Calls {
    limit: usize,
    now: Timestamp,
    open: BTreeMap<RequestId, Call>,
    /// Calls that the client has moved on from, and when.
    abandoned: Vec<(Call, Timestamp)>,
    ended: VecDeque<Exchange>,
    held_bytes: usize,
    missed: u64,
    has_seen_any: bool,
}

pub(super) fn is_model_call(url: &Uri) -> bool {
    matches!(endpoint(&Method::POST, url), Endpoint::Model(_))
}

impl Calls {
    pub(super) fn new(limit: usize) -> Self {
        Self { limit, ..Self::default() }
    }

    pub(super) fn set_time(&mut self, now: Timestamp) {
        self.now = now;
    }

    pub(super) fn now(&self) -> Timestamp {
        self.now
    }

    pub(super) fn begin(&mut self, id: RequestId, url: Uri, headers: HeaderMap, at: Timestamp) {
        self.end(id, Ending::Gap);
        if self.open.len() == MAX_OPEN
            && let Some(&oldest) = self.open.keys().next()
        {
            self.end(oldest, Ending::Gap);
        }
        let request = CapturedRequest { method: Method::POST, url, headers, body: Vec::new() };
        let call = Call::new(request, at);
        self.held_bytes += call.held_bytes();
        self.open.insert(id, call);
        self.has_seen_any = true;
    }

    pub(super) fn note_request_end(&mut self, id: RequestId) {
        self.change(id, Call::note_request_end);
    }

    pub(super) fn note_response(&mut self, id: RequestId, status: StatusCode, headers: HeaderMap) {
        self.change(id, |call| call.note_response(status, headers));
    }

    pub(super) fn note_piece(&mut self, id: RequestId, direction: Direction, piece: &[u8]) {
        let (limit, now) = (self.limit, self.now);
        self.change(id, |call| call.note_piece(direction, piece, limit, now));
    }

    pub(super) fn note_gap(&mut self, id: RequestId, direction: Direction) {
        self.change(id, |call| call.note_gap(direction));
    }

    /// A gap that may have held anything of any call, even the end of a reply.
    pub(super) fn note_gap_in_all(&mut self, direction: Direction) {
        self.open.values_mut().for_each(|call| call.note_gap(direction));
        if direction == Direction::Received {
            self.end_where(|_, call| call.is_answered(), &Ending::Gap);
        }
    }

    pub(super) fn end(&mut self, id: RequestId, ending: Ending) {
        if let Some(call) = self.open.remove(&id) {
            self.held_bytes -= call.held_bytes();
            self.ended.push_back(call.end(ending, self.now));
        }
    }

    pub(super) fn end_all(&mut self, ending: &Ending) {
        self.end_where(|_, _| true, ending);
    }

    pub(super) fn end_after(&mut self, last: RequestId, ending: &Ending) {
        self.end_where(|id, _| id > last, ending);
    }

    /// The client has moved on. Only the next bytes that it receives show whether it hung up, or
    /// read the rest of its replies in a gap.
    pub(super) fn abandon_all(&mut self) {
        if self.abandoned.len() >= MAX_OPEN {
            self.end_abandoned(&Ending::Gap);
        }
        self.abandoned.extend(take(&mut self.open).into_values().map(|call| (call, self.now)));
    }

    pub(super) fn end_abandoned(&mut self, ending: &Ending) {
        for (call, at) in take(&mut self.abandoned) {
            self.held_bytes -= call.held_bytes();
            self.ended.push_back(call.end(ending.clone(), at));
        }
    }

    pub(super) fn shed(&mut self) {
        let open = take(&mut self.open).into_values().map(|call| (call, self.now));
        for (call, at) in take(&mut self.abandoned).into_iter().chain(open) {
            self.ended.push_back(call.without_bodies().end(Ending::Gap, at));
        }
        self.held_bytes = 0;
    }

    pub(super) fn miss(&mut self, requests: u64) {
        self.missed += requests;
    }

    pub(super) fn take_missed(&mut self) -> u64 {
        take(&mut self.missed)
    }

    pub(super) fn poll(&mut self) -> Option<Exchange> {
        self.ended.pop_front()
    }

    pub(super) fn is_open(&self, id: RequestId) -> bool {
        self.open.contains_key(&id)
    }

    pub(super) fn is_unanswered(&self, id: RequestId) -> bool {
        self.open.get(&id).is_some_and(|call| !call.is_answered())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.open.is_empty() && self.abandoned.is_empty()
    }

    pub(super) fn has_seen_any(&self) -> bool {
        self.has_seen_any
    }

    pub(super) fn held_bytes(&self) -> usize {
        self.held_bytes
    }

    fn change(&mut self, id: RequestId, change: impl FnOnce(&mut Call)) {
        if let Some(call) = self.open.get_mut(&id) {
            self.held_bytes -= call.held_bytes();
            change(call);
            self.held_bytes += call.held_bytes();
        }
    }

    fn end_where(&mut self, is_over: impl Fn(RequestId, &Call) -> bool, ending: &Ending) {
        for (_, call) in self.open.extract_if(.., |&id, call| is_over(id, call)) {
            self.held_bytes -= call.held_bytes();
            self.ended.push_back(call.end(ending.clone(), self.now));
        }
    }
}
