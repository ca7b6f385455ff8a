//! A store in the first format is brought to the current one, and folded again.

use std::fs;

use serde_json::{Value, json};

use super::rows::Rows;
use super::trial::Trial;
use super::{connect, store_path};
use crate::support::User;
use crate::support::events::{event, model_call, with};

const FIRST_FORMAT: &str = include_str!("../../../../../store/src/sqlite/migrations/1.sql");
/// More than a rebuild folds in one transaction.
const MANY: i64 = 2_400;

#[test]
fn a_few_kills() {
    survives(1, 200, 0);
    survives(2, 200, 1);
}

/// With a rebuild to follow, hardly any would land in the migration itself.
#[test]
#[ignore = "slow; `cargo xtask test --full` runs it"]
fn fifty_kills() {
    survives(20, 200, 0);
    survives(30, MANY, 1);
}

fn survives(kills: usize, steps: i64, folds_behind: u32) {
    let me = User::new();
    me.report("each names its own", "coder", &Vec::from_iter((0..steps).map(step)));
    let original = Rows::of(&me);
    let fold: u32 = connect(&me).query_row("SELECT version FROM fold", [], |it| it.get(0)).unwrap();
    make_old(&me, fold - folds_behind);
    let is_done = format!(
        "SELECT user_version > 1 AND version = {fold} AND cursor = {steps}
         FROM fold, pragma_user_version"
    );
    Trial { me: &me, command: &["sessions"], is_done: &is_done }.survives(kills, || {});
    Rows::of(&me).assert_same(&original);
}

fn step(number: i64) -> Value {
    let (when, text) = ((2 * number, 1), format!("Step {number}"));
    let step = match number % 4 {
        0 => model_call(when, json!({"output": text})),
        _ => event("thought", when, json!({"text": text})),
    };
    with(step, json!({"session_id": format!("s{}", number / 50), "id": format!("e{number}")}))
}

/// Puts a file in the first format, with the same rows, in the store's place.
fn make_old(me: &User, fold: u32) {
    let aside = me.sandbox.scratch().join("aside.db");
    fs::rename(store_path(me), &aside).unwrap();
    let (old, application) = (connect(me), i32::from_be_bytes(*b"wake"));
    old.execute_batch("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL").unwrap();
    old.execute_batch(FIRST_FORMAT).unwrap();
    old.execute("ATTACH ? AS aside", [aside.to_str().unwrap()]).unwrap();
    let copy = |table| format!("INSERT INTO main.{table} SELECT * FROM aside.{table};");
    let copies = ["observations", "sessions", "names", "filings", "steps"].map(copy).concat();
    old.execute_batch(&format!(
        "{copies}
         INSERT INTO main.content SELECT digest, kind, body FROM aside.content;
         UPDATE main.fold SET version = {fold}, cursor = (SELECT cursor FROM aside.fold);
         PRAGMA application_id = {application};
         PRAGMA user_version = 1;"
    ))
    .unwrap();
}
