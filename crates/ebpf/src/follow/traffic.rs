//! The connections that the probes copy, within a budget of memory. No I/O.

use hashlink::LinkedHashMap;
use jiff::Timestamp;
use wakeline_decode::http::{Closer, Connection, Direction};

use crate::Limits;
use crate::kernel::{Piece, StreamId};
use crate::sighting::News;

pub(super) struct Traffic {
    limits: Limits,
    /// The least recently used first.
    flows: LinkedHashMap<StreamId, Flow>,
    held_bytes: usize,
    /// For each process.
    news: Vec<(u32, News)>,
}

struct Flow {
    pid: u32,
    connection: Connection,
    sent: u64,
    muted_after: Option<u64>,
}

pub(super) enum Interest {
    /// It carries, or has carried, a model call.
    Certain,
    Unchanged,
    /// Nothing is wanted until a request begins after so many bytes were sent.
    Lost(u64),
}

impl Traffic {
    pub(super) fn new(limits: Limits) -> Self {
        Self { limits, flows: LinkedHashMap::new(), held_bytes: 0, news: Vec::new() }
    }

    pub(super) fn feed(&mut self, pid: u32, piece: &Piece<'_>, at: Timestamp) -> Interest {
        let mut flow = self.take(piece.stream).unwrap_or_else(|| Flow {
            pid,
            connection: Connection::new(piece.is_tls, self.limits.call_bytes),
            sent: 0,
            muted_after: None,
        });
        if piece.direction == Direction::Sent {
            flow.sent = piece.end();
        }
        flow.connection.feed(piece.direction, piece.position, piece.bytes, at);
        let interest = flow.interest();
        self.keep(piece.stream, flow);
        self.make_room(at);
        interest
    }

    pub(super) fn close(
        &mut self,
        stream: StreamId,
        by: Closer,
        totals: Option<[u64; 2]>,
        at: Timestamp,
    ) {
        if let Some(mut flow) = self.take(stream) {
            flow.connection.close(by, totals, at);
            self.collect(&mut flow);
        }
    }

    /// The process has ended, or runs another program.
    pub(super) fn hang_up(&mut self, pid: u32, at: Timestamp) {
        let own = self.flows.iter().filter(|(_, flow)| flow.pid == pid);
        for stream in Vec::from_iter(own.map(|(stream, _)| *stream)) {
            self.close(stream, Closer::Client, None, at);
        }
    }

    /// The calls that are open end with a gap.
    pub(super) fn abandon(&mut self, at: Timestamp) {
        while self.abandon_stalest(at) {}
    }

    pub(super) fn take_news(&mut self) -> Vec<(u32, News)> {
        std::mem::take(&mut self.news)
    }

    fn make_room(&mut self, at: Timestamp) {
        if self.flows.len() > self.limits.connections as usize {
            self.abandon_stalest(at);
        }
        if self.held_bytes > self.limits.held_bytes {
            let largest = self.flows.iter().max_by_key(|(_, flow)| flow.connection.held_bytes());
            let Some(stream) = largest.map(|(stream, _)| *stream) else { return };
            let Some(mut flow) = self.take(stream) else { return };
            flow.connection.shed(at);
            self.keep(stream, flow);
        }
    }

    fn abandon_stalest(&mut self, at: Timestamp) -> bool {
        let Some((&stream, flow)) = self.flows.iter_mut().next() else { return false };
        self.held_bytes -= flow.connection.held_bytes();
        flow.connection.shed(at);
        self.held_bytes += flow.connection.held_bytes();
        self.close(stream, Closer::Client, None, at);
        true
    }

    fn take(&mut self, stream: StreamId) -> Option<Flow> {
        self.flows.remove(&stream).inspect(|flow| self.held_bytes -= flow.connection.held_bytes())
    }

    fn keep(&mut self, stream: StreamId, mut flow: Flow) {
        self.collect(&mut flow);
        self.held_bytes += flow.connection.held_bytes();
        self.flows.insert(stream, flow);
    }

    fn collect(&mut self, Flow { pid, connection, .. }: &mut Flow) {
        let missed = Some(connection.take_missed()).filter(|count| *count > 0).map(News::Missed);
        let calls = std::iter::from_fn(|| connection.poll()).map(|call| News::Call(call.into()));
        self.news.extend(calls.chain(missed).map(|news| (*pid, news)));
    }
}

impl Flow {
    fn interest(&mut self) -> Interest {
        if self.connection.is_dull() && self.muted_after.replace(self.sent) != Some(self.sent) {
            Interest::Lost(self.sent)
        } else if self.connection.has_seen_call() {
            Interest::Certain
        } else {
            Interest::Unchanged
        }
    }
}

#[cfg(test)]
mod tests {
    use wakeline_model::Ending;

    use super::*;

    const LIMITS: Limits = Limits {
        ring_bytes: 0,
        call_bytes: 1 << 20,
        held_bytes: 100_000,
        processes: 0,
        connections: 3,
    };

    /// Opens a call, and sends `sent` bytes of its longer body.
    fn begin(traffic: &mut Traffic, stream: StreamId, path: &str, sent: usize) -> Interest {
        let head = format!("POST {path} HTTP/1.1\r\nhost: a\r\ncontent-length: 500000\r\n\r\n");
        let bytes = &[head.into_bytes(), vec![b' '; sent]].concat();
        let piece = Piece { stream, is_tls: true, direction: Direction::Sent, position: 0, bytes };
        traffic.feed(stream as u32, &piece, Timestamp::UNIX_EPOCH)
    }

    fn endings(traffic: &mut Traffic) -> Vec<(u32, Ending)> {
        let ending = |(pid, news)| match news {
            News::Call(call) => (pid, call.ending),
            _ => panic!("not a call"),
        };
        traffic.take_news().into_iter().map(ending).collect()
    }

    #[test]
    fn only_a_model_call_is_of_interest() {
        let mut traffic = Traffic::new(LIMITS);
        assert!(matches!(begin(&mut traffic, 1, "/v1/messages", 9), Interest::Certain));
        assert!(matches!(begin(&mut traffic, 2, "/upload", 9), Interest::Lost(_)));
        [1, 2].into_iter().for_each(|pid| traffic.hang_up(pid, Timestamp::UNIX_EPOCH));
        assert_eq!(endings(&mut traffic), [(1, Ending::ClientClosed)]);
        assert_eq!(traffic.held_bytes, 0);
    }

    #[test]
    fn the_largest_call_gives_way_when_memory_is_short() {
        let mut traffic = Traffic::new(LIMITS);
        begin(&mut traffic, 1, "/v1/messages", 90_000);
        begin(&mut traffic, 2, "/v1/messages", 20_000);
        assert!(traffic.held_bytes < LIMITS.held_bytes);
        [1, 2].into_iter().for_each(|pid| traffic.hang_up(pid, Timestamp::UNIX_EPOCH));
        assert_eq!(endings(&mut traffic), [(1, Ending::Gap), (2, Ending::ClientClosed)]);
    }

    #[test]
    fn the_stalest_connection_gives_way_to_one_too_many() {
        let mut traffic = Traffic::new(LIMITS);
        (1..=4).for_each(|stream| _ = begin(&mut traffic, stream, "/v1/messages", 9));
        assert_eq!(endings(&mut traffic), [(1, Ending::Gap)]);
    }
}
