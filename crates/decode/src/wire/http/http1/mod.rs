//! HTTP/1.1: one request after another, answered in order.

mod body;
mod head;
mod replies;

use http::header::HOST;
use http::{HeaderValue, Method};
use jiff::{SignedDuration, Timestamp};

use self::body::Body;
pub(super) use self::head::{POST, starts_request};
use self::head::{PartialHead, RequestHead};
use self::replies::Replies;
use super::calls::{Calls, RequestId, is_model_call};
use super::{Direction, Unreadable, url};

/// A client that pipelines does not wait. One that waited longer has given up on the reply, and
/// has opened a new connection at the same address.
const LONGEST_PIPELINING_PAUSE: SignedDuration = SignedDuration::from_secs(1);

pub(super) struct Http1 {
    is_tls: bool,
    /// `None` once it is not known where the next request starts.
    request: Option<Part>,
    replies: Replies,
    newest: RequestId,
    is_newest_dull: bool,
    head_began_at: Timestamp,
    request_ended_at: Timestamp,
}

/// What comes next of a message.
enum Part {
    Head(PartialHead),
    Body(Body),
}

impl Default for Part {
    fn default() -> Self {
        Self::Head(PartialHead::default())
    }
}

impl Part {
    fn has_begun(&self) -> bool {
        !matches!(self, Self::Head(head) if head.bytes().is_empty())
    }

    fn head_so_far(&self) -> &[u8] {
        match self {
            Self::Head(head) => head.bytes(),
            Self::Body(_) => &[],
        }
    }
}

impl Http1 {
    pub(super) fn new(is_tls: bool) -> Self {
        Self {
            is_tls,
            request: Some(Part::default()),
            replies: Replies::default(),
            newest: 0,
            is_newest_dull: false,
            head_began_at: Timestamp::default(),
            request_ended_at: Timestamp::default(),
        }
    }

    pub(super) fn read(&mut self, direction: Direction, mut bytes: &[u8], calls: &mut Calls) {
        if direction == Direction::Received {
            self.replies.read(bytes, calls);
            self.request.take_if(|_| self.replies.has_left_http());
            return;
        }
        while !bytes.is_empty() && self.request.is_some() {
            if self.read_request(&mut bytes, calls).is_err() {
                calls.miss(self.head_so_far().starts_with(POST).into());
                calls.note_gap(self.newest, Direction::Sent);
                self.request = None;
            }
        }
    }

    pub(super) fn skip(&mut self, direction: Direction, length: usize, calls: &mut Calls) {
        if direction == Direction::Received {
            return self.replies.skip(length, calls);
        }
        calls.note_gap(self.newest, Direction::Sent);
        if let Some(Part::Body(body)) = &mut self.request
            && body.skip(length).is_ok()
        {
            return self.end_request_if_whole(calls);
        }
        // Unless it fell among chunks, the gap held the start of another request.
        if !matches!(self.request.take(), None | Some(Part::Body(Body::Chunked(_)))) {
            calls.miss(1);
            self.replies.give_up(calls);
        }
    }

    /// Bytes were skipped because they were dull.
    pub(super) fn wake(&mut self, direction: Direction, calls: &mut Calls) {
        match direction {
            Direction::Sent => self.request = None,
            Direction::Received if self.head_so_far().is_empty() => self.replies.wake(calls),
            Direction::Received => self.replies.give_up(calls),
        }
    }

    /// Whether the request being sent is of no use: not a model call, or not readable.
    pub(super) fn is_dull(&self) -> bool {
        self.request.is_none() || (self.is_newest_dull && self.head_so_far().is_empty())
    }

    pub(super) fn is_between_requests(&self) -> bool {
        self.request.as_ref().is_some_and(|part| !part.has_begun())
    }

    pub(super) fn note_server_close(&self, calls: &mut Calls) {
        self.replies.note_server_close(calls);
    }

    pub(super) fn held_bytes(&self) -> usize {
        self.head_so_far().len() + self.replies.held_bytes()
    }

    fn head_so_far(&self) -> &[u8] {
        self.request.as_ref().map_or(&[], Part::head_so_far)
    }

    fn read_request(&mut self, input: &mut &[u8], calls: &mut Calls) -> Result<(), Unreadable> {
        if self.is_between_requests() {
            self.head_began_at = calls.now();
        }
        match &mut self.request {
            Some(Part::Head(partial)) => {
                if let Some(head) = partial.read_request(input)? {
                    self.begin_request(head, calls)?;
                }
            }
            Some(Part::Body(body)) => {
                calls.note_piece(self.newest, Direction::Sent, body.read(input)?);
            }
            None => {}
        }
        self.end_request_if_whole(calls);
        Ok(())
    }

    fn begin_request(&mut self, head: RequestHead, calls: &mut Calls) -> Result<(), Unreadable> {
        let RequestHead { method, target, headers } = head;
        let pause = self.head_began_at.duration_since(self.request_ended_at);
        if pause > LONGEST_PIPELINING_PAUSE || self.replies.has_last_begun() {
            calls.abandon_all();
            self.replies = Replies::default();
        }
        let body = Body::announced_by(&headers)?.unwrap_or(Body::EMPTY);
        let host = headers.get(HOST).map(HeaderValue::as_bytes);
        let url = (method == Method::POST)
            .then(|| url::absolute(target.as_bytes(), host, self.is_tls).ok_or(Unreadable))
            .transpose()?
            .filter(is_model_call);

        self.newest = self.newest.wrapping_add(1);
        self.replies.expect(self.newest, method)?;
        self.is_newest_dull = url.is_none();
        if let Some(url) = url {
            calls.begin(self.newest, url, headers, self.head_began_at);
        }
        self.request = Some(Part::Body(body));
        Ok(())
    }

    fn end_request_if_whole(&mut self, calls: &mut Calls) {
        if matches!(self.request, Some(Part::Body(body)) if body.has_ended()) {
            calls.note_request_end(self.newest);
            self.request = Some(Part::default());
            self.request_ended_at = calls.now();
        }
    }
}
