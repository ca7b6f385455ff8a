use rustix::process::Signal;
use serde_json::{Value, json};

use super::{Key, thought};
use crate::support::chat::{self, hello};
use crate::support::endpoint::Endpoint;
use crate::support::events::pick;
use crate::support::{User, column};

fn in_shop(me: &User, words: &[&str]) -> Value {
    me.json(&[words, &["--project", "shop"]].concat())
}

#[test]
fn a_run_and_what_it_starts_are_recorded_and_read_only_in_its_project() {
    let me = User::new();
    let mut run = me.run(&["--project", "shop"]);
    let (call, answer) = hello();
    run.exchange(call.in_session("checkout"), answer);
    let wakeline = env!("CARGO_BIN_EXE_wakeline");
    run.process
        .send(&format!(r#"echo '{{"type":"thought","text":"hm"}}' | {wakeline} event; echo"#));
    run.process.read_line();
    run.process.hang_up();

    assert_eq!(
        column(&in_shop(&me, &["show", "last"])["steps"], "kind"),
        json!(["model", "thought"])
    );
    let counts = |flags: &[&str]| {
        let read = |words: &[&str]| me.json(&[words, flags].concat());
        let length = |words: &[&str]| read(words).as_array().unwrap().len();
        let calls = read(&["token", "--period", "all"])["total"]["model_calls"].take();
        json!([length(&["sessions"]), length(&["search", "Hello"]), length(&["audit"]), calls])
    };
    assert_eq!(counts(&["--project", "shop"]), json!([1, 1, 1, 1]));
    assert_eq!(counts(&[]), json!([0, 0, 0, 0]));
    assert!(me.failure(&["show", "checkout"]).1.contains("add `--project shop`"));
    let by_variable = me.command(&["show", "checkout"]).env("WAKELINE_PROJECT", "shop").output();
    assert!(by_variable.unwrap().status.success());
}

#[test]
fn a_run_that_was_killed_is_ended_in_its_own_project() {
    let me = User::new();
    let run = me.run(&["--project", "shop"]);
    let (call, answer) = hello();
    run.exchange(call, answer);
    assert_eq!(in_shop(&me, &["sessions"])[0]["status"], "running");
    run.process.signal(Signal::KILL);
    run.process.hang_up();
    assert_eq!(me.json(&["sessions"]), json!([]));
    assert_ne!(in_shop(&me, &["sessions"])[0]["status"], "running");
}

#[test]
fn one_name_is_two_sessions_in_two_projects_and_the_owner_chooses_between_them() {
    let me = User::new();
    let server = me.serve(&[]);
    for project in ["shop", "lab"] {
        let mut event = thought("same", project);
        event["id"] = "same".into();
        assert_eq!(me.key(project, "ingest", project).post(&server, "events", &event).status, 200);
    }
    let owner = Key::of_owner(&server);
    let standing = owner.read(&server, "access?project=lab");
    assert_eq!(pick(&standing, "project projects"), json!(["lab", ["default", "lab", "shop"]]));
    for project in ["shop", "lab"] {
        let step = owner.read(&server, &format!("sessions/same/steps/1?project={project}"));
        assert!(step.to_string().contains(project), "{step}");
    }
    assert_eq!(owner.get(&server, "sessions/same").status, 404);
    assert_eq!(owner.get(&server, "sessions?project=a%20b").status, 400);
}

#[test]
fn the_same_trouble_in_two_projects_is_two_alerts() {
    let hook = Endpoint::start();
    let rule = "[alerts.rules.main]\nto = 'hook'\ntype = 'llm_error'";
    let me =
        User::with_settings(&format!("alerts.destinations.hook.webhook = '{}'\n{rule}", hook.url));
    let server = me.serve(&[]);
    let failure = json!({"type": "model_call", "session_id": "s", "model": "m", "status": "error", "error": "no"});
    for (count, project) in [(1, "shop"), (2, "lab")] {
        me.key(project, "ingest", project).post(&server, "events", &failure);
        hook.wait_until(|hook| hook.requests().len() == count);
        let alert: Value = serde_json::from_str(&hook.requests()[count - 1].body).unwrap();
        assert_eq!(alert["project"], project);
        assert!(alert["url"].as_str().unwrap().ends_with(&format!("project={project}")));
        let command = Vec::from_iter(alert["command"].as_str().unwrap().split(' ').skip(1));
        assert_eq!(me.json(&command)["session"]["id"], "s");
    }
}

#[test]
fn spans_are_forwarded_from_the_recorders_project() {
    let endpoint = Endpoint::start();
    let me = User::with_settings(&endpoint.settings());
    let run = me.run(&["--project", "shop"]);
    run.exchange(chat::call(&[chat::user("hi")]), chat::answer(chat::assistant("Hello!")));
    run.process.hang_up();
    assert!(endpoint.taken().iter().any(|span| span["name"] == "chat gpt-4o"));
}
