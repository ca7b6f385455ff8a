//! `sessions`, `show` and `token`.

use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use crate::support::chat::{answer_from, assistant, call, user};
use crate::support::{User, column};

/// Sessions `job-a` and `job-b`, of which the second has a model with no price.
fn two_sessions() -> User {
    let me = User::new();
    let proxy = me.proxy();
    let first_turn = [user("修复登录页面\x1b[2J"), assistant("好"), user("and test it")];
    let calls = [
        ("job-a", "coder", "team=x,ci", &first_turn[..1], "gpt-4o"),
        ("job-a", "coder", "", &first_turn[..], "gpt-4o"),
        ("job-b", "writer", "team=y", &[user("a poem")][..], "home-made"),
    ];
    for (session, agent, tags, messages, model) in calls {
        let call = call(messages).in_session(session).header("x-wakeline-agent", agent);
        let call = call.header("x-wakeline-tags", tags).header("x-wakeline-user", &session[4..]);
        proxy.exchange(call, answer_from(model, assistant("好"), "stop"));
    }
    proxy.stop();
    me
}

fn groups(me: &User, by: &str, field: &str) -> Value {
    column(&me.json(&["token", "--hours", "1", "--by", by])["groups"], field)
}

#[test]
fn tokens_are_grouped_in_every_way() {
    let me = two_sessions();
    assert_eq!(groups(&me, "agent", "key"), json!(["coder", "writer"]));
    assert_eq!(groups(&me, "model", "cost_usd"), json!([0.007, null]));
    assert_eq!(groups(&me, "session", "model_calls"), json!([2, 1]));
    assert_eq!(groups(&me, "task", "model_calls"), json!([1, 1, 1]));
    assert_eq!(groups(&me, "tag", "key"), json!(["ci", "team=x", "team=y"]));
    assert_eq!(groups(&me, "user", "key"), json!(["a", "b"]));
    assert_eq!(groups(&me, "folder", "key"), json!([null]));
}

#[test]
fn a_limit_keeps_the_costliest_groups_and_the_whole_total() {
    let spent = two_sessions().json(&["token", "--hours", "1", "--by", "agent", "--limit", "1"]);
    assert_eq!(column(&spent["groups"], "key"), json!(["coder"]));
    assert_eq!(spent["total"]["model_calls"], 3);
}

#[test]
fn days_are_those_of_the_local_time_zone() {
    let me = two_sessions();
    let last_day = |zone| {
        let output = me
            .command(&["token", "--hours", "1", "--by", "day", "--json"])
            .env("TZ", zone)
            .output();
        let report: Value = serde_json::from_slice(&output.unwrap().stdout).unwrap();
        report["groups"].as_array().unwrap().last().unwrap()["key"].as_str().unwrap().to_owned()
    };
    assert!(last_day("WEST12") < last_day("EAST-14"));
}

#[test]
fn a_total_says_what_it_could_not_price_and_a_new_price_applies_to_old_calls() {
    let me = two_sessions();
    let total = || {
        let total = me.json(&["token", "--period", "all"])["total"].take();
        json!([total["usage"]["input_tokens"], total["cost_usd"], total["unpriced_calls"]])
    };
    assert_eq!(total(), json!([3000, 0.007, 1]));
    me.sets("prices.models.home-made = { input = 1000, output = 0 }");
    assert_eq!(total(), json!([3000, 1.007, 0]));
}

#[test]
fn a_period_is_compared_with_the_one_before() {
    let me = two_sessions();
    let report = me.json(&["token", "--hours", "2", "--compare"]);
    assert_eq!([&report, &report["previous"]].map(|it| &it["total"]["model_calls"]), [3, 0]);
    assert_eq!(report["previous"]["period"]["until"], report["period"]["since"]);
    assert!(me.failure(&["token", "--period", "all", "--compare"]).1.contains("none before it"));
}

#[test]
fn sessions_are_filtered_and_limited() {
    let me = two_sessions();
    let cases: [(&[&str], &[&str]); 9] = [
        (&["--limit", "0"], &["job-b", "job-a"]),
        (&["--limit", "1"], &["job-b"]),
        (&["--agent", "coder"], &["job-a"]),
        (&["--tag", "team=y"], &["job-b"]),
        (&["--model", "gpt-4o"], &["job-a"]),
        (&["--user", "b"], &["job-b"]),
        (&["--status", "failed,crashed"], &[]),
        (&["--folder", "."], &[]),
        (&["--until", "1h"], &[]),
    ];
    for (flags, expected) in cases {
        assert_eq!(
            column(&me.json(&[&["sessions"], flags].concat()), "id"),
            json!(expected),
            "{flags:?}"
        );
    }
}

#[test]
fn tables_line_up_with_chinese_and_carry_no_escape_codes_but_their_own() {
    let me = two_sessions();
    let tree = me.text(&["show", "job-a"]);
    let rows: Vec<_> = tree.lines().skip_while(|line| !line.contains("STEP")).collect();
    assert!(rows.len() == 5 && rows.iter().all(|row| row.width() == rows[0].width()), "{tree}");
    assert!(tree.contains("Task 1: 修复登录页面\\u{1b}[2J") && !tree.contains('\x1b'), "{tree}");

    let has_colour = |variables: &[(&str, &str)]| {
        let printed = me.command(&["sessions"]).envs(variables.to_vec()).output().unwrap().stdout;
        assert!(!String::from_utf8_lossy(&printed).contains("\x1b[2J"));
        printed.contains(&0x1b)
    };
    assert!(has_colour(&[("CLICOLOR_FORCE", "1")]));
    assert!(!has_colour(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn a_session_or_step_that_cannot_be_found_says_what_can() {
    assert!(User::new().failure(&["show", "last"]).1.contains("wakeline demo"));
    let me = two_sessions();
    assert!(me.failure(&["show", "job"]).1.contains("job-b, job-a"));
    assert!(me.failure(&["show", "nope"]).1.contains("wakeline sessions"));
    assert!(me.failure(&["show", "job-a", "--step", "9"]).1.contains("1 to 2"));
    let id = me.json(&["show", "job-a"])["steps"][1]["id"].take();
    assert!(me.text(&["show", "job-a", "--step", id.as_str().unwrap()]).starts_with("Step 2"));
}

#[test]
fn last_prefers_the_current_folder() {
    let me = User::new();
    me.text(&["run", "--agent", "here", "true"]);
    let mut elsewhere = me.command(&["run", "--agent", "elsewhere", "true"]);
    elsewhere.current_dir(me.sandbox.scratch()).output().unwrap();
    assert_eq!(me.json(&["show", "last"])["session"]["agent"], "here");
}
