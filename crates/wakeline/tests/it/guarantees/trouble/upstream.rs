//! An upstream that is dead, or slow.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::time::Instant;

use super::say_hello;
use crate::support::chat::{self, delta, hello, last_events};
use crate::support::{Answer, Process, SHELL_AGENT, User};

fn listen() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    (listener, address)
}

#[test]
fn a_dead_upstream_is_named_to_the_agent_and_to_the_user() {
    let (me, (listener, address)) = (User::new(), listen());
    let mut command = me.command(&["run", "--", "sh", "-c", SHELL_AGENT]);
    command.env("OPENAI_BASE_URL", format!("http://{address}"));
    let mut run = Process::start(command);
    let url = run.read_line();
    // Only now, or the run could be given its port.
    drop(listener);

    let (status, body) = me.upstream.begin(&url, hello().0).response();
    let cause = format!("no answer from {address}");
    assert!(status == 502 && body.contains(&cause), "{body}");
    run.send("exit 0");
    let (code, said) = run.finish();
    assert!(code == Some(0) && said.contains(&cause), "{said}");
}

#[test]
fn a_call_with_no_answer_yet_holds_up_no_other_and_is_not_cut_off() {
    let (me, (slow, address)) = (User::new(), listen());
    let route = format!("slow=http://{address}");
    let proxy = me.proxy_with(&["--upstream", &route, "--upstream", &me.upstream.url]);
    let (request, reply) = (hello().0, String::from_utf8(hello().1.body.into()).unwrap());
    let sent = request.body.clone();
    let waiting = me.upstream.begin(&format!("{}/slow", proxy.url), request);
    let (mut held, mut arrived) = (slow.accept().unwrap().0, Vec::new());
    while !arrived.ends_with(&sent) {
        let mut byte = [0];
        held.read_exact(&mut byte).unwrap();
        arrived.extend(byte);
    }

    (0..3).for_each(|_| say_hello(&proxy));
    assert_eq!(me.counts()[0], 3);
    let head = "HTTP/1.1 200 OK\r\ncontent-type: application/json";
    write!(held, "{head}\r\ncontent-length: {}\r\n\r\n{reply}", reply.len()).unwrap();
    assert_eq!(waiting.response(), (200, reply));
    proxy.stop();
    assert_eq!(me.counts()[0], 4);
}

#[test]
fn a_stream_that_stalls_holds_up_no_other_call_and_is_not_cut_off() {
    let me = User::new();
    let run = me.run(&[]);
    let request = chat::call(&[chat::user("Take your time")]);
    let stalled = me.upstream.open(&run.url, request, Answer::events(&[delta("Hel")]));

    let start = Instant::now();
    (0..3).for_each(|_| say_hello(&run));
    let waited_ms = start.elapsed().as_millis() as u64;
    assert!(stalled.pass(Answer::events(&last_events()).body).end());
    run.stop();
    assert_eq!(me.counts()[0], 4);
    let first = me.steps().into_iter().find(|step| step["kind"] == "model").unwrap();
    assert!(first["duration_ms"].as_u64() >= Some(waited_ms), "{first}");
}
