//! Rows and pages that are damaged, and `store check` and `store rebuild`.

use std::fs::{self, OpenOptions};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use rusqlite::Connection;
use serde_json::{Value, json};

use super::{say_hello, stored_and_dropped};
use crate::support::User;
use crate::support::chat::user;
use crate::support::events::{model_call, with};

fn store_path(me: &User) -> PathBuf {
    me.sandbox.wakeline_home().join("wakeline.db")
}

fn call_at(second: i64) -> Value {
    model_call((second, 1), json!({"id": format!("at-{second}"), "output": "Done."}))
}

fn spoil(me: &User, table: &str) {
    let sql = format!("UPDATE {table} SET body = x'00'");
    Connection::open(store_path(me)).unwrap().execute_batch(&sql).unwrap();
}

/// What `store check --json` finds, which must be something.
fn damage(me: &User) -> Value {
    let output = me.output(&["store", "check", "--json"]);
    assert_eq!(output.status.code(), Some(1));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn a_damaged_row_holds_up_no_recording_and_is_told_of_until_a_rebuild() {
    let me = User::new();
    me.report("a", "coder", &[call_at(10), call_at(20)]);
    let spoil = "UPDATE observations SET body = x'00' WHERE seq = 1";
    Connection::open(store_path(&me)).unwrap().execute_batch(spoil).unwrap();

    me.report("a", "coder", &[call_at(30)]);
    me.report("b", "coder", &[call_at(40)]);
    assert_eq!(me.counts()[0], 3);
    assert!(me.text(&["sessions"]).contains("1 damaged record; run `wakeline store check`"));
    assert_eq!(damage(&me), json!({"file": [], "rows": {"observations": [1]}}));
    assert!(me.failure(&["store", "check"]).1.contains("`wakeline store rebuild`"));

    assert!(me.text(&["store", "rebuild"]).contains("1 of observations"));
    assert_eq!(me.text(&["store", "check"]), "The store is whole.\n");
    assert!(!me.text(&["sessions"]).contains("damaged"));
    me.report("a", "coder", &[call_at(10)]);
    assert_eq!(me.counts()[0], 4);
}

#[test]
fn a_call_that_continues_a_damaged_one_is_recorded() {
    let me = User::new();
    let asking = |second| with(call_at(second), json!({"messages": [user("Hi")]}));
    me.report("a", "coder", &[asking(10)]);
    spoil(&me, "observations");
    me.report("a", "coder", &[with(asking(20), json!({"after": "at-10"}))]);
    assert_eq!(me.counts()[0], 1);
}

#[test]
fn a_rebuild_mends_damaged_steps() {
    let me = User::new();
    me.report("a", "coder", &[call_at(10)]);
    let steps = me.steps();
    spoil(&me, "steps");

    assert!(me.failure(&["show", "a"]).1.contains("`wakeline store check`"));
    assert_eq!(damage(&me)["rows"], json!({"steps": [1]}));
    me.text(&["store", "rebuild"]);
    assert_eq!(me.steps(), steps);
}

#[test]
fn a_live_server_stores_again_the_content_that_a_rebuild_has_deleted() {
    let me = User::new();
    let server = me.serve(&[]);
    let send = |session: &str| {
        let call = with(call_at(10), json!({"session_id": session}));
        assert_eq!(server.post("/api/v1/events", &[], call.to_string()).status, 200);
    };
    send("a");
    spoil(&me, "content");
    me.text(&["store", "rebuild"]);
    send("b");
    assert!(me.text(&["show", "b", "--step", "1"]).contains("Done."));
}

#[test]
fn with_a_damaged_page_calls_pass_and_are_kept_for_a_new_store() {
    let me = User::new();
    me.has_session("old", 1, 40_000);
    overwrite_first_page_of_steps(&me);
    let mut run = me.run(&[]);
    say_hello(&run);
    run.process.send("exit 0");
    let (code, said) = run.process.finish();
    assert_eq!(code, Some(0), "{said}");
    assert!(
        said.contains("`wakeline store check`") && said.contains("kept 1 call aside"),
        "{said}"
    );

    assert_ne!(damage(&me)["file"], json!([]));
    assert!(me.failure(&["store", "check"]).1.contains("move the file away"));
    assert!(me.failure(&["store", "rebuild"]).1.contains("the file is damaged"));
    fs::rename(store_path(&me), me.sandbox.scratch().join("damaged.db")).unwrap();
    assert_eq!(stored_and_dropped(&me), json!([1, 0]));
}

/// It lies in the middle of the file, and every call is written through it.
fn overwrite_first_page_of_steps(me: &User) {
    let sql = "SELECT (rootpage - 1) * page_size, page_size FROM sqlite_schema, pragma_page_size
               WHERE name = 'steps'";
    let store = Connection::open(store_path(me)).unwrap();
    let (offset, length): (u32, u16) = store.query_row(sql, [], |row| row.try_into()).unwrap();
    drop(store);
    let file = OpenOptions::new().write(true).open(store_path(me)).unwrap();
    file.write_all_at(&vec![0xa5; length.into()], offset.into()).unwrap();
}
