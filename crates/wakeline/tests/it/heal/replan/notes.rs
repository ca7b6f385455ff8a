use serde_json::json;

use super::*;
use crate::support::endpoint::Endpoint;
use crate::support::{Answer, column};

#[test]
fn a_note_rides_on_the_request_that_shows_the_trouble_and_stays_in_its_place() {
    for is_run in [true, false] {
        let me = User::new();
        let proxy = || me.proxy_with(&["--heal", "--upstream", &me.upstream.url]);
        let via = if is_run { me.run(&["--heal"]) } else { proxy() };
        let mut agent = Agent::new(&via);
        agent.fails(2);
        let noted = agent.runs("cat report.txt", "Sales are up");
        let note = noted[5]["content"].as_str().unwrap();
        assert!(note.starts_with("[Wakeline] shell keeps failing") && note.contains("403"));
        assert_eq!(noted[..5], agent.messages[..5]);
        assert_eq!(agent.runs("ls", "report.txt")[..6], noted);

        let own = me.steps().into_iter().filter(|it| it["kind"] != "model" && it["kind"] != "tool");
        assert_eq!(
            column(&own.collect(), "attributes"),
            json!([{"trigger": "repeated_error", "replan": 1, "note": note, "helped": true}])
        );
        assert_eq!(me.json(&["sessions"]).as_array().unwrap().len(), 1);
    }
}

#[test]
fn no_byte_changes_without_healing_in_a_dry_run_or_with_the_part_off() {
    for (settings, flags, recorded) in [
        ("", &[][..], json!([])),
        ("[heal.replan]\nenabled = false", &["--heal"], json!([])),
        ("[heal.replan]\nmax_replans = 1", &["--heal=dry-run"], json!(["replan", "stop"])),
    ] {
        let me = User::with_settings(settings);
        let run = me.run(flags);
        let mut agent = Agent::new(&run);
        agent.fails(6);
        run.exchange(agent.call(), answer(assistant("No luck")));
        assert_eq!(run.process.hang_up().0, Some(0));
        assert_eq!(column(&actions(&me).into(), "name"), recorded);
    }
}

#[test]
fn a_request_that_is_sent_again_counts_once_and_keeps_its_note() {
    let me = User::new();
    let run = me.run(&["--heal"]);
    let mut agent = Agent::new(&run);
    let refusal = || Answer::json(400, json!({"error": {"message": "no"}}));
    agent.fails(1);
    run.exchange(agent.call(), refusal());
    run.exchange(agent.call(), answer(tool_call("unused", FETCH)));
    agent.fails(1);
    assert_eq!(run.forward(agent.call(), refusal()), run.forward(agent.call(), refusal()));
    assert_eq!((agent.finishes().len(), actions(&me).len()), (1, 1));
}

#[test]
fn a_command_that_changes_files_is_no_loop() {
    let me = User::new();
    let run = me.run(&["--heal"]);
    let mut agent = Agent::new(&run);
    for number in 0..4 {
        agent.runs("./next", "ok");
        me.sh(&format!("echo {number} > state.txt"));
    }
    assert_eq!(agent.finishes(), [""; 0]);
    agent.messages.push(user("Go on"));
    (0..3).for_each(|_| drop(agent.runs("./next", "ok")));
    assert_eq!(agent.finishes().len(), 1);
}

#[test]
fn an_agent_that_ignores_every_note_is_stopped_and_a_rule_alerts() {
    for rule in ["halted = true", "severity = 'critical'"] {
        let hook = Endpoint::start();
        let me = User::with_settings(&format!(
            "[detect]\noff = ['dead_loop']\n[alerts.destinations.hook]\nwebhook = '{}'\n\
             [alerts.rules.main]\nto = 'hook'\n{rule}",
            hook.url
        ));
        let run = me.run(&["--heal"]);
        let mut agent = Agent::new(&run);
        agent.fails(11);
        assert!(agent.is_refused(&me).contains("no replan is left of 3"));
        let (code, said) = run.process.hang_up();
        assert!(code == Some(123) && said.contains("no replan is left"), "{code:?} {said}");

        let told = |it: &Value| json!([it["name"], it["attributes"]["helped"]]);
        assert_eq!(
            Value::from_iter(actions(&me).iter().map(told)),
            json!([["replan", false], ["replan", false], ["replan", false], ["stop", null]])
        );
        let [alert] = &hook.requests()[..] else { panic!("not one alert") };
        let alert: Value = serde_json::from_str(&alert.body).unwrap();
        assert_eq!(
            [&alert["type"], &alert["step_id"]],
            [&"stopped".into(), &actions(&me)[3]["id"]]
        );
        assert!(alert["summary"].as_str().unwrap().contains("no replan is left"));
    }
}

#[test]
fn a_signed_request_is_left_whole_and_said_to_be() {
    let me = User::new();
    let run = me.run(&["--heal"]);
    let mut agent = Agent { header: ("authorization", "AWS4-HMAC-SHA256 x"), ..Agent::new(&run) };
    agent.fails(2);
    assert_eq!(agent.finishes(), [""; 0]);
    assert!(run.process.hang_up().1.contains("the request is signed"));
    let action = &actions(&me)[0];
    assert!(action["status"] == "error" && action["output"].as_str().unwrap().contains("signed"));
}
