use http::Method;

use super::thought;
use crate::support::User;
use crate::support::chat::{self, hello};
use crate::support::server::{GRPC, JSON, Reply, TRACE_SERVICE, request};

fn wait_asked_by(reply: &Reply) -> u64 {
    assert_eq!(reply.status, 429, "{reply:?}");
    reply.headers["retry-after"].to_str().unwrap().parse().unwrap()
}

#[test]
fn a_token_that_sends_too_often_is_told_to_wait_and_holds_up_no_other() {
    let me = User::new();
    let ([hasty, calm], server) =
        (me.keys(["ingest", "admin"], "shop"), me.serve(&["--rate-limit", "1"]));
    let event = thought("s", "hm");
    assert_eq!(hasty.post(&server, "events", &event).status, 200);
    assert!((1..=60).contains(&wait_asked_by(&hasty.post(&server, "events", &event))));
    let over_grpc = server.post(TRACE_SERVICE, &[GRPC, ("authorization", &hasty.bearer())], [0; 5]);
    assert_eq!(over_grpc.headers["grpc-status"], "14", "UNAVAILABLE, which exporters retry");
    assert_eq!(calm.post(&server, "events", &event).status, 200);
    assert_eq!([(); 2].map(|()| server.get("/healthz", &[]).status), [200; 2]);
}

#[test]
fn a_proxy_has_a_rate_limit_too() {
    let me = User::new();
    let proxy = me.proxy_with(&["--rate-limit", "1", "--upstream", &me.upstream.url]);
    let (call, answer) = hello();
    proxy.exchange(call, answer);
    let again = request(Method::POST, &format!("{}{}", proxy.url, chat::PATH), &[], Vec::new());
    assert!((1..=60).contains(&wait_asked_by(&again)));
}

#[test]
fn a_request_over_the_size_limit_is_refused_whole() {
    let me = User::new();
    let server = me.serve(&["--max-request-mb", "1"]);
    let send = |session, length| {
        let event = thought(session, "hm").to_string();
        server.post("/api/v1/events", &[JSON], event.clone() + &" ".repeat(length - event.len()))
    };
    assert_eq!(send("fits", 1 << 20).status, 200);
    let refused = send("over", (1 << 20) + 1);
    assert!(refused.status == 413 && refused.says("over 1 MiB"), "{refused:?}");
    assert_eq!(me.json(&["sessions"]).as_array().unwrap().len(), 1);
    assert!(me.failure(&["serve", "--max-request-mb", "65"]).1.contains("1..=64"));
}
