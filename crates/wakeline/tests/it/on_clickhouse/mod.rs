//! The product on the current engine of ClickHouse.

mod alerts;
mod corpus;
mod keeping;
mod pages;
mod releases;
mod settings;
mod worker;

use serde_json::Value;
use wakeline_e2e::clickhouse::{fresh_store, query_store};

use crate::support::server::Server;
use crate::support::{User, wait_until};

/// The address of an empty store.
struct Fleet(String);

impl Fleet {
    fn new() -> Option<Self> {
        fresh_store(std::thread::current().name()?).map(Self)
    }

    fn query(&self, sql: &str) -> String {
        query_store(&self.0, sql).unwrap()
    }

    /// On a machine of their own.
    fn user(&self) -> User {
        self.user_with("")
    }

    fn user_with(&self, settings: &str) -> User {
        User::with_settings(&self.settings_with(settings))
    }

    fn settings_with(&self, others: &str) -> String {
        format!("store = '{}'\n{others}", self.0)
    }
}

impl User {
    /// Returns once it has the lease.
    fn work(&self) -> Server {
        let mut worker = self.serve(&["--worker"]);
        worker.process.wait_for_notice("This is the worker");
        worker
    }

    fn queue(&self) -> Value {
        self.json(&["status"])["queue"].take()
    }

    fn wait_for_fold(&self) {
        wait_until(|| self.queue()["batches"] == 0);
    }
}
