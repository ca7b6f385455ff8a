//! The copy of one model call while it is open.

use std::time::Duration;

use http::{HeaderMap, StatusCode};
use jiff::Timestamp;
use wakeline_model::{Arrival, CapturedRequest, CapturedResponse, Ending, Exchange};

use crate::wire::http::{Both, Direction};

pub(super) struct Call {
    started_at: Timestamp,
    request: CapturedRequest,
    response: Option<CapturedResponse>,
    head_bytes: usize,
    has_request_ended: bool,
    has_gap: Both<bool>,
}

impl Call {
    pub(super) fn new(request: CapturedRequest, started_at: Timestamp) -> Self {
        Self {
            started_at,
            head_bytes: request.url.path().len() + weight(&request.headers),
            request,
            response: None,
            has_request_ended: false,
            has_gap: Both::default(),
        }
    }

    pub(super) fn note_request_end(&mut self) {
        self.has_request_ended = true;
    }

    /// A head shows that no earlier gap held any of this reply.
    pub(super) fn note_response(&mut self, status: StatusCode, headers: HeaderMap) {
        self.head_bytes += weight(&headers);
        self.has_gap.received = false;
        self.response =
            Some(CapturedResponse { status, headers, body: Vec::new(), arrivals: Vec::new() });
    }

    pub(super) fn note_piece(
        &mut self,
        direction: Direction,
        piece: &[u8],
        limit: usize,
        now: Timestamp,
    ) {
        if piece.is_empty() || self.has_gap[direction] {
            return;
        }
        let fits = self.held_bytes() + piece.len() + size_of::<Arrival>() <= limit;
        self.has_gap[direction] = !fits;
        match direction {
            Direction::Sent if fits => self.request.body.extend_from_slice(piece),
            // Part of a request is of no use, and the reply needs the room.
            Direction::Sent => self.request.body = Vec::new(),
            Direction::Received if fits => self.extend_reply(piece, now),
            Direction::Received => {}
        }
    }

    pub(super) fn note_gap(&mut self, direction: Direction) {
        self.has_gap[direction] |= direction == Direction::Received || !self.has_request_ended;
    }

    pub(super) fn without_bodies(mut self) -> Self {
        self.request.body = Vec::new();
        if let Some(response) = &mut self.response {
            (response.body, response.arrivals) = Default::default();
        }
        self
    }

    pub(super) fn end(self, ending: Ending, now: Timestamp) -> Exchange {
        let ending = if self.is_missing_bytes() { Ending::Gap } else { ending };
        Exchange {
            started_at: self.started_at,
            duration: self.age(now),
            request: self.request,
            response: self.response,
            ending,
        }
    }

    pub(super) fn is_answered(&self) -> bool {
        self.response.is_some()
    }

    pub(super) fn held_bytes(&self) -> usize {
        let reply = self
            .response
            .as_ref()
            .map_or(0, |response| response.body.len() + size_of_val(response.arrivals.as_slice()));
        self.head_bytes + self.request.body.len() + reply
    }

    /// A gap at the end of a request shows only with the next write. But a server does not accept
    /// a call that it has not read to the end.
    fn is_missing_bytes(&self) -> bool {
        let is_accepted = self.response.as_ref().is_some_and(|head| head.status.is_success());
        self.has_gap.sent || self.has_gap.received || (is_accepted && !self.has_request_ended)
    }

    fn extend_reply(&mut self, piece: &[u8], now: Timestamp) {
        let after = self.age(now);
        let Some(response) = &mut self.response else { return };
        response.body.extend_from_slice(piece);
        let end = response.body.len();
        match response.arrivals.last_mut() {
            Some(last) if last.after >= after => last.end = end,
            _ => response.arrivals.push(Arrival { end, after }),
        }
    }

    fn age(&self, now: Timestamp) -> Duration {
        now.duration_since(self.started_at).try_into().unwrap_or_default()
    }
}

fn weight(headers: &HeaderMap) -> usize {
    headers.iter().map(|(name, value)| name.as_str().len() + value.len()).sum()
}
