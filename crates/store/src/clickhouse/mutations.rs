//! Deleting for good. ClickHouse does that in the background, and across its restarts.

use std::time::{Duration, Instant};

use super::database::Database;
use super::rows::Table;
use super::sql::{Sql, Value, sql};
use super::wait_for;
use crate::{Result, StoreError};

const PATIENCE: Duration = Duration::from_hours(1);

impl Database {
    /// Only of the rows that are there now.
    pub(super) fn delete<T: Table>(&self, condition: impl Into<Sql>) -> Result<()> {
        self.execute(self.on_shards("ALTER TABLE", T::TABLE).then("DELETE WHERE").then(condition))
    }

    /// `condition` gets the values a set at a time.
    pub(super) fn delete_among<T: Table>(
        &self,
        values: &[impl Into<Value> + Ord + Clone],
        condition: impl Fn(Value) -> Sql,
    ) -> Result<()> {
        Value::sets(values.iter().cloned()).try_for_each(|set| self.delete::<T>(condition(set)))
    }

    pub(super) fn delete_with<T: Table>(
        &self,
        column: &str,
        values: &[impl Into<Value> + Ord + Clone],
    ) -> Result<()> {
        self.delete_among::<T>(values, |set| sql!(format!("{column} IN ?"), set))
    }

    /// Returns `false` if it is not done while it `goes_on`.
    pub(super) fn finish_deleting(&self, goes_on: &dyn Fn() -> bool) -> Result<bool> {
        let pending = self.own("count()", "mutations").and("is_done = 0");
        let is_done = || self.one::<u64>(pending.clone()).map(|count| count == Some(0));
        if !wait_for(Instant::now() + PATIENCE, || Ok(!goes_on() || is_done()?))? {
            let cause = "ClickHouse has not finished deleting; see its table system.mutations";
            return Err(StoreError::Database(cause.to_owned()));
        }
        Ok(goes_on())
    }
}
