//! Only zstd is tried here, as a debug build takes long over 64 MiB of the others. The server's
//! tests try them all on the same decoder.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::thread;

use http::Method;
use serde_json::Value;

use super::{MIB, TOO_DEEP, TOO_MANY, bombs, capped_proxy, nested, zeros};
use crate::support::chat::{self, PATH, hello};
use crate::support::server::request;
use crate::support::{Answer, Call, Recorder, User};

const WITH_AND_WITHOUT_HEALING: [&[&str]; 2] = [&[], &["--heal"]];
const TOO_LARGE: &str = "the decoded body is over the limit of 64 MiB";
const FIVE_GIGABYTES: &str = "Content-Length: 5000000000\r\n\r\n";
const RULE_THAT_DENIES: &str =
    "[heal.approve]\ntimeout = '10ms'\n[[heal.approve.rules]]\nname = 'deleting'\ncommand = '^rm '";

/// An upstream that reads and writes the bytes itself.
struct Wire {
    listener: TcpListener,
    url: String,
}

impl Wire {
    fn listen() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        Self { url: format!("http://{}", listener.local_addr().unwrap()), listener }
    }

    /// The next connection, after its request's head.
    fn accept(&self) -> BufReader<TcpStream> {
        let mut connection = BufReader::new(self.listener.accept().unwrap().0);
        connection.by_ref().lines().map(Result::unwrap).find(String::is_empty).unwrap();
        connection
    }

    /// Makes a call, and checks that the client gets exactly this reply.
    fn reply(&self, via: &Recorder<'_>, session: &str, encoding: &str, body: &[u8]) {
        let (url, asked) = (format!("{}{PATH}", via.url), hello().0.body);
        let reply = thread::scope(|scope| {
            scope.spawn(|| {
                let mut connection = self.accept();
                connection.read_exact(&mut vec![0; asked.len()]).unwrap();
                let head = format!(
                    "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Encoding: {encoding}\r\n\
                     Content-Length: {}\r\n\r\n",
                    body.len()
                );
                connection.get_mut().write_all(&[head.as_bytes(), body].concat()).unwrap();
            });
            request(Method::POST, &url, &[("x-wakeline-session", session)], asked.to_vec())
        });
        assert!(reply.status == 200 && reply.body == body, "{session}: {}", reply.status);
    }
}

fn call_of(session: &str, body: Vec<u8>) -> Call {
    let mut call = hello().0.in_session(session);
    call.body = body.into();
    call
}

/// A client that has sent a call's head, which `framing` ends.
fn begin_upload(via: &Recorder<'_>, framing: &str) -> TcpStream {
    let address = via.url.trim_start_matches("http://");
    let mut client = TcpStream::connect(address).unwrap();
    let head = format!("POST {PATH} HTTP/1.1\r\nHost: {address}\r\nx-wakeline-session: s\r\n");
    client.write_all((head + framing).as_bytes()).unwrap();
    client
}

fn first_step(me: &User, session: &str) -> Value {
    me.json(&["show", session])["steps"][0].take()
}

#[track_caller]
fn assert_problem(me: &User, session: &str, cause: &str) {
    let step = first_step(me, session);
    assert!(step["problem"].as_str().is_some_and(|it| it.contains(cause)), "{step}");
}

