//! One session's structure, and its steps' bodies.

use serde_json::{Value, json};

use crate::support::chat::{answer, assistant, call, tool_call, tool_result, user};
use crate::support::events::{self, pick};
use crate::support::server::Server;
use crate::support::{Answer, User, column};

const PIXEL: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

/// A refused call and its retry, the same command twice, another, and an answer.
fn run() -> (User, Server) {
    let me = User::new();
    let proxy = me.proxy();
    let send = |history: &[Value], answer| proxy.exchange(call(history).in_session("a/b"), answer);
    let mut history = vec![user("Look around.\nThen report.")];
    send(&history, Answer::json(429, json!({"error": {"message": "Slow down."}})));
    for (id, command) in [("1", "ls"), ("2", "ls"), ("3", "cat  é\n| wc")] {
        send(&history, answer(tool_call(id, command)));
        history.extend([tool_call(id, command), tool_result(id, "ééé files")]);
    }
    send(&history, answer(assistant("Nothing here.")));
    proxy.stop();
    let server = me.serve(&[]);
    (me, server)
}

#[test]
fn the_structure_has_the_steps_of_show_and_no_content() {
    let (me, server) = run();
    let (structure, shown) = (server.read("sessions/a%2Fb"), me.json(&["show", "a/b"]));
    assert_eq!(structure["session"], shown["session"]);
    assert_eq!(structure["interruptions"], shown["interruptions"]);
    assert_eq!(column(&structure["steps"], "id"), column(&shown["steps"], "id"));
    assert_eq!(
        pick(&structure, "steps/0/error steps/2/parent_id steps/1/cost_usd"),
        json!(["Slow down.", shown["steps"][1]["id"], 0.0035])
    );
    assert!(!structure.to_string().contains("files"));
    assert_eq!(server.ask("sessions/unknown").json()["code"], 5, "NOT_FOUND");

    let likeness = |index: usize| structure["steps"][index]["likeness"].as_str().unwrap();
    assert!(likeness(2) == likeness(4) && likeness(4) != likeness(6));
}

#[test]
fn a_long_session_gives_its_first_steps_and_says_that_there_are_more() {
    let me = User::new();
    me.report(
        "s",
        "bot",
        &Vec::from_iter((0..30).rev().map(|at| events::tool_call((at, 1), "t", "ok"))),
    );
    let server = me.serve(&[]);
    let first = server.read("sessions/s?first=2");
    assert_eq!(pick(&first, "is_whole step_count"), json!([false, 30]));
    assert_eq!(column(&first["steps"], "start_ms"), json!([0.0, 1_000.0]));
    assert_eq!(server.read("sessions/s?first=30"), server.read("sessions/s"));
}

#[test]
fn excerpts_say_where_they_are_cut() {
    let (_me, server) = run();
    let steps = server.read("sessions/a%2Fb")["steps"].take();
    let ids = [0, 6, 7].map(|index| steps[index]["id"].as_str().unwrap()).join(",");
    let short = server.read(&format!("sessions/a%2Fb/excerpts?steps={ids},unknown&length=2"));
    assert_eq!(
        pick(&short["excerpts"], "1/headline 1/result"),
        json!(["cat é | wc", {"text": "éé", "is_cut": true}])
    );

    assert_eq!(short["excerpts"][0]["headline"], "Slow down.");

    let long = server.read(&format!("sessions/a%2Fb/excerpts?steps={ids}"));
    assert_eq!(
        pick(&long["excerpts"], "0/prompt/text 2/prompt 2/text/is_cut"),
        json!(["Look around.\nThen report.", null, false])
    );
}

#[test]
fn a_call_has_its_tries_its_context_and_its_raw_form() {
    let (me, server) = run();
    let step = |path: &str| server.read(&format!("sessions/a%2Fb/steps/{path}"));
    for number in ["1", "2"] {
        assert_eq!(column(&step(number)["attempts"], "http_status"), json!([429, 200]));
    }
    assert_eq!(
        pick(&step("4"), "attempts reply/0/name sightings/0/source"),
        json!([[], "shell", "proxy"])
    );
    assert_eq!(
        pick(&step("3"), "arguments/command result result_parts"),
        json!(["ls", "ééé files", null])
    );

    let shown = me.json(&["show", "a/b", "--step", "8"])["steps"][0].take();
    assert_eq!(step("8/context")["request"], shown["request"]);
    assert_eq!(
        column(&step("8/context")["insight"]["difference"]["changes"], "kind"),
        json!(["added", "added"])
    );
    assert_eq!(
        step("8/raw"),
        json!({"request": shown["raw_request"], "response": shown["raw_response"]})
    );
    assert_eq!(step("3/context"), json!({"request": null, "insight": null}));
}

#[test]
fn an_image_is_served_as_what_it_is_and_not_as_what_it_was_called() {
    let me = User::new();
    let proxy = me.proxy();
    let image = json!({"type": "image_url", "image_url": {"url": format!("data:text/html;base64,{PIXEL}")}});
    proxy.exchange(
        call(&[json!({"role": "user", "content": [image]})]).in_session("s"),
        answer(assistant("A dot.")),
    );
    proxy.stop();
    let server = me.serve(&[]);
    let context = server.read("sessions/s/steps/1/context");
    let source = context["request"]["messages"][0]["parts"][0]["source"].as_str().unwrap();
    let media = server.ask(&format!("media/{}", source.rsplit(':').next().unwrap()));
    assert_eq!(media.headers["content-type"], "image/png");
    assert!(media.body.starts_with(b"\x89PNG"));
}

#[test]
fn the_first_steps_come_with_their_agent_however_late_that_was_sent() {
    let me = User::new();
    let child = |at| events::with(events::tool_call((at, 1), "t", "ok"), json!({"parent_id": "a"}));
    me.report("s", "bot", &Vec::from_iter((1..30).map(child)));
    me.report(
        "s",
        "bot",
        &[events::event("agent", (0, 40), json!({"id": "a", "name": "planner"}))],
    );
    let first = me.serve(&[]).read("sessions/s?first=2");
    assert_eq!(column(&first["steps"], "name"), json!(["planner", "t", "t"]));
}
