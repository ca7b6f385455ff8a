//! Who folds, and what the others say while nobody does.

use rustix::process::Signal;
use serde_json::json;

use super::Fleet;
use crate::support::events::model_call;
use crate::support::{User, chat, column, wait_until};

fn record_a_call(me: &User, session: &str) {
    me.report(session, "bot", &[model_call((0, 1), json!({}))]);
}

#[test]
fn what_arrives_without_a_worker_waits_and_every_reader_says_so() {
    let Some(fleet) = Fleet::new() else { return };
    let me = fleet.user();
    let server = me.serve(&[]);
    record_a_call(&me, "early");

    assert_eq!(me.queue()["batches"], 1);
    for command in ["sessions", "status", "doctor"] {
        assert!(me.text(&[command]).contains("wakeline serve --worker"), "{command}");
    }
    assert!(server.ask("agents").says("wakeline serve --worker"));
    assert!(
        server.get("/metrics", &[("authorization", &server.bearer())]).says("queued_batches{} 1")
    );

    let _worker = me.work();
    assert_eq!(column(&me.json(&["sessions"]), "id"), json!(["early"]));
    assert_eq!(
        me.queue(),
        json!({"batches": 0, "oldest_at": null, "set_aside": 0, "has_worker": true})
    );
    assert_eq!(server.read("agents")["troubles"], json!([]));
}

#[test]
fn a_run_is_summed_up_and_searched_as_on_one_machine() {
    let Some(fleet) = Fleet::new() else { return };
    let (operator, me) = (fleet.user(), fleet.user());
    let _worker = operator.work();

    let mut run = me.run(&[]);
    let (question, answer) =
        (chat::user("Where is the haystack?"), chat::assistant("In the barn."));
    run.exchange(chat::call(&[question]), chat::answer(answer));
    run.process.send("exit");
    let (code, said) = run.process.finish();

    assert!(code == Some(0) && said.contains("1 model call"), "{said}");
    assert!(me.text(&["search", "haystack"]).contains("Where is the"));
}

#[test]
fn a_second_worker_stands_by_until_the_first_has_stopped() {
    let Some(fleet) = Fleet::new() else { return };
    let (ann, bob) = (fleet.user(), fleet.user());
    let first = ann.work();
    let mut second = bob.serve(&["--worker"]);
    second.process.wait_for_notice("Standing by");

    first.stop();
    second.process.wait_for_notice("This is the worker");
    record_a_call(&ann, "s");
    assert_eq!(ann.counts()[0], 1);
}

#[test]
fn a_worker_that_was_killed_carries_on_where_it_was() {
    let Some(fleet) = Fleet::new() else { return };
    let me = fleet.user();
    let worker = me.work();
    record_a_call(&me, "before");
    worker.process.signal(Signal::KILL);
    record_a_call(&me, "meanwhile");

    let _worker = me.work();
    wait_until(|| me.counts() == json!([2, 2_000, 200]));
}

#[test]
fn sqlite_needs_no_worker() {
    let (code, said) = User::new().failure(&["serve", "--worker", "--listen", "127.0.0.1:0"]);
    assert!(code == 1 && said.contains("--worker needs a store on ClickHouse"), "{said}");
}
