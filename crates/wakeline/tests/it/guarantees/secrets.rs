//! Secrets planted in headers, URLs, arguments, the environment and content (also split across
//! stream chunks) appear nowhere in the ledger, logs, alerts or exports.

mod planting;

use std::fs;
use std::path::Path;

use http::Response;
use serde_json::{Value, json};

use self::planting::{Gardener, PLANTED, key};
use crate::alerts;
use crate::support::chat::{answer, assistant, call, tool_call, tool_result, user};
use crate::support::endpoint::Endpoint;
use crate::support::events::{event, model_call};
use crate::support::{Answer, Process, User, column};

/// Each leaves the harmless word `seen-SOURCE` beside its secrets.
const SOURCES: &[&str] = &["proxy", "run", "check", "exec", "mcp", "event", "import", "otlp"];
/// Those that a data set takes.
const CONVERSATIONS: &[&str] = &["proxy", "run", "import", "otlp"];

/// `sources` must show in it, so that an empty or packed text does not pass.
#[track_caller]
fn assert_clean(place: &str, text: &str, sources: &[&str]) {
    for source in sources {
        assert!(text.contains(&format!("seen-{source}")), "{place}: nothing of {source}");
    }
    if let Some(at) = text.find(PLANTED) {
        let start = text.floor_char_boundary(at.saturating_sub(200));
        panic!("{place}: {}", &text[start..text.floor_char_boundary(at + 50)]);
    }
}

/// Every byte of every file below it.
fn files(folder: &Path) -> String {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let read =
        |path: &Path| String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned();
    paths.map(|path| if path.is_dir() { files(&path) } else { read(&path) }).collect()
}

fn bodies(endpoint: &Endpoint) -> String {
    endpoint.requests().into_iter().map(|request| request.body).collect()
}

#[test]
fn no_planted_secret_is_stored_logged_sent_or_exported() {
    let (hook, collector) = (Endpoint::start(), Endpoint::start());
    let settings = alerts::settings(&hook, "type = 'auth_error'") + &collector.settings();
    let me = User::with_settings(&(settings + "content = 'full'"));
    let gardener = Gardener::new(&me);
    gardener.plant_everywhere();
    let ids = column(&me.json(&["sessions"]), "id");
    let ids = Vec::from_iter(ids.as_array().unwrap().iter().filter_map(Value::as_str));
    let is_the_run = |id: &&str| me.text(&["show", id]).contains("seen-run");
    let run = ids.iter().copied().find(is_the_run).unwrap();

    assert_clean("the records", &me.records(), SOURCES);
    assert_clean("the files", &files(&me.sandbox.wakeline_home()), &["run"]);
    let checkpoints = me.json(&["checkpoint", "list"]);
    assert_clean("the checkpoints", &checkpoints.to_string(), &["checkpoint"]);
    let of_run = me.json(&["checkpoint", "list", run]);
    let held = me.json(&["checkpoint", "show", of_run[0]["id"].as_str().unwrap()]);
    assert_clean("the environment", &held.to_string(), &["environment"]);

    let logs = files(&gardener.logs);
    assert!(logs.contains("TRACE") && logs.contains("nothing is served"));
    assert_clean("the logs", &logs, &["run", "check"]);
    hook.wait_until(|it| !it.requests().is_empty());
    assert_clean("the alerts", &bodies(&hook), &["proxy"]);
    assert_clean("what was forwarded", &bodies(&collector), SOURCES);

    let export = |more: &[&str]| me.text(&[&["export", "--format"], more].concat());
    assert_clean("jsonl", &export(&["jsonl"]), SOURCES);
    assert_clean("otlp", &export(&["otlp", "--content", "full"]), SOURCES);
    assert_clean("openai", &export(&["openai"]), CONVERSATIONS);
    assert_clean("atif", &export(&["atif"]), CONVERSATIONS);
    let suite = me.sandbox.scratch().join("suite");
    let listing = export(&["suite", run, "--output", suite.to_str().unwrap()]);
    assert_clean("suite", &(listing + &files(&suite)), &["run"]);
    if cfg!(feature = "dashboard") {
        // A page holds its session as JSON in which every text stands whole.
        let pages = String::from_iter(ids.iter().map(|id| export(&["html", id])));
        assert_clean("html", &pages, SOURCES);
    }
}

