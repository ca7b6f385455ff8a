use std::net::TcpListener;

use http::Response;
use rustix::process::Signal;
use serde_json::json;

use super::*;
use crate::support::endpoint::status;
use crate::support::{column, is_running, wait_until};

fn statuses(me: &User) -> Value {
    column(&me.json(&["alert", "list"]), "status")
}

#[test]
fn a_failed_delivery_is_tried_again_with_the_same_id() {
    let (me, hook) = watched(ON_ERRORS);
    hook.answer_by(|_| status(500));
    let mut proxy = me.proxy();
    fail(&proxy, "gpt-4o", "s");
    proxy.process.wait_for_notice("cannot alert hook, and will try again: HTTP 500");
    hook.answer_by(|_| status(200));
    proxy.process.wait_for_notice("can alert hook again");
    proxy.stop();

    let attempts = received(&hook);
    assert_eq!(attempts[0]["id"], attempts[1]["id"]);
    assert_eq!(statuses(&me), json!(["delivered"]));
}

#[test]
fn a_later_process_sends_what_a_killed_one_could_not_to_the_mended_address() {
    let (me, wrong) = watched(ON_ERRORS);
    wrong.answer_by(|_| status(404));
    let proxy = me.proxy();
    fail(&proxy, "gpt-4o", "s");
    wait_until(|| me.text(&["alert", "list", "--undelivered"]).contains("HTTP 404"));
    proxy.process.signal(Signal::KILL);
    proxy.process.finish();

    let right = Endpoint::start();
    me.sets(&settings(&right, ON_ERRORS));
    drop([me.proxy(), me.proxy()].map(Recorder::stop));
    assert_eq!(column(&received(&right), "session_id"), json!(["s"]));
    assert_eq!(me.json(&["alert", "list", "--undelivered"]), json!([]));
}

#[test]
fn an_alert_that_is_always_refused_holds_up_no_other() {
    let (me, hook) = watched(ON_ERRORS);
    hook.answer_by(|body| status(if body.contains("cursed") { 400 } else { 200 }));
    let proxy = me.proxy();
    fail(&proxy, "cursed", "a");
    wait_for(&hook, 1);
    fail(&proxy, "gpt-4o", "b");
    proxy.stop();
    assert_eq!(statuses(&me), json!(["delivered", "waiting"]));
}

#[test]
fn retry_after_binds_the_next_process_too() {
    let (me, hook) = watched(ON_ERRORS);
    hook.answer_by(|_| {
        Response::builder().status(429).header("retry-after", "900").body("").unwrap()
    });
    let proxy = me.proxy();
    fail(&proxy, "gpt-4o", "s");
    proxy.stop();
    me.proxy().stop();
    assert_eq!((hook.requests().len(), statuses(&me)), (1, json!(["waiting"])));
}

#[test]
fn an_alert_of_over_a_week_ago_is_given_up() {
    let (me, hook) = watched(ON_ERRORS);
    hook.answer_by(|_| status(500));
    let proxy = me.proxy();
    fail(&proxy, "gpt-4o", "s");
    proxy.stop();
    let age = "UPDATE alerts SET at = 0, body = json_set(body, '$.at', '1970-01-01T00:00:00Z')";
    me.lock_store().execute_batch(&format!("{age}; COMMIT")).unwrap();

    let attempts = hook.requests().len();
    me.proxy().stop();
    assert_eq!((hook.requests().len(), statuses(&me)), (attempts, json!(["expired"])));
}

#[test]
fn destinations_that_hang_hold_up_neither_the_agent_nor_the_others_nor_the_exit() {
    let (mute, hook) = (TcpListener::bind("127.0.0.1:0").unwrap(), Endpoint::start());
    let me = User::with_settings(&format!(
        "[alerts.destinations]\nmute.webhook = 'http://{}'\nhook.webhook = '{}'\n\
         slow.command = ['sh', '-c', 'sleep 120 & echo $! > pid; wait']\n\
         [alerts.rules.main]\n{ON_ERRORS}\nto = ['mute', 'slow', 'hook']",
        mute.local_addr().unwrap(),
        hook.url
    ));
    let mut run = me.run(&[]);
    fail(&run, "gpt-4o", "s");
    wait_for(&hook, 1);
    spend(&run, "s", "carrying on");
    run.process.send("exit 7");

    let (code, said) = run.process.finish();
    assert_eq!(code, Some(7));
    assert!(said.contains("cannot alert mute: it does not answer in time"), "{said}");
    assert_eq!(
        column(&me.json(&["alert", "list", "--undelivered"]), "to"),
        json!(["slow", "mute"])
    );
    let pid = fs::read_to_string(me.sandbox.wakeline_home().join("pid")).unwrap();
    wait_until(|| !is_running(pid.trim()));
}
