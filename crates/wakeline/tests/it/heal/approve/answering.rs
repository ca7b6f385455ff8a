use serde_json::{Value, json};

use super::{RULES, command, task};
use crate::support::endpoint::Endpoint;
use crate::support::server::{JSON, Reply, Server};
use crate::support::{User, chat, column, wait_until};

const WAKELINE: &str = env!("CARGO_BIN_EXE_wakeline");

/// A `GET` if `body` is null.
fn api(server: &Server, path: &str, body: Value) -> Reply {
    let (path, bearer) = (format!("/api/v1/{path}"), format!("Bearer {}", server.token));
    let headers = [("authorization", bearer.as_str()), JSON];
    match body {
        Value::Null => server.get(&path, &headers),
        body => server.post(&path, &headers, body.to_string()),
    }
}

#[test]
fn the_api_lists_answers_and_steers() {
    let user = User::with_settings(RULES);
    let (server, run) = (user.serve(&[]), user.run(&["--heal"]));
    let waiting = user.upstream.begin(&run.url, task().in_session("tidy"));
    user.upstream.answer_next(command("c1", "rm a"));
    let answer = format!("approvals/{}", user.approval()["id"].as_str().unwrap());
    assert_eq!(user.json(&["sessions"])[0]["id"], "tidy");

    let listed = api(&server, "approvals", Value::Null).json()["approvals"].take();
    assert_eq!((&listed[0]["session_id"], &listed[0]["command"]), (&json!("tidy"), &json!("rm a")));
    let live = json!({"can_steer": true, "state": "going", "reason": null, "approvals": listed});
    assert_eq!(api(&server, "sessions/tidy/live", Value::Null).json(), live);
    assert_eq!(
        server.post(&format!("/api/v1/{answer}"), &[JSON], r#"{"approve":true}"#).status,
        401
    );
    assert_eq!(api(&server, &answer, json!({"aprove": true})).status, 400);
    assert_eq!(api(&server, &answer, json!({"approve": true})).status, 200);
    assert_eq!(api(&server, &answer, json!({"approve": false})).status, 404);
    assert_eq!(waiting.response().0, 200);

    let steer = |action| api(&server, "sessions/tidy/steer", json!({"action": action}));
    assert_eq!([steer("continue").status, steer("note").status], [422, 422]);
    assert_eq!(steer("pause").json()["reason"], "A person paused it");
    run.process.hang_up();
    assert_eq!(api(&server, "sessions/tidy/live", Value::Null).json()["state"], Value::Null);
    assert_eq!(steer("continue").status, 422);
}

#[test]
fn the_agents_own_processes_and_ingested_events_cannot_answer() {
    let user = User::with_settings(RULES);
    let (server, mut run) = (user.serve(&[]), user.run(&["--heal"]));
    let _waiting = user.upstream.begin(&run.url, task());
    user.upstream.answer_next(command("c1", "rm a"));
    let approval = user.approval();
    let id = approval["id"].as_str().unwrap();

    for words in [format!("approve {id}"), "steer last pause".to_owned()] {
        run.process.send(&format!("env -u WAKELINE_RUN {WAKELINE} {words} 2>&1"));
        assert!(run.process.read_line().contains("own processes cannot"));
    }
    let orphan = user.command(&["approve", id]).env("WAKELINE_RUN", "/a/run").output().unwrap();
    assert!(String::from_utf8_lossy(&orphan.stderr).contains("own processes cannot"));

    let (port, token) = (server.url.rsplit(':').next().unwrap(), &server.token);
    let head = "Host: localhost\\r\\nContent-Type: application/json\\r\\nContent-Length: 16";
    let request = format!(
        r#"POST /api/v1/approvals/{id}?token={token} HTTP/1.1\r\n{head}\r\n\r\n{{\"approve\":true}}"#
    );
    run.process.send(&format!(
        r#"bash -c 'exec 3<>/dev/tcp/127.0.0.1/{port}; printf "{request}" >&3; head -1 <&3'"#
    ));
    assert!(run.process.read_line().contains("403"));

    let session = &approval["session_id"];
    let event = json!({"type": "approval", "session": session, "call_id": "c1", "approved": true});
    assert_eq!(api(&server, "events", event).status / 100, 2);
    assert_eq!(user.approval(), approval);
}

#[test]
fn an_action_shows_in_the_structure_and_its_excerpt() {
    let user = User::new();
    let server = user.serve(&[]);
    let facts = json!({"helped": false, "dry_run": true});
    let heal = json!({"type": "heal", "session": "s", "input": "A loop", "attributes": facts});
    let check = json!({"type": "check", "session": "s", "name": "tests", "output": "running 9"});
    for event in [heal, check] {
        assert_eq!(api(&server, "events", event).status / 100, 2);
    }
    let steps = &api(&server, "sessions/s", Value::Null).json()["steps"];
    assert_eq!((&steps[0]["helped"], &steps[0]["dry_run"]), (&json!(false), &json!(true)));
    let ids = [0, 1].map(|at| steps[at]["id"].as_str().unwrap()).join(",");
    let excerpts = api(&server, &format!("sessions/s/excerpts?steps={ids}"), Value::Null).json();
    assert_eq!(column(&excerpts["excerpts"], "headline"), json!(["A loop", "passes"]));
}

#[test]
fn a_rule_alerts_while_the_call_still_waits() {
    let hook = Endpoint::start();
    let alerts = "[alerts.rules.asks]\napproval = true\nto = 'hook'\n[alerts.destinations.hook]";
    let user = User::with_settings(&format!("{RULES}{alerts}\nwebhook = '{}'", hook.url));
    let run = user.run(&["--heal"]);
    let _waiting = user.upstream.begin(&run.url, task());
    user.upstream.answer_next(command("c1", "rm a"));
    wait_until(|| !hook.requests().is_empty());
    let alert: Value = serde_json::from_str(&hook.requests()[0].body).unwrap();
    assert_eq!((&alert["type"], &alert["subject"]), (&json!("approval"), &json!("shell")));
    assert_eq!(alert["step_id"], user.steps_of_kind("approval")[0]["id"]);
}

#[test]
fn a_stop_withdraws_what_waits() {
    let user = User::with_settings(RULES);
    let proxy = user.proxy_with(&["--heal", "--upstream", &user.upstream.url]);
    let waiting = user.upstream.begin(&proxy.url, task().in_session("one"));
    user.upstream.answer_next(command("c1", "rm a"));
    user.approval();
    user.text(&["steer", "one", "stop"]);
    assert_eq!(waiting.response().0, 400);
    assert_eq!(user.steps_of_kind("approval")[0]["status"], "cancelled");

    let other = user.upstream.begin(&proxy.url, task().in_session("two"));
    user.upstream.answer_next(chat::hello().1);
    assert_eq!(other.response().0, 200);
}
