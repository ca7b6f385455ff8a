//! HTTP/2, with every byte seen.

use super::frames::*;
use super::*;

#[test]
fn padding_priority_continuations_and_trailers_leave_no_trace() {
    let block = call_block();
    let first = [&[2][..], &[0, 0, 0, 0, 16], &block[..4], &[0, 0]].concat();
    let request = [
        PREFACE.to_vec(),
        frame(HEADERS, PADDED | PRIORITY, 1, &first),
        frame(CONTINUATION, 0, 1, &block[4..9]),
        frame(CONTINUATION, END_HEADERS, 1, &block[9..]),
        frame(DATA, PADDED, 1, b"\x03ask\0\0\0"),
        frame(HEADERS, END_HEADERS | END_STREAM, 1, &inserted("checksum", "1")),
    ];
    let response = [
        frame(0x0c, 0xff, 0, b"an extension"),
        frame(HEADERS, END_HEADERS, 1, &inserted(":status", "103")),
        reply_start(1, OK),
        frame(DATA, PADDED, 1, b"\0"),
        frame(DATA, PADDED, 1, b"\x01wer\0"),
        frame(HEADERS, END_HEADERS | END_STREAM, 1, &inserted("checksum", "2")),
    ];
    assert_however_split(&[sent(request.concat()), received(response.concat())], &[whole()]);
}

#[test]
fn pushes_and_other_requests_still_change_the_table() {
    let mut probe = after_preface();
    probe.send(request(1, &[&[0x82, 0x84], &*inserted(":authority", "api.test")].concat()));
    probe.send(request(3, &[call_block(), entry(1)].concat()));
    let promise = [&[0, 0, 0, 2], &*inserted("promised", "a")].concat();
    probe.receive(frame(PUSH_PROMISE, END_HEADERS, 3, &promise));
    probe.receive(reply_start(2, &[OK, &inserted("pushed", "b")].concat()));
    probe.receive(reply_start(3, &[OK, &entry(0), &entry(1)].concat())).receive(reply_end(3));

    let Exchange { request, response, .. } = probe.only_exchange();
    assert_eq!(request.url, "https://api.test/v1/messages");
    assert!(request.headers.is_empty());
    let response = response.unwrap();
    assert_eq!(response.body, b"answer");
    assert_eq!([&response.headers["promised"], &response.headers["pushed"]], ["a", "b"]);
}

#[test]
fn the_table_grows_and_shrinks_as_it_is_told() {
    let mut probe = after_preface();
    let grow_to_16_kb = vec![0x3f, 0xe1, 0x7f];
    let filler = inserted("filler", &"x".repeat(120)).repeat(60);
    probe.send(request(1, &[grow_to_16_kb, call_block(), filler].concat()));
    probe.send(request(3, &[POST, &entry(60)].concat())).receive(reply(1)).receive(reply(3));
    assert_eq!(probe.gists(), [whole(), whole()]);

    probe.send(request(5, &[0x20, 0x82, 0x84]));
    assert_eq!(probe.connection.held_bytes(), 0);
}

#[test]
fn a_reset_says_who_gave_up() {
    let reset = |stream, code| frame(RESET, 0, stream, &[0, 0, 0, code]);
    assert_however_split(
        &[
            sent([PREFACE, &call(1), &call(3), &call(5)].concat()),
            received(reply_start(1, OK)),
            sent(reset(1, 8)),
            received([reply_end(1), reset(3, 7), reply(5), reset(5, 0)].concat()),
        ],
        &[
            answered("ans", Ending::ClientClosed),
            unanswered(failed("the server reset the stream (REFUSED_STREAM)")),
            whole(),
        ],
    );
}

#[test]
fn a_server_that_goes_away_finishes_what_it_took() {
    let go_away = frame(GO_AWAY, 0, 0, b"\0\0\0\x01\0\0\0\0restarting");
    assert_however_split(
        &[sent([PREFACE, &call(1), &call(3)].concat()), received([go_away, reply(1)].concat())],
        &[unanswered(failed("the server went away before it took the call (NO_ERROR)")), whole()],
    );
}

#[test]
fn one_address_may_serve_either_protocol_in_turn() {
    let mut probe = Probe::new();
    probe.send(CALL).send(PREFACE).send(call(1)).send(PREFACE).send(call(1)).send(CALL);
    let hung_up = || unanswered(Ending::ClientClosed);
    assert_eq!(probe.receive(REPLY).gists(), [hung_up(), hung_up(), hung_up(), whole()]);
}

#[test]
fn a_download_is_dull_only_where_no_call_was_made() {
    let piece = frame(DATA, 0, 3, &[0; 16_000]);
    let download = |probe: &mut Probe, pieces| {
        for _ in 0..pieces {
            probe.receive(&piece);
        }
        probe.connection.is_dull()
    };
    let mut probe = after_preface();
    assert!(!download(&mut probe, 100));
    assert!(download(&mut probe, 200));
    assert_eq!(probe.connection.held_bytes(), 0);
    assert_eq!(probe.send(call(5)).receive(reply(5)).gists(), []);

    probe.lose(Direction::Sent, 999).lose(Direction::Received, 1 << 31);
    assert_eq!(probe.send(PREFACE).send(call(1)).receive(reply(1)).gists(), [whole()]);
    assert!(!download(&mut probe, 300));
    assert_eq!(probe.connection.take_missed(), 0);
}

#[test]
fn open_streams_and_header_blocks_are_bounded() {
    let mut probe = after_preface();
    for number in 0..1025 {
        probe.send(call(2 * number + 1));
    }
    assert_eq!(probe.gists(), [unanswered(Ending::Gap)]);

    let mut probe = after_preface();
    probe.send(frame(HEADERS, 0, 1, POST));
    for _ in 0..20 {
        probe.send(frame(CONTINUATION, 0, 1, &[0x82; 16_000]));
        assert!(probe.connection.held_bytes() <= 64 << 10);
    }
    let swelling = [call_block(), entry(0).repeat(10_000)].concat();
    probe.send(request(3, &swelling)).send(call(5)).receive(reply(3)).receive(reply(5));
    assert_eq!(probe.gists(), [whole()]);
    assert_eq!(probe.connection.take_missed(), 2);
}
