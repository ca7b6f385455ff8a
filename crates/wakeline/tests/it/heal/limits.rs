//! Limits on a session, and daily caps.

use serde_json::{Value, json};

use super::raw::{Script, actions, post, reply};
use crate::support::chat::{self, PATH};
use crate::support::{User, wait_until};

const ASKED: &str = r#"{"model": "gpt-4o", "messages": [{"role": "user", "content": "hi"}]}"#;
const SESSION: &str = "x-wakeline-session: s\r\n";

/// For 1,100 tokens, and from `gpt-4o` for $0.0035.
fn answer_from(model: &str) -> String {
    let answer = chat::answer_from(model, chat::assistant("Hello!"), "stop");
    reply(200, "", String::from_utf8_lossy(&answer.body))
}

/// Whose runs reach the script.
fn user_of(script: &Script, settings: &str) -> User {
    let mut me = User::with_settings(settings);
    me.upstream.url.clone_from(&script.url);
    me
}

fn statuses<const N: usize>(url: &str, headers: &str) -> [u16; N] {
    [(); N].map(|()| post(url, PATH, headers, ASKED).0)
}

#[test]
fn each_limit_refuses_the_call_after_the_one_that_reached_it() {
    for (flag, why) in [
        ("--max-steps=2", "step limit: 2 of 2 model calls"),
        ("--max-tokens=2k", "token limit: 2200 of 2000 tokens"),
        ("--max-cost=$0.007", "cost limit: $0.0070 of $0.0070"),
    ] {
        let script = Script::start(&[&reply(500, "", "{}"), &answer_from("gpt-4o")]);
        let me = user_of(&script, "heal.limits.max_time = '1h'");
        let run = me.run(&[flag]);

        assert_eq!(statuses(&run.url, ""), [500, 200, 200]);
        let (status, body) = post(&run.url, PATH, "", ASKED);
        let error = serde_json::from_str::<Value>(&body).unwrap()["error"].take();
        assert!(status == 400 && error["message"].as_str().unwrap().contains(why), "{body}");
        let (code, said) = run.process.hang_up();
        assert!(code == Some(123) && said.contains(why), "{said}");
        assert_eq!((script.heard().len(), &actions(&me)[0]["name"]), (3, &json!("stop")));
    }
}

#[test]
fn a_run_that_ends_with_its_last_reply_is_not_stopped_and_nor_is_a_dry_run() {
    let script = Script::start(&[&answer_from("gpt-4o")]);
    let me = user_of(&script, "heal.limits.max_steps = 1");
    let run = me.run(&[]);
    assert_eq!((statuses(&run.url, ""), run.process.hang_up().0), ([200], Some(0)));

    let run = me.run(&["--heal=dry-run"]);
    assert_eq!((statuses(&run.url, ""), run.process.hang_up().0), ([200; 3], Some(0)));
    assert_eq!(actions(&me).iter().filter(|it| it["name"] == "stop").count(), 1);
}

#[test]
fn time_runs_out_while_no_call_comes() {
    let me = User::new();
    let output = me.output(&["run", "--max-time", "0.1", "--", "sleep", "600"]);
    assert_eq!(output.status.code(), Some(123));
    assert_eq!(actions(&me)[0]["input"], "The session has reached its time limit: 100ms");
}

#[test]
fn a_proxy_limits_each_session_by_itself_and_estimates_missing_usage() {
    let silent = json!({"choices": [{"message": chat::assistant(&"word ".repeat(80))}]});
    let (me, script) = (User::new(), Script::start(&[&reply(200, "", silent)]));
    let proxy = me.proxy_with(&["--upstream", &script.url, "--max-tokens", "150"]);
    assert_eq!(statuses(&proxy.url, SESSION), [200, 200, 400]);
    assert_eq!(statuses(&proxy.url, "x-wakeline-session: other\r\n"), [200]);
}

#[test]
fn an_unpriced_model_gets_one_warning_and_no_stop() {
    let (me, script) = (User::new(), Script::start(&[&answer_from("home-made")]));
    let proxy = me.proxy_with(&["--upstream", &script.url, "--max-cost", "0.000001"]);
    assert_eq!(statuses(&proxy.url, SESSION), [200; 3]);
    assert_eq!(proxy.stop().matches("leaves out calls to home-made").count(), 1);
}

#[test]
fn a_daily_cap_counts_every_process_and_each_user_apart() {
    let script = Script::start(&[&answer_from("gpt-4o")]);
    let me = user_of(&script, "heal.limits.daily = [{ per = 'user', max_cost = 0.007 }]");
    let (ann, bob) = ("x-wakeline-user: ann\r\n", "x-wakeline-user: bob\r\n");
    let proxy = me.proxy_with(&["--upstream", &script.url]);
    assert_eq!(statuses(&proxy.url, ann), [200, 200, 400]);
    assert_eq!(statuses(&proxy.url, bob), [200]);
    proxy.stop();

    let run = me.run(&[]);
    assert_eq!(statuses(&run.url, ""), [400]);
    let (code, said) = run.process.hang_up();
    assert!(
        code == Some(123) && said.contains("The user ann has reached its daily cost"),
        "{said}"
    );
}

#[test]
fn a_daily_cap_charges_whoever_makes_the_call() {
    let script = Script::start(&[&answer_from("gpt-4o")]);
    let me = user_of(&script, "heal.limits.daily = [{ per = 'user', max_steps = 1 }]");
    let proxy = me.proxy_with(&["--upstream", &script.url]);
    for user in ["ann", "bob"] {
        let headers = format!("{SESSION}x-wakeline-user: {user}\r\n");
        assert_eq!(statuses(&proxy.url, &headers), [200, 400]);
    }
}

#[test]
fn a_live_proxy_learns_what_another_has_spent() {
    let me = User::with_settings("heal.limits.daily = [{ per = 'agent', max_steps = 1 }]");
    let scripts = [reply(500, "", "{}"), answer_from("gpt-4o")].map(|it| Script::start(&[&it]));
    let [idle, busy] =
        scripts.each_ref().map(|it| me.proxy_with(&["--upstream", &it.url, "--agent", "a"]));
    assert_eq!((statuses(&idle.url, ""), statuses(&busy.url, "")), ([500], [200]));
    wait_until(|| statuses(&idle.url, "") == [400]);
}

#[test]
fn a_bad_limit_is_refused_before_anything_runs() {
    for flag in ["--max-cost", "--max-tokens", "--max-steps", "--max-time"] {
        for value in ["0", "-1", "lots", ""] {
            let (_, said) = User::new().failure(&["run", flag, value, "--", "echo", "ran"]);
            assert!(said.contains(flag) && said.contains("above zero"), "{said}");
        }
    }
    let me = User::with_settings("heal.limits.daily = [{ per = 'agent' }]");
    assert!(me.failure(&["run", "--", "true"]).1.contains("a daily cap needs max_cost"));
}
