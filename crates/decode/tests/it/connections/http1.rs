//! HTTP/1.1, with every byte seen.

use std::time::Duration;

use wakeline_model::Arrival;

use super::*;

#[test]
fn a_call_has_its_url_headers_and_times() {
    let mut probe = Probe::new();
    probe.wait(5).send(&CALL[..9]).wait(10).send(&CALL[9..]).wait(10).receive(CHUNKED);
    probe.receive("1\r\na\r\n2\r\nns\r\n").wait(10).receive("3\r\nwer\r\n");
    let Exchange { started_at, duration, request, response, .. } =
        probe.wait(10).receive("0\r\n\r\n").only_exchange();

    assert_eq!((started_at.as_millisecond(), duration), (5, Duration::from_millis(40)));
    assert_eq!(request.url, "https://api.test/v1/messages");
    assert_eq!(request.headers["content-length"], "3");
    let response = response.unwrap();
    assert_eq!(response.status, 200);
    assert_eq!(response.headers["transfer-encoding"], "chunked");
    let arrival = |end, millis| Arrival { end, after: Duration::from_millis(millis) };
    assert_eq!(response.arrivals, [arrival(3, 20), arrival(6, 30)]);
    assert_eq!(probe.connection.held_bytes(), 0);
}

#[test]
fn the_url_is_absolute_whatever_the_target() {
    for (start, url) in [
        ("/api/chat?a=b HTTP/1.1\r\nhost: [::1]:11434", "http://[::1]:11434/api/chat?a=b"),
        ("https://api.test/api/chat HTTP/1.1\r\nhost: proxy", "https://api.test/api/chat"),
        ("/api/chat HTTP/1.0", "http://unknown.invalid/api/chat"),
    ] {
        let mut probe = Probe::on(Connection::new(false, 1024));
        let exchange = probe.send(format!("POST {start}\r\n\r\n")).receive(REPLY).only_exchange();
        assert_eq!(exchange.request.url, url);
    }
}

#[test]
fn chunks_lose_their_extensions_and_trailers() {
    let call = "POST /v1/messages HTTP/1.1\r\nTransfer-Encoding: gzip, Chunked\r\n\r\n\
        1\r\na\r\n02 ;x\r\nsk\r\n0\r\n\r\n";
    let reply = format!("{CHUNKED}A;a=\"b\"\r\nan\r\n0\r\nwer\r\n0;z\r\nA: 1\r\nB: 2\r\n\r\n");
    assert_however_split(
        &[sent(call), received(reply), sent(CALL), received(REPLY)],
        &[answered("an\r\n0\r\nwer", Ending::Complete), whole()],
    );
}

#[test]
fn interim_responses_are_passed_over() {
    let (head, body) = CALL.split_at(CALL.len() - 3);
    let hints = format!("HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n{REPLY}");
    let go_on = "HTTP/1.1 100 Continue\r\n\r\n";
    assert_however_split(&[sent(head), received(go_on), sent(body), received(hints)], &[whole()]);
}

#[test]
fn pipelined_requests_get_their_own_replies_and_some_have_no_body() {
    let requests = format!("{CALL}HEAD / HTTP/1.1\r\n\r\nGET /a HTTP/1.1\r\n\r\n{CALL}\r\n{CALL}");
    let bodiless = |status| format!("HTTP/1.1 {status} X\r\nContent-Length: 9\r\n\r\n");
    let replies = [REPLY.into(), bodiless(200), bodiless(304), bodiless(204), REPLY.into()];
    assert_however_split(
        &[sent(requests), received(replies.concat())],
        &[whole(), answered("", Ending::Complete), whole()],
    );
}

#[test]
fn a_reply_may_begin_or_end_before_its_request_has() {
    let (start, rest) = CALL.split_at(CALL.len() - 1);
    let (begun, ended) = REPLY.split_at(REPLY.len() - 1);
    assert_however_split(&[sent(start), received(begun), sent(rest), received(ended)], &[whole()]);
    let refusal = REPLY.replace("200 OK", "413 Too Large");
    assert_however_split(
        &[sent(start), received(refusal), sent(rest), sent(CALL), received(REPLY)],
        &[("as".into(), Some("answer".into()), Ending::Complete), whole()],
    );
}

