//! SIGKILL at random moments: nothing acknowledged is lost or doubled, and the store opens.

mod import;
mod ingest;
mod killer;
mod migration;
mod pruning;
mod rows;
mod trial;

use std::path::PathBuf;

use rusqlite::Connection;

use crate::support::User;

fn store_path(me: &User) -> PathBuf {
    me.sandbox.wakeline_home().join("wakeline.db")
}

fn connect(me: &User) -> Connection {
    Connection::open(store_path(me)).unwrap()
}

/// Has `command` fail at the first of these writes, a moment that a kill would seldom hit.
fn fail_at(me: &User, write: &str, command: &[&str]) {
    let trigger =
        format!("CREATE TRIGGER halt BEFORE {write} BEGIN SELECT RAISE(ABORT, 'halted'); END");
    connect(me).execute_batch(&trigger).unwrap();
    let (_, said) = me.failure(command);
    assert!(said.contains("halted"), "{said}");
    connect(me).execute_batch("DROP TRIGGER halt").unwrap();
}
