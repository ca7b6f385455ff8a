//! Replication takes time, and each table has its own. A replica that is behind shows a state
//! that never was, so nothing that lasts may be worked out from it.

use std::time::{Duration, Instant};

use super::database::Database;
use super::rows::State;
use super::sql::{Sql, Value, live, sql};
use super::wait_for;
use crate::Result;

/// No session is worked out from these.
const ASIDE: [&str; 7] =
    ["inbox", "entries", "bookmarks", "deliveries", "alerts", "notes", "lease"];

/// The replica of each shard that queries go to.
#[derive(PartialEq, Eq)]
pub(super) struct Replicas(Vec<String>);

impl Database {
    pub(super) fn state(&self) -> Result<State> {
        Ok(self.one(live::<State>())?.unwrap_or_else(State::new))
    }

    pub(super) fn replicas(&self) -> Result<Replicas> {
        let paths = self.replicated_tables("replica_path");
        let paths = paths
            .map(|it| self.select(it.and("table = 'state_local'").then("ORDER BY replica_path")));
        Ok(Replicas(paths.transpose()?.unwrap_or_default()))
    }

    /// Whether the replicas in use come to have all that was written before the call.
    pub(super) fn replicas_catch_up(&self, patience: Duration) -> Result<bool> {
        let Some(tables) = self.replicated_tables("table") else { return Ok(true) };
        let behind = tables
            .and(sql!("table NOT IN ?", Value::set(ASIDE.map(|table| self.local(table)))))
            .and("inserts_in_queue > 0 OR (log_max_index > 0 AND log_pointer <= log_max_index)");
        // Under load some table is always behind, but each need only have been level once.
        let mut awaited: Option<Vec<String>> = None;
        wait_for(Instant::now() + patience, || {
            let mut tables: Vec<String> = self.select(behind.clone())?;
            tables.retain(|table| awaited.as_ref().is_none_or(|it| it.contains(table)));
            Ok(awaited.insert(tables).is_empty())
        })
    }

    /// The rows of a system table that are about this database, from one replica of each shard.
    pub(super) fn own(&self, columns: &str, table: &str) -> Sql {
        let table = match self.cluster.as_deref() {
            Some(cluster) => sql!(format!("cluster(?, system, {table})"), cluster),
            None => sql!(format!("system.{table}")),
        };
        let select = sql!(format!("SELECT {columns} FROM")).then(table);
        select.then(sql!("WHERE database = ?", self.name.as_str()))
    }

    /// `None` without a cluster.
    fn replicated_tables(&self, column: &str) -> Option<Sql> {
        self.cluster.is_some().then(|| self.own(column, "replicas"))
    }
}