#[test]
fn a_close_ends_a_call_by_who_closed_and_when() {
    let broke_off = || failed("the server closed the connection");
    let unframed = "HTTP/1.0 200 OK\r\n\r\nanswer";
    for (reply, by, expected) in [
        (unframed, Closer::Server, whole()),
        (unframed, Closer::Client, answered("answer", Ending::ClientClosed)),
        (&REPLY[..REPLY.len() - 3], Closer::Server, answered("ans", broke_off())),
        ("", Closer::Server, unanswered(broke_off())),
        ("", Closer::Client, unanswered(Ending::ClientClosed)),
    ] {
        let mut probe = Probe::new();
        probe.send(CALL).receive(reply).close(by).close(Closer::Client);
        assert_eq!(probe.gists(), [expected]);
    }
}

#[test]
fn a_new_request_at_the_same_address_shows_that_the_client_hung_up() {
    let mut probe = Probe::new();
    probe.send(CALL).receive(CHUNKED).receive("9\r\nans").send(CALL).receive(REPLY);
    assert_eq!(probe.gists(), [answered("ans", Ending::ClientClosed), whole()]);

    probe.send(CALL).wait(2000).send(CALL).receive(REPLY);
    assert_eq!(probe.gists(), [unanswered(Ending::ClientClosed), whole()]);

    probe.send(CALL.replace(": 3", ": 300")).send(CALL).receive(REPLY);
    assert_eq!(probe.gists(), [unanswered(Ending::ClientClosed), whole()]);

    probe.send(CALL).totals = [0; 2];
    probe.send(CALL).receive(REPLY);
    assert_eq!(probe.gists(), [unanswered(Ending::ClientClosed), whole()]);
    assert_eq!(probe.connection.take_missed(), 0);
}

#[test]
fn a_request_quoted_in_a_prompt_is_only_text() {
    let prompt = r#""POST /v1/messages HTTP/1.1\r\nHost: a\r\n\r\n""#;
    let call =
        format!("POST /api/chat HTTP/1.1\r\nContent-Length: {}\r\n\r\n{prompt}", prompt.len());
    assert_however_split(
        &[sent(call), received(REPLY)],
        &[(prompt.into(), Some("answer".into()), Ending::Complete)],
    );
}

#[test]
fn other_traffic_is_dull_and_never_held() {
    let mut probe = Probe::new();
    probe.send("POST /upload HTTP/1.1\r\nContent-Length: 9000\r\n\r\n").send([b'x'; 5000]);
    assert!(probe.connection.is_dull() && !probe.connection.has_seen_call());
    assert_eq!(probe.connection.held_bytes(), 0);

    probe.send([b'x'; 4000]).receive(REPLY).send(&CALL[..CALL.len() - 3]);
    assert!(!probe.connection.is_dull() && probe.connection.has_seen_call());
    assert_eq!(probe.send("ask").receive(REPLY).gists(), [whole()]);
    assert!(!probe.connection.is_dull());
}

#[test]
fn an_upgrade_a_tunnel_and_what_is_not_http_are_dull_until_the_next_post() {
    for (request, response) in [
        ("GET /v1/responses HTTP/1.1\r\nUpgrade: websocket\r\n\r\n", "HTTP/1.1 101 Go\r\n\r\n"),
        ("CONNECT api.test:80 HTTP/1.1\r\n\r\n", "HTTP/1.1 200 OK\r\n\r\n"),
        ("\x16\x03\x01", "\x16\x03\x03"),
    ] {
        let mut probe = Probe::new();
        probe.send(request).receive(response).send("abc").receive(REPLY);
        assert!(probe.connection.is_dull());
        assert_eq!(probe.connection.held_bytes(), 0);
        assert_eq!(probe.send(CALL).receive(REPLY).gists(), [whole()]);
    }
}
