//! A copy of a connection, with gaps: HTTP/1.1, HTTP/2 and HPACK.
//!
//! Each line of the input is `>` for the client or `<` for the server, a verb, and bytes in
//! percent-encoding.
//!
//! | Verb | Means |
//! |---|---|
//! | space | The bytes pass |
//! | `#` | They pass as a frame. The first three are its kind, flags and stream. |
//! | `?` | They are lost |
//! | `*` | A terabyte is lost |
//! | `^` | The position starts again |
//! | `~` | A minute goes by |
//! | `!` | The open calls are shed |
//! | `.` | This side closes |

#![no_main]

use std::iter;

use jiff::{SignedDuration, Timestamp};
use percent_encoding::percent_decode;
use wakeline_decode::http::{Closer, Connection, Direction};
use wakeline_fuzz::NOW;
use wakeline_model::Exchange;

/// Of one call. Small enough for an input to exceed.
const LIMIT: usize = 512;

libfuzzer_sys::fuzz_target!(|input: &[u8]| check(input));
wakeline_fuzz::use_structured_mutator!();

fn check(script: &[u8]) {
    let mut probe = Probe { connection: Connection::new(true, LIMIT), positions: [0; 2], now: NOW };
    for line in script.split(|&byte| byte == b'\n') {
        if let [side, verb, bytes @ ..] = line {
            let direction = if *side == b'>' { Direction::Sent } else { Direction::Received };
            probe.play(direction, *verb, &Vec::from_iter(percent_decode(bytes)));
        }
    }
    probe.close(Direction::Sent);
    iter::from_fn(|| probe.connection.poll()).for_each(check_call);
}

fn check_call(Exchange { request, response, .. }: Exchange) {
    let mut held = request.body.len();
    if let Some(response) = response {
        let pieces = Vec::from_iter(response.pieces().map(|(piece, _)| piece));
        assert_eq!(pieces.concat(), response.body, "the arrivals do not make up the body");
        held += response.body.len();
    }
    assert!(held <= LIMIT, "a call holds {held} bytes");
}

struct Probe {
    connection: Connection,
    /// By [`Direction`].
    positions: [u64; 2],
    now: Timestamp,
}

impl Probe {
    fn play(&mut self, direction: Direction, verb: u8, bytes: &[u8]) {
        match (verb, bytes) {
            (b'#', [kind, flags, stream, payload @ ..]) => {
                let [.., high, middle, low] = payload.len().to_be_bytes();
                let header = [high, middle, low, *kind, *flags, 0, 0, 0, *stream];
                self.feed(direction, &[&header[..], payload].concat());
            }
            (b'?', _) => self.positions[direction as usize] += bytes.len() as u64,
            (b'*', _) => self.positions[direction as usize] += 1 << 40,
            (b'^', _) => self.positions[direction as usize] = 0,
            (b'~', _) => self.now += SignedDuration::from_mins(1),
            (b'!', _) => self.connection.shed(self.now),
            (b'.', _) => self.close(direction),
            _ => self.feed(direction, bytes),
        }
    }

    fn feed(&mut self, direction: Direction, bytes: &[u8]) {
        let position = &mut self.positions[direction as usize];
        self.connection.feed(direction, *position, bytes, self.now);
        *position += bytes.len() as u64;
    }

    fn close(&mut self, direction: Direction) {
        let by = if direction == Direction::Sent { Closer::Client } else { Closer::Server };
        self.connection.close(by, Some(self.positions), self.now);
        assert_eq!(self.connection.held_bytes(), 0, "a closed connection holds bytes");
    }
}
