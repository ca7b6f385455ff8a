//! The contract on the current engine of ClickHouse, and what only that store has.

use std::env;
use std::process::Command;

use jiff::Timestamp;
use wakeline_e2e::clickhouse::{fresh_store, query_store};
use wakeline_model::NameOrigin::Header;
use wakeline_model::Project;
use wakeline_model::testing::Call;
use wakeline_store::{Address, Batch, ClickHouseStore, Store, StoreError, Upkeep};

use crate::place::FOR_CLICKHOUSE;

fn call(second: i64) -> Batch {
    Batch::of(Call::at(second).seen().named(Header, "s"))
}

fn steps(store: &dyn Store) -> usize {
    store.steps(&Project::default(), &"s".into()).unwrap().len()
}

fn worker(address: &Address, name: &str) -> ClickHouseStore {
    ClickHouseStore::open_as_worker(address, name).unwrap()
}

#[test]
fn every_other_test_of_the_contract_passes() {
    let Some(_) = fresh_store("the contract") else { return };
    let mut tests = Command::new(env::current_exe().unwrap());
    let output = tests.args(["--skip", "on_clickhouse"]).env(FOR_CLICKHOUSE, "1").output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && said.contains("test order::"), "{said}");
}

#[test]
fn a_second_worker_is_kept_out_until_the_first_has_stopped_unless_it_has_its_name() {
    let Some(address) = fresh_store("the lease") else { return };
    let address = address.parse().unwrap();
    let mut first = worker(&address, "ann");
    let refusal = ClickHouseStore::open_as_worker(&address, "bob").err();
    assert!(matches!(refusal, Some(StoreError::OtherWorker(name)) if name == "ann"));

    let mut restarted = worker(&address, "ann");
    assert!(matches!(first.append(&call(1)), Err(StoreError::OtherWorker(_))));
    restarted.append(&call(2)).unwrap();
    drop((first, restarted));
    assert_eq!(steps(&worker(&address, "bob")), 2);
}

#[test]
fn a_round_that_fails_at_any_of_its_writes_is_finished_by_the_next_worker() {
    let Some(text) = fresh_store("the journal") else { return };
    let (address, sql) = (text.parse().unwrap(), |sql: &str| query_store(&text, sql).unwrap());
    let tables = ["journal", "observations", "keys", "steps", "sessions", "state"];
    for (table, calls) in tables.into_iter().zip(1..) {
        let mut dying = worker(&address, "ann");
        sql(&format!("ALTER TABLE {table} ADD CONSTRAINT broken CHECK version < 0"));
        assert!(dying.append(&call(calls)).is_err(), "{table}");
        sql(&format!("ALTER TABLE {table} DROP CONSTRAINT broken"));

        let mut next = worker(&address, "ann");
        next.catch_up().unwrap();
        assert_eq!(steps(&next), calls as usize, "{table}");
        assert_eq!(sql("SELECT count() FROM observations FINAL"), calls.to_string(), "{table}");
    }
}

#[test]
fn a_newer_format_and_another_programs_database_are_refused() {
    let Some(text) = fresh_store("the format") else { return };
    let (address, sql) = (text.parse().unwrap(), |sql: &str| query_store(&text, sql).unwrap());
    ClickHouseStore::open(&address).unwrap();
    sql("INSERT INTO wakeline_format (slot, version) SELECT 0, 99");
    let refusal = || ClickHouseStore::open(&address).err();
    assert!(matches!(refusal(), Some(StoreError::NewerFormat { found: 99, .. })));
    sql("DROP TABLE wakeline_format");
    assert!(matches!(refusal(), Some(StoreError::Foreign)));
}

#[test]
fn a_batch_that_cannot_be_folded_is_set_aside_and_holds_up_no_other() {
    let Some(text) = fresh_store("a bad batch") else { return };
    let (address, sql) = (text.parse().unwrap(), |sql: &str| query_store(&text, sql).unwrap());
    ClickHouseStore::open(&address).unwrap().append(&call(1)).unwrap();
    sql("INSERT INTO inbox (at, observations) SELECT 1, ['of a later format']");
    for calls in [2, 3] {
        let mut store = worker(&address, "ann");
        store.append(&call(calls)).unwrap();
        let queue = store.queue().unwrap().unwrap();
        assert_eq!((steps(&store), queue.batches, queue.set_aside), (calls as usize, 0, 1));
    }
}

#[test]
fn nothing_is_removed_in_the_middle_of_a_rebuild() {
    let Some(text) = fresh_store("a rebuild") else { return };
    let mut store = worker(&text.parse().unwrap(), "ann");
    store.append(&call(1)).unwrap();
    store.ensure_is_whole().unwrap();
    query_store(&text, "INSERT INTO state (slot, fold, version) SELECT 0, 0, 99").unwrap();
    assert!(store.remove_content(&[], Timestamp::now()).unwrap_err().to_string().contains("anew"));
}
