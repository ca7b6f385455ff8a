//! HTTP/2, joined late or with bytes lost.

use wakeline_decode::http::Direction::{Received, Sent};

use super::frames::*;
use super::*;

#[test]
fn joining_late_leaves_out_what_only_the_old_table_knows() {
    let renamed_entry = b"\x7f\x05\x01x".to_vec();
    let block = [call_block(), entry(1), inserted("known", "a"), renamed_entry, entry(9)].concat();
    let mut probe = Probe::new();
    probe.send(request(41, &block)).receive([b"the end of a frame", &*reply(41)].concat());
    let Exchange { request: first, ending, .. } = probe.only_exchange();
    assert_eq!(first.url, "https://unknown.invalid/v1/messages");
    assert_eq!((first.headers.len(), ending), (1, Ending::Complete));

    probe.send(request(43, &[POST, &entry(2), &entry(1), &entry(0)].concat())).receive(reply(43));
    assert_eq!(probe.only_exchange().request.headers, first.headers);
    assert_eq!(probe.connection.take_missed(), 0);
}

#[test]
fn an_unknown_path_or_status_is_not_guessed() {
    let mut probe = Probe::new();
    probe.send(request(41, &[POST, &entry(0)].concat())).receive(reply(41));
    probe.send(request(43, &[&[0x82], &*entry(1)].concat())).receive(reply(43));
    probe.send(call(45)).receive(reply_start(45, &entry(0))).receive(reply_end(45));
    assert_eq!(probe.gists(), [unanswered(Ending::Gap)]);
    assert_eq!(probe.connection.take_missed(), 1);
}

#[test]
fn a_gap_within_data_touches_only_its_stream() {
    for lost in 1..=3 {
        let mut probe = after_preface();
        probe.send(call(1)).send(call(3)).receive(reply_start(1, OK)).receive(reply_start(3, OK));
        let end = reply_end(1);
        probe.receive(&end[..9]).lose(Received, lost).receive(&end[9 + lost..]);
        assert_eq!(probe.receive(reply_end(3)).gists(), [answered("ans", Ending::Gap), whole()]);
    }
}

#[test]
fn a_gap_across_frames_spares_the_replies_that_begin_after_it() {
    let mut probe = after_preface();
    probe.send([call(1), call(3), call(5), call(7)].concat()).receive(reply_start(1, OK));
    probe
        .lose(Received, 100)
        .receive([&b"xx"[..], &reply_end(1), &reply_end(3), &reply(5)].concat());
    let lost = || unanswered(Ending::Gap);
    assert_eq!(
        probe.close(Closer::Client).gists(),
        [answered("ans", Ending::Gap), lost(), whole(), lost()]
    );
}

#[test]
fn a_gap_makes_the_table_unknown() {
    let mut probe = after_preface();
    probe.send(call(1)).lose(Sent, 50).send(request(3, &[POST, &entry(0)].concat()));
    assert_eq!(probe.receive(reply(1)).receive(reply(3)).gists(), [whole()]);
    assert_eq!(probe.connection.take_missed(), 1);
}

#[test]
fn requests_in_a_gap_are_counted_once_by_their_streams() {
    let mut probe = after_preface();
    probe.send(frame(HEADERS, END_HEADERS, 1, &call_block())).lose(Sent, 200);
    probe.send(frame(DATA, END_STREAM, 1, b"late")).receive(reply(5)).receive(reply(3));
    assert_eq!(probe.connection.take_missed(), 2);

    probe.send(call(9)).receive([reply(1), reply(7), reply(9)].concat());
    assert_eq!(probe.gists(), [(String::new(), Some("answer".into()), Ending::Gap), whole()]);
    assert_eq!(probe.connection.take_missed(), 1);
}
