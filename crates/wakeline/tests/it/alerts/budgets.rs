use jiff::Timestamp;
use serde_json::json;

use super::*;
use crate::support::chat::{answer_from, delta, last_events};
use crate::support::column;

/// For a test during which no period may end.
fn watched_within_an_hour(rule: &str) -> (User, Endpoint) {
    while Timestamp::now().as_second() % 1_800 > 1_770 {
        std::thread::sleep(std::time::Duration::from_secs(1));
    }
    watched(rule)
}

#[test]
fn each_session_that_reaches_its_limit_alerts_once_at_the_call_that_did() {
    let (me, hook) = watched("tokens = 2_200\nper = 'session'");
    let proxy = me.proxy();
    spend(&proxy, "small", "a");
    ["b", "c"].iter().for_each(|words| spend(&proxy, "large", words));
    let alert = wait_for(&hook, 1)[0].take();
    assert_eq!(alert["summary"], "2,200 tokens used this session, and the limit is 2,200 tokens");
    assert_eq!(alert["step_id"], me.json(&["show", "large"])["steps"][1]["id"]);
    proxy.stop();

    let proxy = me.proxy();
    spend(&proxy, "large", "d");
    spend(&proxy, "small", "e");
    proxy.stop();
    assert_eq!(column(&received(&hook), "session_id"), json!(["large", "small"]));
}

#[test]
fn a_period_adds_up_every_process_and_alerts_once() {
    for per in ["hour", "day", "month"] {
        let (me, hook) = watched_within_an_hour(&format!("cost_usd = 0.01\nper = '{per}'"));
        let [first, second] = [me.proxy(), me.proxy()];
        spend(&first, "a", "1");
        spend(&second, "b", "2");
        second.stop();
        assert!(hook.requests().is_empty());

        spend(&first, "c", "3");
        let alert = wait_for(&hook, 1)[0].take();
        assert_eq!(alert["type"], "cost_budget");
        assert_eq!(alert["spending"], json!({"used": 0.0105, "limit": 0.01, "per": per}));
        first.stop();

        let later = me.proxy();
        spend(&later, "d", "4");
        later.stop();
        assert_eq!(hook.requests().len(), 1);
    }
}

#[test]
fn a_limit_counts_only_its_agent_and_model_and_a_new_limit_is_a_new_cause() {
    let rule = |tokens| format!("tokens = {tokens}\nper = 'day'\nagent = 'coder'\nmodel = 'o3'");
    let (me, hook) = watched_within_an_hour(&rule(2_000));
    let work = |calls: &[(&str, &str)]| {
        let proxy = me.proxy();
        for (agent, model) in calls {
            let call = call_to(model, agent).header("x-wakeline-agent", agent);
            proxy.exchange(call, answer_from(model, assistant("Yes."), "stop"));
        }
        proxy.stop();
        column(&column(&received(&hook), "spending"), "used")
    };
    assert_eq!(work(&[("coder", "gpt-4o"), ("writer", "o3"), ("coder", "o3")]), json!([]));
    assert_eq!(work(&[("coder", "o3")]), json!([2_200.0]));
    me.sets(&settings(&hook, &rule(3_000)));
    assert_eq!(work(&[("coder", "o3")]), json!([2_200.0, 3_300.0]));
}

#[test]
fn a_limit_says_once_for_each_model_that_it_is_blind() {
    let (me, hook) = watched_within_an_hour("cost_usd = 5\nper = 'month'");
    for session in ["a", "b"] {
        let proxy = me.proxy();
        let unpriced = answer_from("home-grown", assistant("Yes."), "stop");
        proxy.exchange(call_to("home-grown", session), unpriced);
        wait_for(&hook, 1);
        let without_usage = [&[delta("Hi")][..], &last_events()].concat();
        proxy.exchange(call_to("gpt-4o", session), Answer::events(&without_usage));
        fail(&proxy, "o3", session);
        proxy.stop();
    }
    let alerts = received(&hook);
    assert_eq!(column(&alerts, "type"), json!(["blind", "blind"]));
    assert_eq!(column(&alerts, "subject"), json!(["home-grown", "gpt-4o"]));
    assert!(alerts[0]["summary"].as_str().unwrap().contains("no price is known"));
    assert!(alerts[1]["summary"].as_str().unwrap().contains("no usage was reported"));
}

#[test]
fn a_limit_on_tokens_needs_no_price() {
    let (me, hook) = watched("tokens = 1_000\nper = 'session'");
    let proxy = me.proxy();
    proxy
        .exchange(call_to("home-grown", "s"), answer_from("home-grown", assistant("Yes."), "stop"));
    proxy.stop();
    assert_eq!(column(&received(&hook), "type"), json!(["token_budget"]));
}

#[test]
fn a_tag_that_comes_after_the_calls_brings_them_under_the_limit() {
    for per in ["session", "day"] {
        let (me, hook) = watched_within_an_hour(&format!(
            "tokens = 10\nper = '{per}'\ntag = 'env=prod'\n\
             [alerts.rules.any]\ntokens = 1\nper = 'session'\nto = 'hook'"
        ));
        let server = me.serve(&[]);
        let usage = json!({"input_tokens": 10, "output_tokens": 1});
        tell(&server, &[json!({"type": "model_call", "session_id": "s", "usage": usage})]);
        wait_for(&hook, 1);
        tell(&server, &[json!({"type": "tags", "session_id": "s", "tags": {"env": "prod"}})]);
        let alerts = wait_for(&hook, 2);
        assert_eq!(column(&alerts, "rule"), json!(["any", "main"]));
        assert_eq!(alerts[1]["step_id"], me.steps()[0]["id"]);
    }
}

#[test]
fn a_refused_call_leaves_the_sum_whole() {
    let (me, hook) = watched_within_an_hour("tokens = 1_000\nper = 'day'");
    let proxy = me.proxy();
    fail(&proxy, "gpt-4o", "s");
    spend(&proxy, "s", "a");
    proxy.stop();
    let summary = &received(&hook)[0]["summary"];
    assert_eq!(summary, "1,100 tokens used today, and the limit is 1,000 tokens");
    let total = &me.json(&["stats"])["total"];
    assert_eq!([&total["calls_without_usage"], &total["failed_calls_without_usage"]], [1, 1]);
    assert!(!me.text(&["stats"]).contains("No usage"));
}
