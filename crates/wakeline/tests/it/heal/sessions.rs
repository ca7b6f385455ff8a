//! Sessions that nobody names come out of a proxy that heals as they do of one that only watches.

use serde_json::{Value, json};

use crate::support::chat::{answer, assistant, call, tool_call, tool_result, user};
use crate::support::{Answer, Call, Recorder, User, column, wait_until};

const CLIENTS: usize = 3;
const TURNS: usize = 3;

fn healing(me: &User) -> Recorder<'_> {
    me.proxy_with(&["--upstream", &me.upstream.url, "--heal"])
}

fn limited(me: &User) -> Recorder<'_> {
    me.proxy_with(&["--upstream", &me.upstream.url, "--max-steps", &TURNS.to_string()])
}

/// `turn` gets the client's number and its history, and the clients take turns.
fn assert_apart(turn: impl Fn(usize, &mut Vec<Value>) -> (Call, Answer)) {
    for start in [User::proxy, healing, limited] {
        let me = User::new();
        let (proxy, mut histories) = (start(&me), vec![Vec::new(); CLIENTS]);
        for client in (0..CLIENTS).cycle().take(CLIENTS * TURNS) {
            let (call, answer) = turn(client, &mut histories[client]);
            proxy.exchange(call, answer);
        }
        proxy.stop();
        let sessions = me.json(&["sessions"]);
        assert_eq!(column(&sessions, "model_calls"), json!(vec![TURNS; CLIENTS]));
        assert_eq!(column(&sessions, "status"), json!(vec!["running"; CLIENTS]));
    }
}

fn exchange(history: &mut Vec<Value>, said: Value, reply: Value) -> (Call, Answer) {
    history.push(said);
    let call = call(history);
    history.push(reply.clone());
    (call, answer(reply))
}

fn greeted_alike(client: usize, history: &mut Vec<Value>) -> (Call, Answer) {
    let (said, reply) = match history.len() {
        0 => ("hi".to_owned(), "Hello! How can I help you today?".to_owned()),
        turn => (format!("Question {turn} of {client}"), format!("Answer {turn} to {client}")),
    };
    exchange(history, user(&said), assistant(&reply))
}

#[test]
fn clients_who_are_greeted_alike_stay_apart_by_their_user_their_trace_or_nothing() {
    assert_apart(greeted_alike);
    assert_apart(|client, history| {
        let (call, answer) = greeted_alike(client, history);
        (call.header("x-wakeline-user", &format!("user-{client}")), answer)
    });
    assert_apart(|client, history| {
        let (call, answer) = greeted_alike(client, history);
        (call.header("traceparent", &format!("00-{:032x}-{:016x}-01", client + 1, 1)), answer)
    });
}

#[test]
fn agents_whose_calls_have_the_same_ids_or_none_stay_apart() {
    assert_apart(|client, history| {
        let said = match history.len() {
            0 => user(&format!("Task {client}")),
            turn => tool_result("call_0", &format!("saved {turn}")),
        };
        exchange(history, said, tool_call("call_0", &format!("save {}", history.len())))
    });
    assert_apart(|client, history| {
        let said = match history.len() {
            0 => json!({"text": format!("Task {client}")}),
            _ => json!({"functionResponse": {"name": "save", "response": {"ok": true}}}),
        };
        history.push(json!({"role": "user", "parts": [said]}));
        let call = Call::new(
            "/v1beta/models/gemini-2.5-flash:generateContent",
            json!({"contents": history}),
        );
        let save = json!({"name": "save", "args": {"what": format!("{client} {}", history.len())}});
        history.push(json!({"role": "model", "parts": [{"functionCall": save}]}));
        let candidate = json!({"content": history.last(), "finishReason": "STOP"});
        (call, Answer::json(200, json!({"candidates": [candidate]})))
    });
}

#[test]
fn a_call_that_fails_leaves_the_greeting_to_its_retry() {
    let me = User::new();
    let (proxy, mut histories) = (limited(&me), [Vec::new(), Vec::new()]);
    for (client, fails) in [(0, false), (1, false), (0, false), (1, true), (1, false)] {
        let mut history = histories[client].clone();
        let (call, answer) = greeted_alike(client, &mut history);
        if fails {
            proxy.exchange(call, Answer::json(400, "{}"));
        } else {
            proxy.exchange(call, answer);
            histories[client] = history;
        }
    }
    proxy.stop();
    assert_eq!(column(&me.json(&["sessions"]), "model_calls"), json!([2, 3]));
}

#[test]
fn a_stopped_session_shows_so_until_another_proxy_lets_it_go_on() {
    let me = User::new();
    let (proxy, mut history) = (limited(&me), Vec::new());
    for _ in 0..TURNS {
        let (call, answer) = greeted_alike(0, &mut history);
        proxy.exchange(call, answer);
    }
    let next = || greeted_alike(0, &mut history.clone());
    assert_eq!(me.upstream.begin(&proxy.url, next().0).response().0, 400);
    proxy.stop();
    let statuses = || column(&me.json(&["sessions"]), "status");
    assert_eq!(statuses(), json!(["stopped"]));

    let proxy = limited(&me);
    proxy.exchange(next().0, next().1);
    wait_until(|| statuses() == json!(["running"]));
}
