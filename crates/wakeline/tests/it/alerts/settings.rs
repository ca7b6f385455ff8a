use http::Response;
use serde_json::json;

use super::*;
use crate::import::jsonl;
use crate::support::column;

fn failing_run(me: &User, model: &str) -> String {
    let run = me.run(&[]);
    fail(&run, model, model);
    run.stop()
}

#[test]
fn a_workspace_sets_no_alerts_until_it_is_trusted() {
    let (me, hook) = (User::new(), Endpoint::start());
    fs::write(me.sandbox.workspace().join("wakeline.toml"), settings(&hook, ON_ERRORS)).unwrap();
    assert!(failing_run(&me, "o1").contains("wakeline config trust"));
    assert!(me.failure(&["alert", "test", "hook"]).1.contains("no destination is named `hook`"));
    assert!(hook.requests().is_empty() && !me.sandbox.wakeline_home().join("alerting").exists());

    me.text(&["config", "trust"]);
    failing_run(&me, "o3");
    assert_eq!(column(&received(&hook), "subject"), json!(["o3"]));
}

#[test]
fn a_workspace_neither_diverts_the_users_alerts_nor_counts_other_folders() {
    let (me, own) = watched(ON_ERRORS);
    let elsewhere = [
        json!({"type": "session_start", "folder": "/elsewhere"}),
        json!({"type": "model_call", "model": "gpt-4o", "usage": {"input_tokens": 9000}}),
    ];
    me.save("far.json", jsonl(&elsewhere));
    me.text(&["import", "far.json"]);
    assert_eq!(me.counts()[1], 9000);
    let theirs = Endpoint::start();
    let file = settings(&theirs, "tokens = 2_000\nper = 'month'").replace(".main", ".budget");
    fs::write(me.sandbox.workspace().join("wakeline.toml"), file).unwrap();
    me.text(&["config", "trust"]);

    let run = me.run(&[]);
    spend(&run, "s", "a little");
    fail(&run, "gpt-4o", "s");
    run.stop();
    assert_eq!((own.requests().len(), theirs.requests().len()), (1, 0));
}

#[test]
fn no_key_is_shown_or_stored() {
    let hook = Endpoint::start();
    hook.answer_by(|_| Response::builder().status(404).body("no /hook/sesame-in-path").unwrap());
    let me = User::with_settings(&format!(
        "[alerts.destinations]\n\
         a = {{ webhook = '{0}/hook/sesame-in-path', secret = 'sesame', headers.X-Key = 'sesame' }}\n\
         b.dingtalk = '{0}/send?access_token=sesame'\n\
         c.command = ['sh', '-c', 'curl -u ann:sesame {0} -d @-']\n\
         [alerts.rules.main]\n{ON_ERRORS}\nto = 'a'",
        hook.url
    ));
    let said = [
        failing_run(&me, "gpt-4o"),
        me.text(&["config", "show"]),
        me.text(&["config", "show", "--json"]),
        me.text(&["alert", "list"]),
        me.text(&["alert", "list", "--json"]),
    ];
    assert!(said[1].contains(r#"["sh", "(hidden)", "(hidden)"]"#), "{}", said[1]);
    assert!(said[3].contains("no /hook/(hidden)"), "{}", said[3]);
    me.sets("");
    assert!(!(said.concat() + &me.all_stored()).contains("sesame"));
}

#[test]
fn a_bad_setting_is_named_and_stops_a_run_before_it_starts() {
    let me = User::with_settings("");
    let rule = |keys: &str| format!("alerts.rules.r = {{ to = 'desktop', {keys} }}");
    let destination = |keys: &str| format!("alerts.destinations.d = {{ {keys} }}");
    for (settings, cause) in [
        (rule("agent = 'a'"), "alerts.rules.r: it needs exactly one condition"),
        (rule("severity = 'high', tokens = 1, per = 'day'"), "exactly one condition"),
        (rule("type = 'deadloop'"), "`dead_loop`"),
        (rule("cost_usd = 5"), "needs `per`"),
        (rule("cost_usd = nan, per = 'day'"), "more than 0"),
        (rule("severity = 'high', per = 'day'"), "`per` goes with"),
        (rule("silent_for = 15"), r#""15m""#),
        (rule("data_loss = true, agent = 'a'"), "takes no filter"),
        ("alerts.rules.r.severity = 'high'".into(), "needs a destination"),
        (rule("severity = 'low'").replace("desktop", "opps"), "no destination is named `opps`"),
        (destination(""), "alerts.destinations.d: it needs exactly one of"),
        (destination("slack = 'hooks.slack.test/x'"), "must be a URL"),
        (destination("slack = 'https://a.test', secret = 's'"), "takes no `secret`"),
        (destination("command = 'page me'"), "expected a sequence"),
        ("alerts.destinations.desktop.command = ['a']".into(), "built in"),
        ("alerts.dashboard = 'localhost:7396'".into(), "alerts.dashboard must be a URL"),
    ] {
        me.sets(&settings);
        let (code, message) = me.failure(&["run", "echo", "started"]);
        assert!(code == 125 && message.contains(cause), "{settings}: {message}");
        assert!(message.contains("wakeline.toml"), "{message}");
    }
}

#[test]
fn links_lead_to_the_dashboard_that_is_set() {
    let hook = Endpoint::start();
    let dashboard = "alerts.dashboard = 'https://w.test/agents/'\n".to_owned();
    let me = User::with_settings(&(dashboard + &settings(&hook, ON_ERRORS)));
    failing_run(&me, "o3");
    let url = received(&hook)[0]["url"].take();
    assert!(url.as_str().unwrap().starts_with("https://w.test/agents/sessions/o3?step="), "{url}");
}
