//! `store copy`.

use std::fs;

use serde_json::{Value, json};

use crate::support::chat::{PICTURE, answer, assistant, call, tool_call, tool_result, user};
use crate::support::events::{model_call, pick};
use crate::support::{User, column};

const ALERTS: &str = "alerts.destinations.log.command = ['true']\nalerts.rules.all = { to = 'log', severity = 'low' }\n";

/// One with a resolved loop, an alert, a token, an erasure and a second project.
fn veteran() -> User {
    let me = User::with_settings(ALERTS);
    let proxy = me.proxy();
    let mut history = vec![user("find the file")];
    for id in ["c1", "c2", "c3", "c4", "c5", "c6", "c7", "c8", "c9"] {
        let reply = tool_call(id, "cat lost");
        proxy.exchange(call(&history).in_session("loop"), answer(reply.clone()));
        history.extend([reply, tool_result(id, "Error: lost: No such file or directory")]);
    }
    proxy.exchange(call(&history).in_session("loop"), answer(assistant("I give up.")));
    proxy.stop();
    let interruption = me.json(&["interruption", "list"])[0]["id"].take();
    me.text(&["interruption", "resolve", interruption.as_str().unwrap()]);
    report_the_erased(&me);
    me.text(&["prune", "--session", "erased", "--yes"]);
    me.text(&["event", "thought", "--session", "idea", "--text", "apart", "--project", "red"]);
    me.text(&["access", "create", "ci", "--role", "ingest"]);
    me
}

fn report_the_erased(to: &User) {
    to.report("erased", "bot", &[model_call((0, 1), json!({"id": "only"}))]);
}

fn everything(of: &User) -> Vec<Value> {
    let commands: [&[&str]; 7] = [
        &["show", "loop"],
        &["show", "loop", "--step", "19"],
        &["show", "idea", "--step", "1", "--project", "red"],
        &["interruption", "list"],
        &["search", "give up"],
        &["alert", "list"],
        &["access", "list"],
    ];
    commands.iter().map(|command| of.json(command)).collect()
}

fn home(of: &User) -> String {
    of.sandbox.wakeline_home().display().to_string()
}

/// `target` is where `heir` has its store.
pub(crate) fn moves_whole_and_goes_on(heir: &User, target: &str) {
    let me = veteran();
    let copy = || me.json(&["store", "copy", target]);
    assert_eq!(
        pick(&copy(), "sessions model_calls tokens incomplete_sessions"),
        json!([2, 10, 11_000, []])
    );
    assert_ne!(me.json(&["alert", "list"]), json!([]));
    assert_eq!(everything(heir), everything(&me));
    report_the_erased(heir);
    assert_eq!(column(&heir.json(&["sessions"]), "id"), json!(["loop"]));

    assert_eq!(copy()["observations"], 0);
    assert_eq!(everything(heir), everything(&me));
    heir.text(&["access", "revoke", "ci"]);
    me.report("later", "bot", &[model_call((0, 1), json!({}))]);
    assert_eq!(pick(&copy(), "observations model_calls"), json!([1, 11]));
    assert_ne!(heir.json(&["access", "list"]), me.json(&["access", "list"]));
}

#[test]
fn a_new_home_gets_all_of_it_and_the_secret_and_a_second_copy_only_the_rest() {
    let heir = User::with_settings(ALERTS);
    moves_whole_and_goes_on(&heir, &home(&heir));
}

#[test]
fn a_token_that_is_revoked_between_two_copies_is_revoked_by_the_second() {
    let (me, heir) = (User::new(), User::new());
    me.text(&["access", "create", "leaked", "--role", "admin"]);
    me.text(&["store", "copy", &home(&heir)]);
    me.text(&["access", "revoke", "leaked"]);
    assert_ne!(heir.json(&["access", "list"]), me.json(&["access", "list"]));
    me.text(&["store", "copy", &home(&heir)]);
    assert_eq!(heir.json(&["access", "list"]), me.json(&["access", "list"]));
}

#[test]
fn a_store_in_use_keeps_its_own_and_shows_the_copy_with_its_pictures() {
    let (me, heir) = (User::new(), User::new());
    heir.report("own", "bot", &[model_call((0, 1), json!({}))]);
    let picture =
        json!({"role": "user", "content": [{"type": "image_url", "image_url": {"url": PICTURE}}]});
    let proxy = me.proxy();
    proxy.exchange(call(&[picture]).in_session("seen"), answer(assistant("A dot.")));
    proxy.stop();
    me.text(&["store", "copy", &home(&heir)]);

    assert_eq!(column(&heir.json(&["sessions"]), "id"), json!(["seen", "own"]));
    let shown = heir.json(&["show", "seen", "--step", "1"]).to_string();
    assert!(shown.contains(PICTURE), "{shown}");
    let digest = &shown.split_once("wakeline-media:").unwrap().1[..32];
    let server = heir.serve(&[]);
    assert_eq!(
        server.get(&format!("/api/v1/media/{digest}?token={}", server.token), &[]).status,
        200
    );
}

#[test]
fn a_replaced_source_is_copied_from_its_start_and_what_does_not_arrive_is_named() {
    let (me, heir) = (User::new(), User::new());
    let target = home(&heir);
    assert!(me.failure(&["store", "copy", &target]).1.contains("there is no store"));
    report_the_erased(&me);
    assert!(me.failure(&["store", "copy", &home(&me)]).1.contains("into itself"));
    me.text(&["store", "copy", &target]);
    heir.text(&["prune", "--session", "erased", "--yes"]);
    assert!(me.failure(&["store", "copy", &target]).1.contains("erased"));

    fs::remove_dir_all(me.sandbox.wakeline_home()).unwrap();
    me.report("second life", "bot", &[model_call((0, 1), json!({}))]);
    me.text(&["store", "copy", &target]);
    assert_eq!(column(&heir.json(&["sessions"]), "id"), json!(["second life"]));
}

#[test]
fn a_copy_brings_neither_erased_content_back_nor_the_sources_pruning_along() {
    let (me, heir) = (User::new(), User::new());
    for user in [&me, &heir] {
        user.has_session("erased", 9, 500);
    }
    heir.text(&["prune", "--session", "erased", "--yes"]);
    me.has_session("old", 9, 500);
    me.failure(&["store", "copy", &home(&heir)]);
    assert!(!heir.still_has("erased"));

    me.text(&["prune", "--content-days", "1"]);
    me.failure(&["store", "copy", &home(&heir)]);
    heir.text(&["prune"]);
    assert!(heir.still_has("old"));
}
