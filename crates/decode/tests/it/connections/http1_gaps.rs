//! HTTP/1.1, with bytes that were lost, skipped or too many.

use wakeline_decode::http::Direction::{Received, Sent};

use super::*;

/// The connection is read as usual from the next call on.
#[track_caller]
fn assert_recovers(probe: &mut Probe, damaged: Gist, missed: u64) {
    assert_eq!(probe.send(CALL).receive(REPLY).gists(), [damaged, whole()]);
    assert_eq!(probe.connection.take_missed(), missed);
}

#[test]
fn a_gap_within_a_known_length_keeps_the_framing() {
    let mut probe = Probe::new();
    probe.send(CALL).send(CALL).receive(&REPLY[..REPLY.len() - 4]).lose(Received, 2).receive("er");
    probe.receive(CHUNKED).receive("6\r\nans").lose(Received, 3).receive("\r\n1\r\n!\r\n0\r\n\r\n");
    assert_eq!(probe.gists(), [answered("an", Ending::Gap), answered("ans", Ending::Gap)]);
}

#[test]
fn a_gap_in_a_request_leaves_its_reply_whole() {
    let chunked = "POST /v1/messages HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n3\r\nask\r\n";
    for start in [&CALL.replace(": 3", ": 14"), chunked] {
        let mut probe = Probe::new();
        probe.send(start).lose(Sent, 6).send("0\r\n\r\n").receive(REPLY);
        assert_recovers(&mut probe, answered("answer", Ending::Gap), 0);
    }
}

#[test]
fn a_post_is_enough_to_find_the_next_request() {
    let mut probe = Probe::new();
    probe.send("POST /v1/messages HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n3\r\nask");
    probe.lose(Sent, 7).send(&CALL[..5]).send(&CALL[5..]).receive(REPLY);
    assert_eq!(probe.gists(), [unanswered(Ending::Gap), whole()]);
}

#[test]
fn a_success_shows_that_the_end_of_its_request_was_lost() {
    let mut probe = Probe::new();
    probe.send(CALL.replace(": 3", ": 9")).lose(Sent, 6).receive(REPLY);
    assert_recovers(&mut probe, answered("answer", Ending::Gap), 0);
}

#[test]
fn a_gap_across_chunks_ends_the_call() {
    let mut probe = Probe::new();
    probe.send(CALL).receive(CHUNKED).receive("2\r\nan\r\n").lose(Received, 7);
    probe.receive("2\r\ner\r\n0\r\n\r\n");
    assert_recovers(&mut probe, answered("an", Ending::Gap), 0);
}

#[test]
fn the_reply_to_a_lost_request_is_not_given_to_an_earlier_one() {
    let mut probe = Probe::new();
    probe.send(CALL).lose(Received, REPLY.len()).lose(Sent, CALL.len()).receive(REPLY);
    assert_recovers(&mut probe, unanswered(Ending::Gap), 1);
}

#[test]
fn a_reply_whose_end_was_lost_is_not_taken_for_a_hang_up() {
    let mut probe = Probe::new();
    probe.send(CALL).receive(&REPLY[..REPLY.len() - 3]).lose(Received, 3);
    assert!(!probe.send("GET / HTTP/1.1\r\n\r\n").connection.is_dull());
    assert_recovers(probe.receive(REPLY), answered("ans", Ending::Gap), 0);
}

#[test]
fn totals_show_a_gap_at_the_very_end() {
    let mut probe = Probe::new();
    probe.send(CALL).receive("HTTP/1.0 200 OK\r\n\r\nans").lose(Received, 3).close(Closer::Server);
    assert_recovers(&mut probe, answered("ans", Ending::Gap), 0);
    assert_eq!(probe.lose(Sent, 50).close(Closer::Client).connection.take_missed(), 1);
}

#[test]
fn a_request_whose_head_cannot_be_read_is_counted() {
    let mut probe = Probe::new();
    probe.lose(Sent, CALL.len() - 3).send("\"a\"").receive(REPLY);
    probe.send("POST /v1/messages HTTP/1.1\r\nA: ").send(vec![b'a'; 100_000]);
    assert_eq!(probe.connection.held_bytes(), 0);
    probe.send(CALL.replace(": 3", ": three")).receive(REPLY);
    assert_eq!(probe.send(CALL).receive(REPLY).gists(), [whole()]);
    assert_eq!(probe.connection.take_missed(), 3);
}

#[test]
fn what_was_skipped_as_dull_is_no_loss() {
    for (reply_seen, body_skipped) in [(0, 0), (0, 2), (10, 3), (REPLY.len() - 1, 0)] {
        let mut probe = Probe::new();
        let other = CALL.replace("/v1/messages", "/events");
        probe.send(&other[..other.len() - body_skipped]).receive(&REPLY[..reply_seen]);
        probe.lose(Sent, body_skipped).lose(Received, REPLY.len() - reply_seen);
        assert_eq!(probe.send(CALL).receive(REPLY).gists(), [whole()]);

        probe.send(&other).lose(Sent, 500).lose(Received, 500).close(Closer::Client);
        assert_eq!(probe.connection.take_missed(), 0);
    }
}

#[test]
fn a_call_never_holds_more_than_its_limit() {
    let mut probe = Probe::on(Connection::new(true, 200));
    probe.send(CALL.replace(": 3", ": 303")).send([b'x'; 300]).receive(REPLY);
    assert_eq!(probe.gists(), [(String::new(), Some("answer".into()), Ending::Gap)]);

    probe.send(CALL).receive(REPLY.replace(": 6", ": 307")).receive([b'x'; 300]);
    assert!(probe.connection.held_bytes() <= 200);
    assert_recovers(probe.receive("x"), answered("answer", Ending::Gap), 0);
}

#[test]
fn shedding_lets_go_of_the_bodies_at_once() {
    let mut probe = Probe::new();
    probe.send(CALL).receive(CHUNKED).receive("3\r\nans\r\n");
    probe.connection.shed(probe.now);
    assert_eq!(probe.connection.held_bytes(), 0);
    probe.receive("3\r\nwer\r\n0\r\n\r\n");
    assert_recovers(&mut probe, (String::new(), Some(String::new()), Ending::Gap), 0);
}
