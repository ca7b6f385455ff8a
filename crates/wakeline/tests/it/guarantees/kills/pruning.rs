//! Pruning and erasure.

use serde_json::json;

use super::trial::Trial;
use super::{connect, fail_at};
use crate::retention::{days_ago, finished_call, noise};
use crate::support::events::with;
use crate::support::{Process, User};

const PRUNE: &[&str] = &["prune", "--content-days", "10", "--metadata-days", "20"];
const ERASE: &[&str] = &["prune", "--user", "mallory", "--yes"];
const FINISHED: &str = "Finished the earlier erasure of a user, with 15 sessions.";

#[test]
fn a_few_kills() {
    pruning_survives(2);
    erasure_survives(2);
}

#[test]
#[ignore = "slow; `cargo xtask test --full` runs it"]
fn fifty_kills() {
    pruning_survives(25);
    erasure_survives(25);
}

#[test]
fn prune_finishes_an_erasure_that_ended_after_its_tombstones() {
    let me = with_a_month_of_sessions();
    fail_at(&me, "DELETE ON observations", ERASE);
    assert!(me.text(&["prune"]).contains(FINISHED));
    assert_erased(&me);
}

#[test]
fn a_command_that_records_finishes_an_erasure_that_left_the_content() {
    let me = with_a_month_of_sessions();
    fail_at(&me, "DELETE ON content", ERASE);
    let mut server =
        Process::start(me.command(&["serve", "--listen", "127.0.0.1:0", "--no-otlp-ports"]));
    assert_eq!(server.wait_for_notice("erasure"), FINISHED);
    drop(server);
    assert_erased(&me);
}

fn pruning_survives(kills: usize) {
    let me = with_a_month_of_sessions();
    let is_done = "SELECT count(*) FROM entries WHERE body ->> '$.last_round_at' NOT NULL";
    Trial { me: &me, command: PRUNE, is_done }.survives(kills, || {});
    assert_eq!(me.counts()[0], 20);
    assert_eq!(["day-9", "day-10"].map(|it| me.still_has(it)), [true, false]);
}

fn erasure_survives(kills: usize) {
    let me = with_a_month_of_sessions();
    let is_done = "SELECT count(*) FROM entries WHERE name = 'erasure' AND body = 'null'";
    Trial { me: &me, command: ERASE, is_done }.survives(kills, || assert_erased(&me));
}

fn assert_erased(me: &User) {
    let sql = "SELECT count(*) FROM entries WHERE register = 'deeds'";
    assert_eq!(connect(me).query_row(sql, [], |row| row.get::<_, i64>(0)).unwrap(), 1);
    let stored = me.all_stored();
    let is_left = ["mallory", "day-29", "day-28"].map(|it| stored.contains(it));
    assert_eq!(is_left, [false, false, true]);
}

/// One for each day, of two users in turn.
fn with_a_month_of_sessions() -> User {
    let session = |day: i64| {
        let (name, user) = (format!("day-{day}"), if day % 2 == 0 { "bob" } else { "mallory" });
        let events = finished_call(&name, days_ago(day), &noise(&name, 4_000));
        events.map(|event| with(event, json!({"user": user})))
    };
    let me = User::new();
    me.report("each names its own", "coder", &Vec::from_iter((0..30).flat_map(session)));
    // So that there is an index to thin.
    me.text(&["search", "house rules"]);
    me
}
