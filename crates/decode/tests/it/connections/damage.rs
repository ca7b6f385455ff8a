//! Whatever is lost or garbled, nothing is made up and nothing panics.

use http::HeaderMap;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::frames::{END_HEADERS, HEADERS, after_preface, frame};
use super::peers::echoed_calls;
use super::*;
use crate::support::seeded_runner;

const CALLS: usize = 6;

/// Each call is answered with the body of its request.
fn body_of(number: usize) -> String {
    (0..12).map(|word| format!("{number}.{word} ")).collect()
}

fn scripts() -> [Script; 2] {
    let numbered = |number: usize| {
        (HeaderMap::from_iter([("x-number".parse().unwrap(), number.into())]), body_of(number))
    };
    [(0..CALLS).flat_map(http1_call).collect(), echoed_calls((0..CALLS).map(numbered).collect())]
}

fn http1_call(number: usize) -> Script {
    let body = body_of(number);
    let sized = format!("Content-Length: {}\r\n\r\n{body}", body.len());
    let chunk = |word: &str| format!("{:x}\r\n{word}\r\n", word.len());
    let chunks: String = body.split_inclusive(' ').map(chunk).collect();
    let chunked = format!("Transfer-Encoding: chunked\r\n\r\n{chunks}0\r\n\r\n");
    let [request, reply] =
        if number.is_multiple_of(2) { [sized, chunked] } else { [chunked, sized] };
    vec![
        sent(format!("POST /v1/messages HTTP/1.1\r\nx-number: {number}\r\n{request}")),
        received(format!("HTTP/1.1 200 OK\r\n{reply}")),
    ]
}

fn in_pieces(script: &Script, lengths: &[usize]) -> Script {
    let mut lengths = lengths.iter().cycle();
    let mut pieces = Script::new();
    for (direction, bytes) in script {
        let mut rest = bytes.as_slice();
        while !rest.is_empty() {
            let length = rest.len().min(*lengths.next().unwrap());
            pieces.push((*direction, rest.split_off(..length).unwrap().to_vec()));
        }
    }
    pieces
}

fn pieces() -> impl Strategy<Value = Script> {
    (select(scripts().to_vec()), vec(1..120_usize, 1..8))
        .prop_map(|(script, lengths)| in_pieces(&script, &lengths))
}

#[test]
fn any_split_gives_every_call_whole() {
    let outcome = seeded_runner(200).run(&pieces(), |pieces| {
        let mut gists = Probe::new().play(&pieces).gists();
        gists.sort_by(|a, b| a.0.cmp(&b.0));
        let echoed = |number| (body_of(number), Some(body_of(number)), Ending::Complete);
        prop_assert_eq!(gists, (0..CALLS).map(echoed).collect::<Vec<_>>());
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn a_call_is_whole_or_marked_and_holds_only_its_own_beginning() {
    let losses = vec((any::<Index>(), 1..8_usize), 1..4);
    let outcome = seeded_runner(2000).run(&(pieces(), losses), |(pieces, losses)| {
        let (mut probe, mut has_been_dull) = (Probe::new(), false);
        for (index, (direction, bytes)) in pieces.iter().enumerate() {
            let mut runs = losses.iter().map(|(start, count)| (start.index(pieces.len()), count));
            let is_lost = runs.any(|(start, count)| (start..start + count).contains(&index));
            // After a dull spell, a lost reply and the lost request after it look like skipping.
            has_been_dull |= probe.connection.is_dull();
            match is_lost && !(has_been_dull && bytes.starts_with(b"P")) {
                true => probe.lose(*direction, bytes.len()),
                false => probe.pass(*direction, bytes),
            };
        }
        let exchanges = probe.close(Closer::Client).exchanges();
        for Exchange { request, response, ending, .. } in exchanges {
            // After a gap, HTTP/2 may name this header by an entry that was lost.
            let Some(number) = request.headers.get("x-number") else { continue };
            let body = body_of(number.to_str()?.parse()?).into_bytes();
            let reply = response.map(|response| response.body).unwrap_or_default();
            prop_assert!(body.starts_with(&request.body) && body.starts_with(&reply));
            let is_whole = request.body == body && reply == body && ending == Ending::Complete;
            prop_assert!(is_whole || ending == Ending::Gap, "{ending:?}");
        }
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn garbled_bytes_at_any_position_stay_within_the_limit() {
    let jump =
        prop_oneof![8 => Just(None), 1 => Just(Some(u64::MAX)), 1 => (0..999_u64).prop_map(Some)];
    let faults = vec((any::<Index>(), any::<Index>(), any::<u8>(), jump), 1..12);
    let outcome = seeded_runner(1000).run(&(pieces(), faults), |(mut pieces, faults)| {
        let mut jumps = vec![None; pieces.len()];
        for (piece, offset, byte, jump) in faults {
            *offset.get_mut(&mut piece.get_mut(&mut pieces).1) = byte;
            *piece.get_mut(&mut jumps) = jump;
        }
        let mut probe = Probe::on(Connection::new(true, 200));
        for ((direction, bytes), jump) in pieces.iter().zip(jumps) {
            match jump {
                Some(position) => probe.connection.feed(*direction, position, bytes, probe.now),
                None => _ = probe.wait(-1).pass(*direction, bytes),
            }
        }
        for response in
            probe.close(Closer::Server).exchanges().into_iter().flat_map(|it| it.response)
        {
            prop_assert!(response.body.len() <= 200);
            prop_assert_eq!(
                response.arrivals.last().map_or(0, |last| last.end),
                response.body.len()
            );
        }
        prop_assert_eq!(probe.connection.held_bytes(), 0);
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn any_header_block_leaves_the_next_call_readable() {
    let huffman = vec(any::<u8>(), 0..9)
        .prop_map(|code| [vec![0x41, 0x80 | u8::try_from(code.len()).unwrap()], code].concat());
    let outcome =
        seeded_runner(3000).run(&prop_oneof![vec(any::<u8>(), 0..40), huffman], |block| {
            let mut probe = after_preface();
            probe.send(frame(HEADERS, END_HEADERS, 1, &block));
            prop_assert_eq!(
                probe.send(frames::call(3)).receive(frames::reply(3)).gists(),
                [whole()]
            );
            Ok(())
        });
    outcome.unwrap();
}
