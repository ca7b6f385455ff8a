//! Model calls put together from copies of a connection's bytes.

mod damage;
mod frames;
mod http1;
mod http1_gaps;
mod http2;
mod http2_gaps;
mod peers;

use jiff::{SignedDuration, Timestamp};
use wakeline_decode::http::{Closer, Connection, Direction};
use wakeline_model::{Ending, Exchange};

const CALL: &str = "POST /v1/messages HTTP/1.1\r\nHost: api.test\r\nContent-Length: 3\r\n\r\nask";
const REPLY: &str = "HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\nanswer";
const CHUNKED: &str = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";

/// What was written and read, in order.
type Script = Vec<(Direction, Vec<u8>)>;

/// A request's body, the reply's body, and how the call ended.
type Gist = (String, Option<String>, Ending);

/// Plays the kernel's part, on a clock that moves only when it is told to.
struct Probe {
    connection: Connection,
    totals: [u64; 2],
    now: Timestamp,
}

impl Probe {
    fn new() -> Self {
        Self::on(Connection::new(true, 1 << 20))
    }

    fn on(connection: Connection) -> Self {
        Self { connection, totals: [0; 2], now: Timestamp::UNIX_EPOCH }
    }

    fn pass(&mut self, direction: Direction, bytes: &[u8]) -> &mut Self {
        self.connection.feed(direction, self.totals[direction as usize], bytes, self.now);
        self.lose(direction, bytes.len())
    }

    fn send(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.pass(Direction::Sent, bytes.as_ref())
    }

    fn receive(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.pass(Direction::Received, bytes.as_ref())
    }

    fn play(&mut self, script: &[(Direction, Vec<u8>)]) -> &mut Self {
        script.iter().fold(self, |probe, (direction, bytes)| probe.pass(*direction, bytes))
    }

    fn lose(&mut self, direction: Direction, length: usize) -> &mut Self {
        self.totals[direction as usize] += length as u64;
        self
    }

    fn wait(&mut self, millis: i64) -> &mut Self {
        self.now += SignedDuration::from_millis(millis);
        self
    }

    fn close(&mut self, by: Closer) -> &mut Self {
        self.connection.close(by, Some(self.totals), self.now);
        self
    }

    fn exchanges(&mut self) -> Vec<Exchange> {
        std::iter::from_fn(|| self.connection.poll()).collect()
    }

    fn only_exchange(&mut self) -> Exchange {
        let mut exchanges = self.exchanges();
        assert_eq!(exchanges.len(), 1);
        exchanges.remove(0)
    }

    fn gists(&mut self) -> Vec<Gist> {
        let text = |body: Vec<u8>| String::from_utf8_lossy(&body).into_owned();
        let gist = |Exchange { request, response, ending, .. }| {
            (text(request.body), response.map(|response| text(response.body)), ending)
        };
        self.exchanges().into_iter().map(gist).collect()
    }
}

fn whole() -> Gist {
    answered("answer", Ending::Complete)
}

fn answered(reply: &str, ending: Ending) -> Gist {
    ("ask".to_owned(), Some(reply.to_owned()), ending)
}

fn unanswered(ending: Ending) -> Gist {
    ("ask".to_owned(), None, ending)
}

fn failed(reason: &str) -> Ending {
    Ending::UpstreamFailed(reason.to_owned())
}

fn sent(bytes: impl Into<Vec<u8>>) -> (Direction, Vec<u8>) {
    (Direction::Sent, bytes.into())
}

fn received(bytes: impl Into<Vec<u8>>) -> (Direction, Vec<u8>) {
    (Direction::Received, bytes.into())
}

/// Plays the script with a split at each offset in turn, and then byte by byte.
#[track_caller]
fn assert_however_split(script: &[(Direction, Vec<u8>)], expected: &[Gist]) {
    for (index, (direction, bytes)) in script.iter().enumerate() {
        for offset in 0..bytes.len() {
            let mut probe = Probe::new();
            probe.play(&script[..index]).pass(*direction, &bytes[..offset]);
            probe.pass(*direction, &bytes[offset..]).play(&script[index + 1..]);
            assert_eq!(probe.gists(), expected, "with part {index} split at {offset}");
        }
    }
    let mut probe = Probe::new();
    for (direction, bytes) in script {
        for byte in bytes.chunks(1) {
            probe.pass(*direction, byte);
        }
    }
    assert_eq!(probe.gists(), expected, "byte by byte");
    assert_eq!(probe.connection.take_missed(), 0);
}
