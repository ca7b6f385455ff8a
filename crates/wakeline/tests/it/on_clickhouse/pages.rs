//! What the dashboard reads and writes, through a server that is not the worker.

use jiff::Timestamp;
use serde_json::{Value, json};
use wakeline_e2e::clickhouse::queries_to;

use super::Fleet;
use crate::import::jsonl;
use crate::support::events::{model_call, tool_call};
use crate::support::{User, column, wait_until};

const PAGES: [&str; 21] = [
    "overview?scripted=true",
    "sessions?scripted=true",
    "sessions?scripted=true&interruption=any&sort=cost",
    "sessions?scripted=true&text=test",
    "search?scripted=true&text=test&limit=0",
    "interruptions?scripted=true",
    "interruptions/causes?scripted=true",
    "tools?scripted=true",
    "insights?scripted=true",
    "audit?scripted=true",
    "agents?scripted=true",
    "facets?scripted=true",
    "approvals",
    "sessions/SESSION",
    "sessions/SESSION?first=3",
    "sessions/SESSION/live",
    "sessions/SESSION/excerpts?steps=STEP",
    "sessions/SESSION/steps/STEP",
    "sessions/SESSION/steps/STEP/context",
    "sessions/SESSION/steps/STEP/raw",
    "sessions/SESSION/diff/OTHER",
];

#[test]
fn every_page_shows_the_demo_as_it_does_on_sqlite() {
    let Some(fleet) = Fleet::new() else { return };
    let (author, alone, in_fleet) = (User::new(), User::new(), fleet.user());
    author.text(&["demo"]);
    // With no worker yet, the copy folds by itself.
    for target in [&fleet.0, alone.sandbox.wakeline_home().to_str().unwrap()] {
        author.text(&["store", "copy", target]);
    }
    let _worker = in_fleet.work();
    let reader = fleet.user();
    let (expected, found) = (alone.serve(&[]), reader.serve(&[]));
    for server in [&expected, &found] {
        wait_until(|| server.read("search?text=test")["unindexed"] == 0);
    }

    let ids = column(&expected.read("sessions?scripted=true")["sessions"], "id");
    let [session, other] = [0, 1].map(|at| ids[at].as_str().unwrap());
    let steps = expected.read(&format!("sessions/{session}"))["steps"].take();
    let call = steps.as_array().unwrap().iter().rfind(|step| step["kind"] == "model").unwrap();
    for page in PAGES {
        let page = page.replace("SESSION", session).replace("OTHER", other);
        let page = page.replace("STEP", call["id"].as_str().unwrap());
        assert_eq!(timeless(found.read(&page)), timeless(expected.read(&page)), "{page}");
    }
}

/// Without what differs between two stores, or two moments.
fn timeless(mut page: Value) -> Value {
    if let Some(fields) = page.as_object_mut() {
        fields.retain(|name, _| !["stamp", "now"].contains(&name.as_str()));
    }
    page
}

#[test]
fn insights_over_many_sessions_take_fewer_queries_than_there_are_sessions() {
    const SESSIONS: u64 = 150;
    let Some(fleet) = Fleet::new() else { return };
    let (author, reader) = (User::new(), fleet.user());
    let call = |number: u64| {
        let (session, turn) = (number / 4, number % 4);
        let said = json!([{"role": "user", "content": format!("Question {number}")}]);
        json!({
            "type": "model_call", "session_id": format!("s{session}"), "id": turn,
            "after": turn.checked_sub(1), "time": Timestamp::from_second(number as i64).unwrap(),
            "model": "gpt-4o", "messages": said, "output": format!("Answer {number}"),
            "usage": {"input_tokens": 1_000, "output_tokens": 100},
        })
    };
    let server = author.serve(&[]);
    let events = jsonl(&Vec::from_iter((0..4 * SESSIONS).map(call)));
    assert_eq!(server.post("/api/v1/events", &[], events).status, 200);
    author.text(&["store", "copy", &fleet.0]);

    let before = queries_to(&fleet.0).unwrap();
    let found = reader.json(&["insights"]);
    let queries = queries_to(&fleet.0).unwrap() - before;
    assert_eq!(found, author.json(&["insights"]));
    assert_eq!(found["sessions"], SESSIONS, "{found}");
    assert!((1..SESSIONS / 3).contains(&queries), "{queries} queries");
}

#[test]
fn what_a_person_changes_on_one_server_shows_on_another() {
    let Some(fleet) = Fleet::new() else { return };
    let (ann, bob) = (fleet.user(), fleet.user());
    let (worker, other) = (ann.work(), bob.serve(&[]));
    ann.report("s", "bot", &[model_call((0, 1), json!({})), tool_call((1, 1), "fetch", "error")]);
    ann.wait_for_fold();
    assert_eq!(worker.read("facets")["open_interruptions"], 1);

    let marked = other.tell("sessions/s/marks", &json!({"tags": {"team": "red"}}));
    assert_eq!(marked.json()["tags"], json!({"team": "red"}));
    assert_eq!(
        other.tell("interruptions/rulings?subject=fetch", &json!({"as": "resolved"})).status,
        200
    );

    assert_eq!(other.read("facets")["open_interruptions"], 0);
    assert_eq!(worker.read("facets")["open_interruptions"], 0);
    assert_eq!(worker.read("sessions?tag=team=red")["total"], 1);
}
