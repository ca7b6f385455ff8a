//! Reads responses, and gives each to the oldest request that has none.

use std::collections::VecDeque;

use http::{Method, StatusCode};
use wakeline_model::Ending;

use super::Part;
use super::body::Body;
use super::head::ResponseHead;
use crate::wire::http::calls::{Calls, MAX_OPEN, RequestId};
use crate::wire::http::{Direction, Unreadable};

#[derive(Default)]
pub(super) struct Replies {
    /// The first is the request whose reply `part` belongs to.
    awaited: VecDeque<(RequestId, Method)>,
    part: Part,
    has_left_http: bool,
}

impl Replies {
    pub(super) fn expect(&mut self, id: RequestId, method: Method) -> Result<(), Unreadable> {
        if self.awaited.len() == MAX_OPEN {
            return Err(Unreadable);
        }
        self.awaited.push_back((id, method));
        Ok(())
    }

    /// Ignores what nobody has asked for, such as the rest of a reply that was given up.
    pub(super) fn read(&mut self, mut bytes: &[u8], calls: &mut Calls) {
        while !bytes.is_empty()
            && let Some((id, method)) = self.awaited.front().cloned()
        {
            match self.read_part(id, &method, &mut bytes, calls) {
                Ok(()) => self.end_if_whole(calls),
                Err(Unreadable) => self.give_up(calls),
            }
        }
    }

    pub(super) fn skip(&mut self, length: usize, calls: &mut Calls) {
        if let (Part::Body(body), Some(&(id, _))) = (&mut self.part, self.awaited.front())
            && body.skip(length).is_ok()
        {
            calls.note_gap(id, Direction::Received);
            self.end_if_whole(calls);
        } else {
            self.give_up(calls);
        }
    }

    /// The replies to dull requests were skipped. The next head is that of a call made since.
    pub(super) fn wake(&mut self, calls: &mut Calls) {
        while self.awaited.pop_front_if(|(id, _)| !calls.is_open(*id)).is_some() {}
        self.part = Part::default();
        calls.note_gap_in_all(Direction::Received);
        if self.awaited.len() > 1 {
            self.give_up(calls);
        }
    }

    pub(super) fn give_up(&mut self, calls: &mut Calls) {
        calls.end_all(&Ending::Gap);
        self.awaited.clear();
        self.part = Part::default();
    }

    pub(super) fn has_last_begun(&self) -> bool {
        self.awaited.len() == 1 && self.part.has_begun()
    }

    /// By an upgrade, or into a tunnel.
    pub(super) fn has_left_http(&self) -> bool {
        self.has_left_http
    }

    /// Ends a reply that has no other end.
    pub(super) fn note_server_close(&self, calls: &mut Calls) {
        if let (Part::Body(Body::UntilClose), Some(&(id, _))) = (&self.part, self.awaited.front()) {
            calls.end(id, Ending::Complete);
        }
    }

    pub(super) fn held_bytes(&self) -> usize {
        self.part.head_so_far().len()
    }

    fn read_part(
        &mut self,
        id: RequestId,
        method: &Method,
        input: &mut &[u8],
        calls: &mut Calls,
    ) -> Result<(), Unreadable> {
        match &mut self.part {
            Part::Body(body) => calls.note_piece(id, Direction::Received, body.read(input)?),
            Part::Head(partial) => {
                let Some(head) = partial.read_response(input)? else { return Ok(()) };
                self.part = self.after_head(method, &head)?;
                if !head.status.is_informational() {
                    calls.note_response(id, head.status, head.headers);
                }
            }
        }
        Ok(())
    }

    fn after_head(&mut self, method: &Method, head: &ResponseHead) -> Result<Part, Unreadable> {
        self.has_left_http = head.status == StatusCode::SWITCHING_PROTOCOLS
            || (method == Method::CONNECT && head.status.is_success());
        Ok(match head.status {
            _ if self.has_left_http => return Err(Unreadable),
            status if status.is_informational() => Part::default(),
            StatusCode::NO_CONTENT | StatusCode::NOT_MODIFIED => Part::Body(Body::EMPTY),
            _ if method == Method::HEAD => Part::Body(Body::EMPTY),
            _ => Part::Body(Body::announced_by(&head.headers)?.unwrap_or(Body::UntilClose)),
        })
    }

    fn end_if_whole(&mut self, calls: &mut Calls) {
        if matches!(self.part, Part::Body(body) if body.has_ended())
            && let Some((id, _)) = self.awaited.pop_front()
        {
            calls.end(id, Ending::Complete);
            self.part = Part::default();
        }
    }
}
