//! What is sent when, and what an outage does.

use std::fs;

use rustix::process::Signal;
use serde_json::json;

use super::wire::{State, Wire};
use super::{Team, member_of, one_call, say, sessions, total};
use crate::support::events::{model_call, pick};
use crate::support::{Answer, Process, User, wait_until};

#[test]
fn a_forwarder_that_is_cut_off_and_killed_catches_up_exactly() {
    let Team { owner, server } = Team::start();
    let wire = Wire::to(&server.url);
    let me = member_of(&wire.url, "content = 'full'");
    let backlog = || pick(&me.json(&["status"])["team"][0], "waiting_sessions error");
    let proxy = me.proxy();
    say(&proxy, "a", "while all is well");
    wait_until(|| backlog() == json!([0, null]));

    wire.set(State::LosesAnswers);
    say(&proxy, "b", "stored, and never acknowledged");
    wait_until(|| sessions(&owner) == ["a", "b"] && backlog()[1].is_string());
    wire.set(State::Cut);
    say(&proxy, "a", "in the outage");
    me.report("c", "bot", &Vec::from_iter((0..1_200).map(|n| model_call((n, 1), json!({})))));
    assert!(me.text(&["status"]).contains("3 sessions not pushed"));
    assert!(me.text(&["doctor"]).contains(&format!("wait for {}: 3", wire.url)));
    proxy.process.signal(Signal::KILL);
    proxy.process.finish();
    assert!(me.failure(&["push"]).1.contains("cannot send"));

    server.stop();
    let server = owner.serve(&[]);
    wire.lead_to(&server.url);
    wire.set(State::Whole);
    let _restarted = me.proxy();
    wait_until(|| backlog() == json!([0, null]));
    assert_eq!(total(&owner)["model_calls"], 1_203);
    assert_eq!(total(&owner), total(&me));
    for show in [&["show", "b"][..], &["show", "a", "--step", "2"]] {
        assert_eq!(owner.json(show), me.json(show));
    }
    assert!(server.stop().contains("with 1,201 model calls"));
}

#[test]
fn a_new_server_gets_the_past_only_when_asked_and_never_the_demo() {
    let (team, me) = (Team::start(), User::new());
    let push =
        |more: &[&'static str]| [&["push", "--team", team.server.url.as_str()], more].concat();
    one_call(&me, "old");
    me.text(&["demo"]);
    assert!(me.failure(&push(&[])).1.contains("`wakeline push --all`"));

    let proxy = me.proxy_with(&["--upstream", &me.upstream.url, "--team", &team.server.url]);
    say(&proxy, "new", "hi");
    assert!(proxy.stop().contains("Sent 1 record"));
    assert!(me.text(&push(&[])).contains("Nothing was waiting"));
    assert_eq!(sessions(&team.owner), ["new"]);

    for _ in 0..2 {
        me.text(&push(&["--all"]));
        assert_eq!(sessions(&team.owner), ["new", "old"]);
        assert_eq!(total(&team.owner)["model_calls"], 2);
    }
}

#[test]
fn a_server_that_a_run_names_gets_no_other_folder_and_push_sends_its_rest() {
    let (team, me) = (Team::start(), User::new());
    let wire = Wire::to(&team.server.url);
    wire.set(State::Cut);
    let run = me.run(&["--team", &wire.url]);
    say(&run, "here", "hi");
    me.report("elsewhere", "bot", &[model_call((0, 1), json!({}))]);
    assert!(run.stop().contains("The rest is kept"));

    let push = Process::start(me.command(&["push", "--team", &wire.url, "--wait", "60"]));
    wire.set(State::Whole);
    assert_eq!(push.finish().0, Some(0));
    assert_eq!(sessions(&team.owner), ["here"]);
}

#[test]
fn a_wrong_token_loses_nothing_and_no_token_is_shown_or_stored() {
    let team = Team::start();
    let token = team.token("default");
    let me = team.member("token = 'open-sesame'");
    let said = one_call(&me, "a");
    assert!(said.contains("HTTP 401"), "{said}");
    assert!(!(said + &me.text(&["config", "show"]) + &me.records()).contains("open-sesame"));

    let pushed = me.command(&["push"]).env("WAKELINE_TEAM_TOKEN", token).output().unwrap();
    assert!(pushed.status.success(), "{pushed:?}");
    assert_eq!(sessions(&team.owner), ["a"]);
}

#[test]
fn only_a_receipt_moves_the_queue_on_and_forgetting_empties_it() {
    let me = User::new();
    me.report("a", "bot", &[model_call((0, 1), json!({}))]);
    let push = Process::start(me.command(&["push", "--all", "--team", &me.upstream.url]));
    me.upstream.answer_next(Answer::json(200, "{}"));
    let (code, said) = push.finish();
    assert!(code == Some(1) && said.contains("check the URL"), "{said}");
    assert_eq!(me.json(&["status"])["team"][0]["waiting_sessions"], 1);

    me.text(&["push", "--forget", "--team", &me.upstream.url]);
    assert_eq!(me.json(&["status"])["team"], json!([]));
}

#[test]
fn what_is_too_large_is_reported_and_holds_up_nothing() {
    let team = Team::of(User::new(), &["--max-request-mb", "1"]);
    let me = team.member("content = 'full'");
    let proxy = me.proxy();
    let noise = (0..300_000_u64).map(|n| format!("{:x} ", n.wrapping_mul(0x9E37_79B9_7F4A_7C15)));
    say(&proxy, "large", &String::from_iter(noise));
    say(&proxy, "small", "a short wish");
    let said = proxy.stop();
    assert!(said.contains("rejected 1 record: HTTP 413"), "{said}");
    assert_eq!(total(&team.owner), total(&me));
    assert!(team.owner.text(&["show", "small", "--step", "1"]).contains("a short wish"));
    assert!(me.text(&["status"]).contains("1 record rejected"));
}

#[test]
fn a_folder_names_no_server_until_it_is_trusted_and_a_bad_address_is_named() {
    let (team, me) = (Team::start(), User::new());
    let settings = format!("team.server = '{}'", team.server.url);
    fs::write(me.sandbox.workspace().join("wakeline.toml"), settings).unwrap();
    assert!(me.failure(&["push", "--all"]).1.contains("no team server is named"));
    me.text(&["config", "trust"]);
    me.text(&["push", "--all"]);

    assert!(me.failure(&["push", "--team", "localhost:1"]).1.contains("must be a URL"));
    let (_, said) = me.failure(&["push", "--team", "http://127.0.0.1:1/?token=open-sesame"]);
    assert!(said.contains("not in its URL") && !said.contains("open-sesame"), "{said}");
}

#[test]
fn push_fails_while_the_queue_of_another_folder_is_stuck() {
    let (team, me) = (Team::start(), User::new());
    let wire = Wire::to(&team.server.url);
    let push_elsewhere = |more: &[&str]| {
        let mut push = me.command(&[&["push", "--team", wire.url.as_str()], more].concat());
        push.current_dir(me.sandbox.scratch()).output().unwrap()
    };
    assert!(push_elsewhere(&["--all"]).status.success());
    wire.set(State::Cut);
    me.run(&["--team", &wire.url]).stop();
    wire.set(State::Whole);
    let pushed = push_elsewhere(&[]);
    assert!(
        !pushed.status.success()
            && String::from_utf8_lossy(&pushed.stderr).contains("another queue")
    );
}