#[test]
fn a_request_past_any_limit_is_forwarded_unchanged() {
    for flags in WITH_AND_WITHOUT_HEALING {
        let me = User::new();
        let proxy = capped_proxy(&me, &me.upstream.url, flags);
        let deep =
            format!(r#"{{"messages": [{{"role": "user", "content": {}}}]}}"#, nested(100_000));
        for call in [
            call_of("bomb", bombs::zstd(b"")).header("content-encoding", "zstd"),
            call_of("deep", deep.into_bytes()),
            call_of("large", vec![b' '; 65 * MIB]),
            hello().0.in_session("good"),
        ] {
            proxy.exchange(call, hello().1);
        }
        assert!(proxy.stop().contains("dropped 1 of 4 calls"));
        assert_problem(&me, "bomb", TOO_LARGE);
        for session in ["bomb", "deep", "good"] {
            assert!(me.text(&["show", session, "--step", "1"]).contains("Hello!"), "{session}");
        }
    }
}

#[test]
fn a_reply_past_any_limit_is_forwarded_unchanged() {
    let good = hello().1.body;
    for flags in WITH_AND_WITHOUT_HEALING {
        let (me, upstream) = (User::new(), Wire::listen());
        let proxy = capped_proxy(&me, &upstream.url, flags);
        upstream.reply(&proxy, "bomb", "zstd", &bombs::zstd(&good));
        upstream.reply(&proxy, "deep", "identity", nested(100_000).as_bytes());
        upstream.reply(
            &proxy,
            "large",
            "identity",
            &[good.to_vec(), vec![b' '; 33 * MIB]].concat(),
        );
        upstream.reply(&proxy, "good", "identity", &good);
        assert!(proxy.stop().contains("dropped 1 of 4 calls"));
        assert_problem(&me, "bomb", TOO_LARGE);
        assert_problem(&me, "deep", TOO_DEEP);
        for session in ["bomb", "good"] {
            assert_eq!(first_step(&me, session)["usage"]["output_tokens"], 100, "{session}");
        }
    }
}

#[test]
fn a_request_of_too_many_values_is_forwarded_unchanged() {
    let wide = format!(r#"{{"messages": {}}}"#, zeros(30));
    let wide = zstd::encode_all(wide.as_bytes(), 1).unwrap();
    for flags in WITH_AND_WITHOUT_HEALING {
        let me = User::new();
        let proxy = capped_proxy(&me, &me.upstream.url, flags);
        proxy.exchange(call_of("wide", wide.clone()).header("content-encoding", "zstd"), hello().1);
        proxy.stop();
        assert_problem(&me, "wide", TOO_MANY);
    }
}

#[test]
fn a_reply_of_too_many_values_is_forwarded_unchanged() {
    let (me, upstream) = (User::new(), Wire::listen());
    let proxy = capped_proxy(&me, &upstream.url, &[]);
    upstream.reply(&proxy, "wide", "identity", zeros(8).as_bytes());
    proxy.stop();
    assert_problem(&me, "wide", TOO_MANY);
}

#[test]
fn an_endless_request_streams_past_healing() {
    for framing in [FIVE_GIGABYTES, "Transfer-Encoding: chunked\r\n\r\nFFFFFFFFFF\r\n"] {
        let (me, upstream) = (User::new(), Wire::listen());
        let proxy = capped_proxy(&me, &upstream.url, &["--heal"]);
        let client = begin_upload(&proxy, framing);
        thread::scope(|scope| {
            scope.spawn(|| io::copy(&mut io::repeat(b' '), &mut &client).unwrap_err());
            let wanted = 100 * MIB as u64;
            let arrived = io::copy(&mut upstream.accept().take(wanted), &mut io::sink());
            let _ = client.shutdown(Shutdown::Both);
            assert_eq!(arrived.unwrap(), wanted);
        });
    }
}

#[test]
fn size_gets_no_call_past_an_approval_or_a_stop() {
    let me = User::with_settings(RULE_THAT_DENIES);
    let proxy = capped_proxy(&me, &me.upstream.url, &["--heal"]);
    let answered = |call: Call, answer: Answer| {
        let waiting = me.upstream.begin(&proxy.url, call);
        me.upstream.answer_next(answer);
        waiting.response()
    };
    assert_eq!(answered(hello().0.in_session("s"), hello().1).0, 200);

    let large = || call_of("s", vec![b' '; 65 * MIB]);
    assert_eq!(answered(large(), hello().1).0, 200);
    let (status, refusal) = answered(large(), chat::answer(chat::tool_call("c", "rm a")));
    assert!(status == 400 && refusal.contains("not approved"), "{refusal}");

    let large_reply = Answer::json(200, " ".repeat(65 * MIB));
    let (status, refusal) = answered(hello().0.in_session("s"), large_reply);
    assert!(status == 502 && refusal.contains("over 64 MiB"), "{refusal}");

    me.text(&["steer", "s", "stop"]);
    let mut status_line = String::new();
    BufReader::new(begin_upload(&proxy, FIVE_GIGABYTES)).read_line(&mut status_line).unwrap();
    assert!(status_line.starts_with("HTTP/1.1 400"), "{status_line}");
}
