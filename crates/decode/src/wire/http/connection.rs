//! Tells which protocol a connection speaks, where it has gaps, and when it has begun anew.

use std::mem::take;

use jiff::Timestamp;
use wakeline_model::{Ending, Exchange};

use super::calls::Calls;
use super::http1::{self, Http1};
use super::http2::{Http2, PREFACE};
use super::{Both, Closer, Direction};

/// One socket or TLS object. Its address may serve one connection after another with no close
/// between them, so a new request or preface may come at any time.
pub struct Connection {
    is_tls: bool,
    protocol: Protocol,
    calls: Calls,
    positions: Both<u64>,
    /// The connection has been dull since this direction's last bytes, so it may jump.
    was_dull: Both<bool>,
}

enum Protocol {
    /// All that was sent is this many bytes of HTTP/2's preface.
    Undecided(usize),
    Http1(Box<Http1>),
    Http2(Box<Http2>),
    Closed,
}

impl Connection {
    /// `limit` is the most bytes held for one call.
    pub fn new(is_tls: bool, limit: usize) -> Self {
        Self {
            is_tls,
            protocol: Protocol::Undecided(0),
            calls: Calls::new(limit),
            positions: Both::default(),
            was_dull: Both::default(),
        }
    }

    /// `position` counts the bytes that went this way before. A jump ahead is a gap, and a jump
    /// back is a new connection.
    pub fn feed(&mut self, direction: Direction, position: u64, bytes: &[u8], at: Timestamp) {
        if bytes.is_empty() {
            return;
        }
        self.calls.set_time(at);
        if position < self.positions[direction] {
            self.begin_anew();
            self.positions = Both::default();
        }
        self.skip_to(direction, position);
        self.positions[direction] = position.saturating_add(bytes.len() as u64);
        if direction == Direction::Sent && self.is_new_beginning(bytes) {
            self.begin_anew();
        }
        self.read(direction, bytes);
    }

    /// `totals`, the bytes sent and received, show a gap at the very end.
    pub fn close(&mut self, by: Closer, totals: Option<[u64; 2]>, at: Timestamp) {
        self.calls.set_time(at);
        let [sent, received] = totals.unwrap_or([self.positions.sent, self.positions.received]);
        self.skip_to(Direction::Received, received);
        self.skip_to(Direction::Sent, sent);
        match (by, &self.protocol) {
            (Closer::Server, Protocol::Http1(http1)) => http1.note_server_close(&mut self.calls),
            (_, Protocol::Http2(http2)) => http2.note_close(&mut self.calls),
            _ => {}
        }
        self.calls.end_all(&match by {
            Closer::Client => Ending::ClientClosed,
            Closer::Server => Ending::UpstreamFailed("the server closed the connection".to_owned()),
        });
        self.protocol = Protocol::Closed;
    }

    /// Ends the open calls now, with [`Ending::Gap`] and no bodies. Later calls are read as usual.
    pub fn shed(&mut self, at: Timestamp) {
        self.calls.set_time(at);
        self.calls.shed();
    }

    /// The next model call that has ended.
    pub fn poll(&mut self) -> Option<Exchange> {
        self.calls.poll()
    }

    /// Counts the requests that may have been model calls, and whose head could not be read.
    pub fn take_missed(&mut self) -> u64 {
        self.calls.take_missed()
    }

    /// Open calls, unfinished heads and header tables; not what waits for [`Self::poll`].
    pub fn held_bytes(&self) -> usize {
        let by_protocol = match &self.protocol {
            Protocol::Http1(http1) => http1.held_bytes(),
            Protocol::Http2(http2) => http2.held_bytes(),
            Protocol::Undecided(_) | Protocol::Closed => 0,
        };
        self.calls.held_bytes() + by_protocol
    }

    pub fn has_seen_call(&self) -> bool {
        self.calls.has_seen_any()
    }

    /// Nothing is wanted until a write starts with `POST ` or with HTTP/2's preface. Bytes that are
    /// skipped until then are no loss.
    pub fn is_dull(&self) -> bool {
        match &self.protocol {
            Protocol::Undecided(_) => false,
            Protocol::Http1(http1) => self.calls.is_empty() && http1.is_dull(),
            Protocol::Http2(http2) => http2.is_dull(),
            Protocol::Closed => true,
        }
    }

    fn skip_to(&mut self, direction: Direction, position: u64) {
        if self.is_dull() {
            self.was_dull = Both { sent: true, received: true };
        }
        let was_dull = take(&mut self.was_dull[direction]);
        let length = position.saturating_sub(self.positions[direction]);
        if direction == Direction::Received {
            self.calls.end_abandoned(&if length == 0 { Ending::ClientClosed } else { Ending::Gap });
        }
        if length == 0 {
            return;
        }
        let length = usize::try_from(length).unwrap_or(usize::MAX);
        match &mut self.protocol {
            Protocol::Http1(http1) if was_dull => http1.wake(direction, &mut self.calls),
            Protocol::Http1(http1) => {
                // Bytes are being lost now, so no other jump can be put down to dullness.
                self.was_dull = Both::default();
                http1.skip(direction, length, &mut self.calls);
            }
            Protocol::Http2(http2) => http2.skip(direction, length, &mut self.calls),
            Protocol::Undecided(seen) if direction == Direction::Sent => {
                *seen = 0;
                self.calls.miss(1);
            }
            Protocol::Undecided(_) | Protocol::Closed => {}
        }
    }

    fn is_new_beginning(&self, sent: &[u8]) -> bool {
        let awaits_post = match &self.protocol {
            _ if sent.starts_with(PREFACE) => return true,
            Protocol::Http1(http1) if http1.is_between_requests() => return false,
            Protocol::Http1(http1) => http1.is_dull(),
            _ => self.is_dull(),
        };
        (awaits_post && sent.starts_with(http1::POST)) || http1::starts_request(sent)
    }

    fn begin_anew(&mut self) {
        self.calls.abandon_all();
        self.protocol = Protocol::Undecided(0);
    }

    fn read(&mut self, direction: Direction, bytes: &[u8]) {
        match &mut self.protocol {
            Protocol::Http1(http1) => http1.read(direction, bytes, &mut self.calls),
            Protocol::Http2(http2) => http2.read(direction, bytes, &mut self.calls),
            &mut Protocol::Undecided(seen) if direction == Direction::Sent => {
                self.decide(seen, bytes);
            }
            Protocol::Undecided(_) | Protocol::Closed => {}
        }
    }

    fn decide(&mut self, seen: usize, sent: &[u8]) {
        let (earlier, awaited) = PREFACE.split_at(seen);
        if let Some(frames) = sent.strip_prefix(awaited) {
            self.protocol = Protocol::Http2(Box::new(Http2::after_preface(self.is_tls)));
            self.read(Direction::Sent, frames);
        } else if awaited.starts_with(sent) {
            self.protocol = Protocol::Undecided(seen + sent.len());
        } else {
            // A frame begins with the high byte of its length.
            self.protocol = match sent {
                [0, ..] => Protocol::Http2(Box::new(Http2::under_way(self.is_tls))),
                _ => Protocol::Http1(Box::new(Http1::new(self.is_tls))),
            };
            self.read(Direction::Sent, earlier);
            self.read(Direction::Sent, sent);
        }
    }
}
