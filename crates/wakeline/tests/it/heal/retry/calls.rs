use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};

use serde_json::json;

use super::impatient;
use crate::heal::raw::{Script, actions, helped, post, read_body, reply, send};
use crate::support::chat::{self, PATH};
use crate::support::{Recorder, User, wait_until};

const ASKED: &str = r#"{"model": "gpt-4o", "messages": [{"role": "user", "content": "hi"}]}"#;
const OVERLOADED: &str = r#"{"error":{"type":"overloaded_error","message":"Overloaded"}}"#;
const SESSION: &str = "x-wakeline-session: s\r\n";
const OPENING: &str = r#"{"choices":[{"index":0,"delta":{"role":"assistant"}}]}"#;

fn proxy<'a>(me: &'a User, script: &Script, flag: &str) -> Recorder<'a> {
    me.proxy_with(&["--upstream", &script.url, flag])
}

/// The test itself accepts each try.
fn proxy_by_hand(me: &User) -> (Recorder<'_>, TcpListener) {
    let upstream = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", upstream.local_addr().unwrap());
    (me.proxy_with(&["--upstream", &url, "--heal"]), upstream)
}

fn answer(mut model: TcpStream, reply: String) {
    read_body(&model);
    model.write_all(reply.as_bytes()).unwrap();
}

fn events(events: &[&str]) -> String {
    events.iter().map(|event| format!("data: {event}\n\n")).collect()
}

fn stream(body: &str) -> String {
    reply(200, "content-type: text/event-stream\r\n", body)
}

fn answer_from(model: &str) -> String {
    let answer = chat::answer_from(model, chat::assistant("Hello!"), "stop");
    String::from_utf8(answer.body.into()).unwrap()
}

#[test]
fn a_call_that_needs_four_tries_is_one_step_and_the_agent_sees_only_the_last() {
    let me = impatient("");
    let [finish, done] = chat::last_events();
    let whole = events(&[OPENING, &chat::delta("Hello!"), &finish, &done]);
    let (failing, cut) = (stream(&events(&[OPENING, OVERLOADED])), stream(&events(&[OPENING])));
    let script = Script::start(&["", &failing, &cut, &stream(&whole)]);
    let proxy = proxy(&me, &script, "--heal");

    assert_eq!(post(&proxy.url, PATH, "", ASKED), (200, whole));
    assert_eq!(script.heard(), [ASKED; 4]);
    assert_eq!(helped(&me), json!([false, false, true]));
    assert_eq!(actions(&me)[1]["input"], "gpt-4o failed: Overloaded (HTTP 200)");
    assert_eq!(me.json(&["sessions"])[0]["model_calls"], 1);
}

#[test]
fn a_reasoning_block_that_has_only_opened_is_no_content() {
    let anthropic = [
        r#"{"type":"message_start","message":{"role":"assistant","content":[]}}"#,
        r#"{"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":""}}"#,
        r#"{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}"#,
    ];
    let responses = [
        r#"{"type":"response.created","response":{"status":"in_progress","output":[]}}"#,
        r#"{"type":"response.output_item.added","output_index":0,"item":{"type":"reasoning","summary":[]}}"#,
        r#"{"type":"error","code":"server_error","message":"Oops"}"#,
    ];
    for (path, failing) in [("/v1/messages", anthropic), ("/v1/responses", responses)] {
        let script = Script::start(&[&stream(&events(&failing)), &reply(400, "", "the second")]);
        let me = impatient("");
        let proxy = proxy(&me, &script, "--heal");
        assert_eq!(post(&proxy.url, path, "", ASKED), (400, "the second".to_owned()), "{path}");
    }
}

#[test]
fn calls_side_by_side_do_not_use_up_each_others_retries() {
    const CALLS: usize = 6;
    let me = impatient("");
    let (proxy, upstream) = proxy_by_hand(&me);
    let agents = [(); CALLS].map(|()| send(&proxy.url, PATH, SESSION, ASKED));
    let first_tries = [(); CALLS].map(|()| upstream.accept().unwrap().0);
    first_tries.into_iter().for_each(|model| answer(model, reply(429, "", OVERLOADED)));
    std::thread::spawn(move || {
        for model in upstream.incoming().take(CALLS) {
            answer(model.unwrap(), reply(200, "", answer_from("gpt-4o")));
        }
    });
    for agent in agents {
        let response = std::io::read_to_string(agent).unwrap();
        assert!(response.contains("Hello!"), "{response}");
    }
}

#[test]
fn a_pause_holds_a_retry() {
    let me = impatient("");
    let (proxy, upstream) = proxy_by_hand(&me);
    let _first = send(&proxy.url, PATH, SESSION, ASKED);
    answer(upstream.accept().unwrap().0, reply(400, "", "{}"));
    wait_until(|| me.json(&["sessions"]) != json!([]));

    let agent = send(&proxy.url, PATH, SESSION, ASKED);
    let model = upstream.accept().unwrap().0;
    me.text(&["steer", "s", "pause"]);
    answer(model, reply(503, "", OVERLOADED));
    wait_until(|| actions(&me).len() == 2);
    me.text(&["steer", "s", "stop"]);
    wait_until(|| actions(&me)[1]["output"] == "Called off, as the session was stopped");
    assert!(std::io::read_to_string(agent).unwrap().contains("Overloaded"));
}