#[test]
fn a_users_own_rules_apply_to_content_and_to_names() {
    let me = User::with_settings("redact = { presets = ['email'], patterns = ['P[A-Z]+-[0-9]+'] }");
    let proxy = me.proxy();
    let call = call(&[user("seen-proxy PLANTED-1")]).in_session("PLANTED-2");
    let call = call.header("x-wakeline-user", "PLANTED@example.com");
    proxy.exchange(call, answer(assistant("PLANTED@example.com")));
    assert_clean("the store", &(proxy.stop() + &me.all_stored()), &["proxy"]);
}

#[test]
fn a_pattern_in_a_folders_path_does_not_lift_its_terms_of_pushing() {
    let (me, other) = (User::with_settings("redact.patterns = ['acme']"), Endpoint::start());
    let folder = me.sandbox.workspace().join("acme");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("wakeline.toml"), "team.server = 'http://127.0.0.1:1'").unwrap();
    assert!(me.command(&["config", "trust"]).current_dir(&folder).status().unwrap().success());
    let start = json!({"type": "session_start", "folder": folder});
    me.report("s", "coder", &[start, model_call((0, 1), json!({}))]);

    let mut push = me.command(&["push", "--all", "--team", &other.url]);
    let output = push.env("WAKELINE_TEAM_TOKEN", "some-token").output().unwrap();
    assert!(output.status.success() && other.requests().is_empty(), "{output:?}");
}

#[test]
fn steps_still_join_by_an_id_that_is_redacted_or_cut() {
    for id in [key("call"), "x".repeat(5_000)] {
        let me = User::new();
        let proxy = me.proxy();
        let history = [user("go"), tool_call(&id, "ls"), tool_result(&id, "a.txt")];
        proxy.exchange(call(&history[..1]).in_session("s"), answer(history[1].clone()));
        proxy.exchange(call(&history).in_session("s"), answer(assistant("Done.")));
        proxy.stop();
        // Under another name and at another time, so that only the id can join it.
        let told = json!({"name": "bash", "call_id": id, "status": "ok"});
        me.report("s", "coder", &[event("tool_call", (0, 1), told)]);

        let steps = me.steps();
        let tools = Vec::from_iter(steps.iter().filter(|step| step["kind"] == "tool"));
        assert_eq!(tools.len(), 1, "{tools:?}");
        assert_eq!(tools[0]["sources"], json!(["proxy", "event"]));
        assert!(tools[0]["call_id"].as_str().is_some_and(|it| it != id && it.len() <= 1024));
    }
}

#[test]
fn names_of_any_length_are_stored_short_and_stay_apart() {
    let (me, long) = (User::new(), "x".repeat(100_000));
    for end in ["a", "b"] {
        let fields = json!({"model": long, "tags": {"ticket": long}, "response_id": end});
        me.report(&format!("{long}{end}"), &long, &[model_call((0, 1), fields)]);
    }
    assert_eq!(me.json(&["sessions"]).as_array().unwrap().len(), 2);
    assert!(!me.records().contains(&long[..1025]));
}

#[test]
fn a_receiver_that_repeats_our_key_does_not_get_it_shown_or_stored() {
    const REFUSAL: &str = r#"{"message": "seen-receiver refuses PLANTED-token"}"#;
    let (me, collector) = (User::new(), Endpoint::start());
    me.report("s", "coder", &[model_call((0, 1), json!({}))]);

    collector.answer_by(|_| Response::builder().status(403).body(REFUSAL).unwrap());
    let to = ["--endpoint", &collector.url, "--protocol", "http/json"];
    let export = ["export", "--format", "otlp", "--header", "Authorization=Bearer PLANTED-token"];
    assert_clean("export", &me.failure(&[&export[..], &to[..]].concat()).1, &["receiver"]);

    let mut push = me.command(&["push", "--all", "--team", &me.upstream.url]);
    push.env("WAKELINE_TEAM_TOKEN", "PLANTED-token");
    let push = Process::start(push);
    me.upstream.answer_next(Answer::json(403, REFUSAL));
    assert_clean("push", &push.finish().1, &["receiver"]);
    assert_clean("the queue", &me.all_stored(), &["receiver"]);
}
