//! The worker alerts on what any process has stored.

use jiff::{SignedDuration, Timestamp};
use rustix::process::Signal;
use serde_json::json;

use super::Fleet;
use crate::alerts::{received, settings, wait_for};
use crate::support::endpoint::{Endpoint, status};
use crate::support::events::model_call;
use crate::support::{User, column, wait_until};

const ON_ANY_CALL: &str = "tokens = 1\nper = 'session'";

fn call_in(me: &User, session: &str, ago: SignedDuration) {
    me.report(session, "bot", &[model_call((0, 0), json!({"time": Timestamp::now() - ago}))]);
}

#[test]
fn each_cause_is_told_once_whoever_stored_it_and_history_never() {
    let Some(fleet) = Fleet::new() else { return };
    let hook = Endpoint::start();
    let [operator, me] = [(); 2].map(|()| fleet.user_with(&settings(&hook, ON_ANY_CALL)));
    let (worker, other) = (operator.work(), me.serve(&[]));

    call_in(&me, "history", SignedDuration::from_hours(1));
    let call = model_call((0, 0), json!({"session_id": "news", "time": Timestamp::now()}));
    assert_eq!(other.tell("events", &call).status, 200);
    wait_for(&hook, 1);
    other.stop();
    worker.stop();

    call_in(&me, "news", SignedDuration::ZERO);
    call_in(&me, "meanwhile", SignedDuration::ZERO);
    let worker = operator.work();
    wait_for(&hook, 2);
    worker.stop();
    assert_eq!(column(&received(&hook), "session_id"), json!(["news", "meanwhile"]));
}

#[test]
fn an_alert_that_a_killed_worker_could_not_deliver_comes_again_with_its_id() {
    let Some(fleet) = Fleet::new() else { return };
    let hook = Endpoint::start();
    hook.answer_by(|_| status(500));
    let me = fleet.user_with(&settings(&hook, ON_ANY_CALL));
    let worker = me.work();
    call_in(&me, "s", SignedDuration::ZERO);
    let id = wait_for(&hook, 1)[0]["id"].take();
    worker.process.signal(Signal::KILL);
    worker.process.finish();

    hook.answer_by(|_| status(200));
    let _worker = me.work();
    wait_until(|| column(&me.json(&["alert", "list"]), "status") == json!(["delivered"]));
    let ids = column(&received(&hook), "id");
    assert!(ids[1] == id && ids.as_array().unwrap().iter().all(|it| *it == id), "{ids}");
}
