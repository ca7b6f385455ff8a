//! A run's flags and a folder's own file hold for its sessions, whichever process pushes them.

use std::fs;

use serde_json::{Value, json};

use super::{Team, one_call, say, sessions};
use crate::support::events::{event, model_call};
use crate::support::{User, column};

fn one_run(me: &User, flags: &[&str], session: &str) {
    let run = me.run(flags);
    say(&run, session, &format!("the wish of {session}"));
    run.stop();
}

/// One who pushes to `shop`, but for a working folder that pushes to `bank`.
fn with_two_projects(team: &Team) -> User {
    let me = team.member(&format!("token = '{}'", team.token("shop")));
    one_call(&me, "first");
    me.save("wakeline.toml", format!("team.token = '{}'", team.token("bank")));
    me.text(&["config", "trust"]);
    me
}

fn push_elsewhere(me: &User, flags: &[&str]) {
    let mut push = me.command(&[&["push"], flags].concat());
    assert!(push.current_dir(me.sandbox.scratch()).status().unwrap().success());
}

fn in_bank_and_shop(team: &Team) -> [Value; 2] {
    ["bank", "shop"].map(|it| column(&team.owner.json(&["sessions", "--project", it]), "id"))
}

#[test]
fn a_folder_with_its_own_token_goes_to_its_project_alone_and_takes_nothing_else_along() {
    let team = Team::start();
    let me = with_two_projects(&team);
    me.report("waiting", "bot", &[model_call((0, 1), json!({}))]);
    one_run(&me, &[], "secret");
    push_elsewhere(&me, &[]);
    assert_eq!(in_bank_and_shop(&team), [json!(["secret"]), json!(["first", "waiting"])]);
}

#[test]
fn its_runs_go_nowhere_else_once_its_file_is_gone() {
    let team = Team::start();
    let me = with_two_projects(&team);
    one_run(&me, &[], "secret");
    fs::remove_file(me.sandbox.workspace().join("wakeline.toml")).unwrap();
    one_run(&me, &[], "later");
    push_elsewhere(&me, &["--all"]);
    assert_eq!(in_bank_and_shop(&team), [json!(["secret"]), json!(["later", "first"])]);
}

#[test]
fn its_terms_hold_for_the_folders_below_it() {
    let team = Team::start();
    let me = with_two_projects(&team);
    let below = me.sandbox.workspace().join("src");
    let start = event("session_start", (0, 0), json!({"folder": below}));
    me.report("below", "bot", &[start, model_call((0, 1), json!({}))]);
    push_elsewhere(&me, &[]);
    me.text(&["push", "--all"]);
    let [bank, shop] = in_bank_and_shop(&team);
    assert!(bank.as_array().unwrap().contains(&json!("below")), "{bank}");
    assert_eq!(shop, json!(["first"]));
}

#[test]
fn what_the_flags_of_a_run_kept_back_is_not_sent_by_a_later_command() {
    let team = Team::start();
    let me = team.member("content = 'full'");
    one_run(&me, &[], "open");
    one_run(&me, &["--team", ""], "private");
    one_run(&me, &["--team-content", "metadata"], "discreet");
    me.text(&["push", "--all"]);

    assert_eq!(sessions(&team.owner), ["discreet", "open"]);
    let stored = team.owner.all_stored();
    assert!(stored.contains("the wish of open") && !stored.contains("the wish of discreet"));
}
