//! Brings a database to the current format. On a cluster, each table is a `Distributed` one in
//! front of a replicated one on every shard.

use super::database::Database;
use super::migrations::{Definition, FORMAT, MIGRATIONS};
use super::rows::{FormatRow, Table};
use super::sql::{Sql, live, sql};
use crate::{Result, StoreError};

/// Far below the usual 8,192, as most reads are of a few rows.
const GRANULARITY: u32 = 256;
/// Long enough for a merged part to reach the disk. With the usual 480, a busy store has tens of
/// gigabytes of them.
const OLD_PARTS_SECONDS: u32 = 90;

/// `database` is not entered yet.
pub(super) fn open(database: Database) -> Result<Database> {
    let listed = sql!("SELECT name FROM system.tables WHERE database = ?", database.name.as_str());
    let tables: Vec<String> = database.select(listed)?;
    let has_table = |name: &str| tables.iter().any(|table| table == name);
    let shards_format = format!("{}_local", FORMAT.name);
    if !tables.is_empty() && !has_table(FORMAT.name) && !has_table(&shards_format) {
        return Err(StoreError::Foreign);
    }
    if !tables.is_empty() && has_table(&shards_format) != database.cluster.is_some() {
        let made = if database.cluster.is_some() { "without" } else { "with" };
        return Err(StoreError::Database(format!("it was made {made} `?cluster=` in its address")));
    }
    if !has_table(FORMAT.name) {
        let create = format!("CREATE DATABASE IF NOT EXISTS `{}`", database.name);
        database.execute(sql!(create + &database.on_cluster()))?;
        database.create(&FORMAT)?;
    }
    let database = database.enter();
    migrate(&database, MIGRATIONS).map(|()| database)
}

/// Any step can be repeated, so several processes may migrate at once, and any may die of it.
fn migrate(database: &Database, migrations: &[&[Definition]]) -> Result<()> {
    let found = database.one::<FormatRow>(live::<FormatRow>())?.map_or(0, |it| it.version as u32);
    let known = migrations.len() as u32;
    let pending =
        migrations.get(found as usize..).ok_or(StoreError::NewerFormat { found, known })?;
    for (migration, version) in pending.iter().zip(i64::from(found) + 1..) {
        migration.iter().try_for_each(|table| database.create(table))?;
        database.insert(&[FormatRow { slot: 0, version }])?;
    }
    Ok(())
}

impl Database {
    pub(super) fn truncate<T: Table>(&self) -> Result<()> {
        self.execute(self.on_shards("TRUNCATE TABLE", T::TABLE))
    }

    /// The start of a statement about the table that holds the rows.
    pub(super) fn on_shards(&self, verb: &str, table: &str) -> Sql {
        sql!(format!("{verb} `{}`.{}{}", self.name, self.local(table), self.on_cluster()))
    }

    pub(super) fn local(&self, table: &str) -> String {
        if self.cluster.is_some() { format!("{table}_local") } else { table.to_owned() }
    }

    fn create(&self, table: &Definition) -> Result<()> {
        let Definition { name, columns, key, shard_by, partition_by } = table;
        let (database, on_cluster) = (&self.name, self.on_cluster());
        let columns = format!("({columns}, version Int64, is_gone UInt8)");
        let engine = match self.cluster {
            None => "ReplacingMergeTree(version)".to_owned(),
            Some(_) => format!(
                "ReplicatedReplacingMergeTree(
                     '/clickhouse/tables/{{shard}}/{database}/{name}', '{{replica}}', version)"
            ),
        };
        self.execute(self.on_shards("CREATE TABLE IF NOT EXISTS", name).then(sql!(format!(
            "{columns} ENGINE = {engine} PARTITION BY {partition_by} ORDER BY ({key})
             SETTINGS index_granularity = {GRANULARITY}, old_parts_lifetime = {OLD_PARTS_SECONDS}"
        ))))?;
        let Some(cluster) = &self.cluster else { return Ok(()) };
        self.execute(sql!(format!(
            "CREATE TABLE IF NOT EXISTS `{database}`.{name}{on_cluster} {columns}
             ENGINE = Distributed('{cluster}', '{database}', '{name}_local', cityHash64({shard_by}))"
        )))
    }

    fn on_cluster(&self) -> String {
        self.cluster.as_ref().map(|name| format!(" ON CLUSTER `{name}`")).unwrap_or_default()
    }
}
