//! Whatever is wrong with the store, the agent's calls pass and the user is told.

use std::fs;

use serde_json::json;

use super::{say_hello, stored_and_dropped};
use crate::support::chat::{self, call, user};
use crate::support::{User, column};

#[test]
fn calls_wait_for_a_locked_store() {
    let me = User::new();
    let lock = me.lock_store();
    let mut proxy = me.proxy();
    say_hello(&proxy);
    proxy.process.wait_for_notice("locked");
    assert!(me.text(&["sessions"]).contains("1 call waiting to be stored"));
    drop(lock);
    proxy.process.wait_for_notice("works again");
    assert_eq!(stored_and_dropped(&me), json!([1, 0]));
}

#[test]
fn a_run_that_ends_while_the_store_is_locked_is_stored_by_the_next_command() {
    let me = User::new();
    let lock = me.lock_store();
    let mut run = me.run(&[]);
    say_hello(&run);
    run.process.send("exit 0");
    let (code, said) = run.process.finish();
    assert!(
        code == Some(0) && said.contains("locked") && said.contains("kept 1 call aside"),
        "{said}"
    );
    drop(lock);
    assert_eq!(column(&me.json(&["sessions"]), "status"), json!(["succeeded"]));
    assert!(me.text(&["show", "last", "--step", "1"]).contains("Hello!"));
}

#[test]
fn a_call_too_large_to_hold_is_forwarded_counted_and_shown() {
    let me = User::new();
    let run = me.run(&[]);
    say_hello(&run);
    run.exchange(call(&[user(&"x".repeat(40 << 20))]), chat::hello().1);
    assert!(run.stop().contains("dropped 1 of 2 calls"));
    assert_eq!(stored_and_dropped(&me), json!([1, 1]));
    assert!(me.text(&["show", "last"]).contains("dropped 1 call"));
}

#[test]
fn a_damaged_store_is_named_and_left_as_it_is() {
    let me = User::with_settings("");
    let (store, garbage) =
        (me.sandbox.wakeline_home().join("wakeline.db"), "not a store ".repeat(99));
    fs::write(&store, &garbage).unwrap();
    let run = me.run(&[]);
    say_hello(&run);
    assert!(run.stop().contains("not a database"));
    assert!(me.failure(&["sessions"]).1.contains(store.to_str().unwrap()));
    assert_eq!(fs::read_to_string(&store).unwrap(), garbage);

    fs::remove_file(store).unwrap();
    assert_eq!(stored_and_dropped(&me), json!([1, 0]));
}

#[test]
fn a_store_deleted_under_a_live_proxy_is_made_again_with_its_content() {
    let me = User::new();
    let proxy = me.proxy();
    say_hello(&proxy);
    assert_eq!(stored_and_dropped(&me), json!([1, 0]));
    for name in ["wakeline.db", "wakeline.db-wal", "wakeline.db-shm"] {
        fs::remove_file(me.sandbox.wakeline_home().join(name)).unwrap();
    }
    say_hello(&proxy);
    assert_eq!(stored_and_dropped(&me), json!([1, 0]));
    assert!(me.text(&["show", "last", "--step", "1"]).contains("Hello!"));
}

#[test]
fn a_home_that_cannot_be_written_loses_the_calls_and_says_so() {
    let me = User::new();
    fs::write(me.sandbox.wakeline_home(), "a file is in the way").unwrap();
    let mut run = me.run(&[]);
    say_hello(&run);
    run.process.send("exit 0");
    let (code, said) = run.process.finish();
    assert!(
        code == Some(0)
            && said.contains("cannot open the store")
            && said.contains("dropped 1 of 1 call"),
        "{said}"
    );
}
