use rustix::process::Signal;
use serde_json::json;

use super::*;
use crate::support::chat::{answer, answer_from, tool_call, tool_result};
use crate::support::column;

#[test]
fn it_fires_while_the_run_is_live_and_leads_to_the_step() {
    let (me, hook) = watched(ON_ERRORS);
    let run = me.run(&["--agent", "coder", "--tag", "team=search"]);
    spend(&run, "fix 42/a", "first");
    fail(&run, "gpt-4o", "fix 42/a");

    let alert = wait_for(&hook, 1)[0].take();
    let step = me.steps().pop().unwrap();
    let id = step["id"].as_str().unwrap();
    assert_eq!(step["status"], "error");
    assert_eq!(alert["url"], format!("http://127.0.0.1:7396/sessions/fix%2042%2Fa?step={id}"));
    assert_eq!(alert["command"], format!("wakeline show 'fix 42/a' --step {id}"));
    assert_eq!(alert["interruption_id"], me.json(&["interruption", "list"])[0]["id"]);
    assert_eq!(
        json!([alert["rule"], alert["type"], alert["severity"], alert["agent"], alert["tags"]]),
        json!(["main", "llm_error", "high", "coder", {"team": "search"}])
    );
    assert!(alert["summary"].as_str().unwrap().contains("no such luck"));
    run.stop();
}

#[test]
fn a_loop_alerts_once_however_long_it_goes_on() {
    let (me, hook) = watched("type = 'dead_loop'\nmodel = 'gpt-4o'");
    let (run, mut history) = (me.run(&[]), vec![user("Find the file")]);
    for round in 1..=12 {
        let id = format!("c{round}");
        run.exchange(call(&history), answer(tool_call(&id, "ls")));
        history.extend([tool_call(&id, "ls"), tool_result(&id, "a.txt")]);
        if round == 8 {
            wait_for(&hook, 1);
        }
    }
    run.stop();
    let loops = me.json(&["interruption", "list", "--type", "dead_loop"]);
    assert_eq!(column(&received(&hook), "step_id"), json!([loops[0]["step_id"]]));
}

#[test]
fn a_spike_of_cost_is_found_with_nobody_reading() {
    let (me, hook) = watched("type = 'cost_spike'");
    let proxy = me.proxy();
    (0..12).for_each(|n| spend(&proxy, &format!("usual-{n}"), &n.to_string()));
    let usage = json!({"prompt_tokens": 100_000, "completion_tokens": 100});
    let choice = json!({"message": assistant("Phew."), "finish_reason": "stop"});
    let costly = json!({"model": "gpt-4o", "choices": [choice], "usage": usage});
    proxy.exchange(call_to("gpt-4o", "costly"), Answer::json(200, costly));
    assert_eq!(column(&wait_for(&hook, 1), "session_id"), json!(["costly"]));
}

#[test]
fn a_false_alarm_pages_nobody_when_it_repeats() {
    let me = User::with_settings("");
    let fail_once = || {
        let proxy = me.proxy();
        fail(&proxy, "gpt-4o", "s");
        proxy.stop();
    };
    fail_once();
    me.text(&["interruption", "resolve", "--all", "--false-alarm"]);
    let hook = Endpoint::start();
    me.sets(&settings(&hook, ON_ERRORS));
    fail_once();
    assert_eq!(column(&me.json(&["interruption", "list"]), "count"), json!([2]));
    assert!(hook.requests().is_empty());
}

#[test]
fn a_crash_is_sent_before_the_run_exits() {
    let (me, hook) = watched("severity = 'critical'");
    let mut run = me.run(&[]);
    fail(&run, "gpt-4o", "s");
    run.process.send("kill -KILL $$");
    assert_eq!(run.process.finish().0, Some(137));
    assert_eq!(column(&received(&hook), "type"), json!(["agent_crash"]));
}