#[test]
fn what_no_retry_can_mend_goes_straight_through() {
    let begun = events(&[&chat::delta("Hel"), OVERLOADED]);
    let cases = [
        (400, "", r#"{"error":{"message":"No such tool"}}"#),
        (429, "", r#"{"error":{"code":"insufficient_quota","message":"Pay up"}}"#),
        (429, "retry-after: 3600\r\n", OVERLOADED),
        (500, "x-should-retry: false\r\n", OVERLOADED),
        (500, "", r#"{"error":{"message":"the request exceeds the available context size"}}"#),
        (200, "", r#"{"error":{"code":402,"message":"Pay up"}}"#),
        (200, "content-type: text/event-stream\r\n", &begun),
    ];
    let replies = cases.map(|(status, headers, body)| reply(status, headers, body));
    let (me, script) = (impatient(""), Script::start(&replies.each_ref().map(String::as_str)));
    let proxy = proxy(&me, &script, "--heal");

    for (status, _, body) in cases {
        assert_eq!(post(&proxy.url, PATH, "", ASKED), (status, body.to_owned()));
    }
    assert_eq!(script.heard().len(), cases.len());
}

#[test]
fn the_agents_own_retries_share_one_budget_until_a_call_works() {
    for headers in ["", SESSION] {
        let (failure, success) =
            (reply(529, "", OVERLOADED), reply(200, "", answer_from("gpt-4o")));
        let replies = [vec![&*failure; 6], vec![&success, &failure, &success]].concat();
        let (me, script) = (impatient(""), Script::start(&replies));
        let proxy = proxy(&me, &script, "--heal");

        let call = || (post(&proxy.url, PATH, headers, ASKED).0, script.heard().len());
        assert_eq!([(); 5].map(|()| call()), [(529, 4), (529, 5), (529, 6), (200, 7), (200, 9)]);
    }
}

#[test]
fn a_stream_reaches_the_agent_as_soon_as_it_has_content() {
    let me = impatient("");
    let (proxy, upstream) = proxy_by_hand(&me);
    let agent = BufReader::new(send(&proxy.url, PATH, "", ASKED));
    let mut model = upstream.accept().unwrap().0;
    read_body(&model);
    model.write_all(stream(&events(&[OPENING, &chat::delta("Hel")])).as_bytes()).unwrap();

    let lines = agent.lines().map(Result::unwrap);
    let data = lines.filter_map(|line| Some(line.strip_prefix("data: ")?.to_owned()));
    assert_eq!(Vec::from_iter(data.take(2)), [OPENING, &chat::delta("Hel")]);
}

#[test]
fn the_fallback_model_answers_at_its_own_price_but_never_a_signed_request() {
    let me = impatient("fallback_model = 'gpt-4o-mini'");
    let (failure, mini) =
        (reply(429, "retry-after: 3600\r\n", OVERLOADED), answer_from("gpt-4o-mini"));
    let script = Script::start(&[&failure, &reply(200, "", &mini), &failure]);
    let proxy = proxy(&me, &script, "--heal");

    assert_eq!(post(&proxy.url, PATH, "", ASKED), (200, mini));
    assert_eq!(actions(&me)[0]["attributes"]["fallback_model"], "gpt-4o-mini");
    assert_eq!(actions(&me)[0]["output"], "Try 2, with gpt-4o-mini, worked");
    assert_eq!(me.json(&["sessions"])[0]["cost_usd"], 0.00021);
    assert_eq!(post(&proxy.url, PATH, "authorization: AWS4-HMAC-SHA256 x\r\n", ASKED).0, 429);
    assert_eq!(script.heard(), [ASKED, &ASKED.replace("gpt-4o", "gpt-4o-mini"), ASKED]);
}

#[test]
fn a_fallback_that_fails_is_hidden_and_asked_again_only_for_another_request() {
    let me = impatient("fallback_model = 'gpt-4o-mini'");
    let (failure, mini) =
        (reply(429, "retry-after: 3600\r\n", OVERLOADED), answer_from("gpt-4o-mini"));
    let too_long = reply(400, "", r#"{"error":{"code":"context_length_exceeded"}}"#);
    let script = Script::start(&[&failure, &too_long, &failure, &failure, &reply(200, "", &mini)]);
    let proxy = proxy(&me, &script, "--heal");

    for calls in [2, 3] {
        assert_eq!(post(&proxy.url, PATH, SESSION, ASKED), (429, OVERLOADED.to_owned()));
        assert_eq!(script.heard().len(), calls);
    }
    assert_eq!(post(&proxy.url, PATH, SESSION, &ASKED.replace("hi", "yo")), (200, mini));
}

#[test]
fn an_agent_that_hangs_up_calls_the_retry_off() {
    let (me, script) = (impatient(""), Script::start(&[&reply(429, "retry-after: 50\r\n", "{}")]));
    let proxy = proxy(&me, &script, "--heal");

    let agent = send(&proxy.url, PATH, "", ASKED);
    wait_until(|| me.json(&["sessions"]) != json!([]));
    assert_eq!(actions(&me)[0]["attributes"]["wait_ms"], 50_000);
    drop(agent);
    wait_until(|| actions(&me)[0]["output"] == "Called off, as the agent hung up");
    assert_eq!(script.heard().len(), 1);
}

#[test]
fn a_run_reports_its_retries_and_a_dry_run_makes_none() {
    for (flag, status, summary) in
        [("--heal", 200, "Try 2 worked"), ("--heal=dry-run", 503, "Not done, as this is a dry run")]
    {
        let mut me = impatient("");
        let script = Script::start(&[&reply(503, "", ""), &reply(200, "", answer_from("gpt-4o"))]);
        me.upstream.url.clone_from(&script.url);
        let run = me.run(&[flag]);

        assert_eq!(post(&run.url, PATH, "", ASKED).0, status);
        let (_, said) = run.process.hang_up();
        assert!(said.contains(summary), "{said}");
    }
}
