//! Continuous forwarding.

use std::fs;
use std::time::Duration;

use http::Response;
use rustix::process::Signal;
use serde_json::Value;

use crate::support::chat::{answer, assistant, call, hello, tool_call, tool_result, user};
use crate::support::endpoint::{Endpoint, Policy, status};
use crate::support::{Recorder, User};

const CHAT: &str = "chat gpt-4o";

fn names(spans: &[Value]) -> Vec<&str> {
    let mut names: Vec<_> = spans.iter().map(|span| span["name"].as_str().unwrap()).collect();
    names.sort();
    names
}

fn say(recorder: &Recorder<'_>, session: &str, words: &str) {
    recorder.exchange(call(&[user(words)]).in_session(session), answer(assistant("Yes.")));
}

fn one_call(me: &User, session: &str) -> String {
    let proxy = me.proxy();
    say(&proxy, session, "hi");
    proxy.stop()
}

#[test]
fn steps_go_while_the_agent_works_each_once_and_a_tool_only_with_its_result() {
    let endpoint = Endpoint::start();
    let me = User::with_settings(
        &(endpoint.settings() + "headers.Authorization = 'Bearer open-sesame'"),
    );
    let run = me.run(&["--agent", "coder"]);
    let history = [user("a private wish"), tool_call("c1", "ls"), tool_result("c1", "a.txt")];
    run.exchange(call(&history[..1]), answer(history[1].clone()));
    endpoint.wait_until(|it| !it.taken().is_empty());
    assert_eq!(names(&endpoint.taken()), [CHAT]);

    run.exchange(call(&history), answer(assistant("Done.")));
    run.stop();
    me.proxy().stop();

    let spans = endpoint.taken();
    assert_eq!(names(&spans), [CHAT, CHAT, "execute_tool shell", "invoke_agent coder"]);
    let root = spans.iter().find(|span| span["name"] == "invoke_agent coder").unwrap();
    for span in spans.iter().filter(|span| *span != root) {
        assert_eq!([&span["traceId"], &span["parentSpanId"]], [&root["traceId"], &root["spanId"]]);
    }
    for request in endpoint.requests() {
        assert_eq!(request.path, "/v1/traces");
        assert_eq!(request.headers["authorization"], "Bearer open-sesame");
        assert!(!request.body.contains("private wish") && !request.body.contains("a.txt"));
    }
    assert!(!(me.text(&["config", "show"]) + &me.records()).contains("open-sesame"));
}

#[test]
fn an_outage_loses_nothing_even_if_the_process_is_killed() {
    let outages: [Policy; 4] = [
        |_| status(500),
        |_| status(401),
        |_| status(400),
        |_| {
            Response::builder().status(202).header("content-type", "text/html").body("<p>").unwrap()
        },
    ];
    let endpoint = Endpoint::start();
    let me = User::with_settings(&endpoint.settings());
    for (number, outage) in outages.into_iter().enumerate() {
        endpoint.answer_by(outage);
        let said = one_call(&me, &number.to_string());
        assert!(said.contains("cannot send to http://127.0.0.1"), "{said}");
    }
    let proxy = me.proxy();
    say(&proxy, "killed", "hi");
    me.json(&["sessions"]);
    proxy.process.signal(Signal::KILL);
    proxy.process.finish();
    assert!(endpoint.taken().is_empty());

    endpoint.answer_by(|_| status(200));
    me.proxy().stop();

    assert_eq!(names(&endpoint.taken()), [[CHAT; 5], ["invoke_agent agent"; 5]].concat());
}

#[test]
fn retry_after_binds_the_next_process_too() {
    let endpoint = Endpoint::start();
    let me = User::with_settings(&endpoint.settings());
    endpoint.answer_by(|_| {
        Response::builder().status(502).header("retry-after", "3").body("").unwrap()
    });
    one_call(&me, "a");

    endpoint.answer_by(|_| status(200));
    me.proxy().stop();

    let [refused, taken] = &endpoint.requests()[..] else { panic!("not two requests") };
    assert!(taken.at - refused.at >= Duration::from_secs(3));
    assert_eq!(endpoint.taken().len(), 2);
}

#[test]
fn a_span_that_is_refused_holds_up_no_other() {
    let endpoint = Endpoint::start();
    endpoint.answer_by(|body| match body {
        _ if body.contains("poison") => status(400),
        _ if body.len() > 50_000 => status(413),
        _ => status(200),
    });
    let me = User::with_settings(&endpoint.settings());
    let proxy = me.proxy_with(&["--upstream", &me.upstream.url, "--forward-content", "full"]);
    say(&proxy, "poison", "hi");
    say(&proxy, "long", &"word ".repeat(20_000));
    say(&proxy, "plain", "a plain wish");

    let said = proxy.stop();

    assert!(said.contains("rejected 2 spans") && said.contains("1 span without"), "{said}");
    let spans = endpoint.taken();
    assert_eq!(names(&spans), [CHAT, CHAT, "invoke_agent agent", "invoke_agent agent"]);
    assert!(
        spans.iter().any(|span| span["name"] == CHAT && span.to_string().contains("a plain wish"))
    );
}

#[test]
fn a_folders_file_forwards_only_once_trusted_and_only_what_is_new_and_its_own() {
    let (me, endpoint) = (User::new(), Endpoint::start());
    fs::write(me.sandbox.workspace().join("wakeline.toml"), endpoint.settings()).unwrap();
    let run_as = |agent| {
        let run = me.run(&["--agent", agent]);
        let (call, answer) = hello();
        run.exchange(call, answer);
        run.stop()
    };
    assert!(run_as("untrusted").contains("config trust"));
    assert!(endpoint.requests().is_empty());

    me.text(&["config", "trust"]);
    run_as("first");
    let mut elsewhere = me.command(&["exec", "--tool", "private", "true"]);
    assert!(elsewhere.current_dir(me.sandbox.scratch()).output().unwrap().status.success());
    run_as("second");

    assert_eq!(names(&endpoint.taken()), [CHAT, CHAT, "invoke_agent first", "invoke_agent second"]);
}

#[test]
fn another_endpoint_gets_neither_the_headers_nor_the_content_of_the_configured_one() {
    let (configured, other) = (Endpoint::start(), Endpoint::start());
    let me =
        User::with_settings(&(configured.settings() + "content = 'full'\nheaders.x-key = 'k'"));
    let run = me.run(&["--forward", &other.url, "--forward-protocol", "http/json"]);
    say(&run, "s", "a private wish");
    run.stop();

    let [request] = &other.requests()[..] else { panic!("not one request") };
    assert!(!request.headers.contains_key("x-key") && !request.body.contains("private wish"));
    assert!(configured.requests().is_empty());
}

#[test]
fn a_bad_destination_is_named_without_its_secrets() {
    let cases: [(&[&str], &str); 4] = [
        (&["--forward", "localhost:4318"], "must be a URL"),
        (&["--forward", "http://ann:hunter2@localhost"], "`Authorization` header"),
        (&["--forward", "http://localhost", "--forward-header", "hunter2"], "NAME=VALUE"),
        (&["--forward", "http://localhost", "--forward-header", "a=hunter2\x01"], "the header a"),
    ];
    for (flags, cause) in cases {
        let (code, said) = User::new().failure(&[&["run"], flags, &["true"]].concat());
        assert!(code == 125 && said.contains(cause) && !said.contains("hunter2"), "{said}");
    }
}