#[test]
fn one_outage_across_500_sessions_and_two_processes_is_one_alert() {
    let (me, hook) = watched("severity = 'high'");
    let proxies = [me.proxy(), me.proxy()];
    for session in 0..500 {
        let down = Answer::json(503, json!({"error": {"message": format!("busy {session}")}}));
        proxies[session % 2].exchange(call_to("gpt-4o", &format!("s{session}")), down);
    }
    fail(&proxies[0], "o3", "another cause");
    drop(proxies.map(Recorder::stop));

    assert_eq!(column(&received(&hook), "subject"), json!(["gpt-4o", "o3"]));
    assert_eq!(column(&me.json(&["alert", "list"]), "sessions"), json!([1, 500]));
    assert!(me.text(&["alert", "list"]).contains(" +499 "));
}

#[test]
fn neither_a_restart_nor_a_rebuild_nor_a_second_rule_repeats_it() {
    let (me, hook) =
        watched("type = 'llm_error'\n[alerts.rules.too]\nseverity = 'high'\nto = 'hook'");
    for words in ["before", "after"] {
        let proxy = me.proxy();
        fail(&proxy, "gpt-4o", "s");
        spend(&proxy, "s", words);
        proxy.stop();
        me.lock_store().execute_batch("UPDATE fold SET version = 0; COMMIT").unwrap();
    }
    assert_eq!(hook.requests().len(), 1);
}

#[test]
fn a_cause_that_stayed_away_is_news_again_but_an_old_sighting_is_not() {
    let hook = Endpoint::start();
    let me = User::with_settings(
        &("alerts.quiet_for = '1ms'\n".to_owned() + &settings(&hook, ON_ERRORS)),
    );
    for session in ["monday", "friday"] {
        let proxy = me.proxy();
        fail(&proxy, "gpt-4o", session);
        proxy.stop();
    }
    let proxy = me.proxy();
    spend(&proxy, "friday", "it works again");
    proxy.stop();
    assert_eq!(column(&received(&hook), "session_id"), json!(["monday", "friday"]));
}

#[test]
fn a_rule_covers_only_what_passes_all_of_its_filters() {
    let (me, hook) = watched(
        "type = ['llm_error', 'agent_crash']\nagent = 'coder'\nuser = 'bo'\n\
         tag = ['env=prod', 'paid']\nmodel = 'claude-*'",
    );
    let proxy = me.proxy();
    let of = |session, model, agent, user, tags| {
        let call = call_to(model, session).header("x-wakeline-agent", agent);
        call.header("x-wakeline-user", user).header("x-wakeline-tags", tags)
    };
    let cut_off = answer_from("claude-1", assistant("So"), "length");
    proxy.exchange(of("type", "claude-1", "coder", "bo", "env=prod,paid"), cut_off);
    for call in [
        of("agent", "claude-2", "writer", "bo", "env=prod,paid"),
        of("user", "claude-3", "coder", "al", "env=prod,paid"),
        of("tag", "claude-4", "coder", "bo", "env=dev,paid"),
        of("both", "claude-5", "coder", "bo", "env=prod,paid=yes"),
        of("both", "gpt-4o", "coder", "bo", "env=prod,paid=yes"),
    ] {
        proxy.exchange(call, refusal("no"));
    }
    proxy.stop();
    assert_eq!(column(&received(&hook), "subject"), json!(["claude-5"]));
}

#[test]
fn only_the_process_that_records_a_session_alerts_on_it() {
    let me = User::with_settings("");
    let without_rules = me.proxy();
    let hook = Endpoint::start();
    me.sets(&settings(&hook, ON_ERRORS));
    let with_rules = me.proxy();

    fail(&without_rules, "o3", "theirs");
    without_rules.process.signal(Signal::TERM);
    without_rules.process.finish();
    fail(&with_rules, "gpt-4o", "ours");
    with_rules.stop();
    assert_eq!(column(&received(&hook), "session_id"), json!(["ours"]));
}

#[test]
fn a_replay_does_not_alert_again() {
    let (me, hook) = watched(ON_ERRORS);
    let server = me.serve(&[]);
    let failure = |session| json!({"type": "model_call", "session_id": session, "error": "no"});
    let start = json!({"type": "session_start", "session_id": "again", "replay_of": "origin"});
    server.post("/api/v1/events", &[JSON], json!([start, failure("again")]).to_string());
    server.post("/api/v1/events", &[JSON], failure("live").to_string());
    wait_for(&hook, 1);
    server.stop();
    assert_eq!(column(&received(&hook), "session_id"), json!(["live"]));
}
