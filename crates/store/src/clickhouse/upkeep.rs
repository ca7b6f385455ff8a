//! Deleting. Any process may, but it leaves the sessions themselves to the worker.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use wakeline_model::{Digest, Mark, Project, SessionId};

use super::ClickHouseStore;
use super::alerts::AlertRow;
use super::database::Database;
use super::inbox::Letter;
use super::interruptions::ResolutionRow;
use super::recent::Recent;
use super::records::DeliveryRow;
use super::rows::{ContentRow, InterruptionRow, NameRow, SessionRow, StepRow, Table};
use super::search::{MentionRow, PassageRow, TermRow};
use super::sessions::names_in;
use super::sql::{Value, live_columns, sql};
use super::worker::JournalRow;
use crate::codec::{self, nanos};
use crate::{Footprint, Result, Stock, StoreError, Tombstone, Upkeep};

const WORKER_PATIENCE: Duration = Duration::from_mins(10);
const REPLICA_PATIENCE: Duration = Duration::from_secs(10);

#[derive(clickhouse::Row, serde::Deserialize)]
struct StockRow {
    kind: String,
    bytes: u32,
    digest: [u8; Digest::LEN],
}

impl Upkeep for ClickHouseStore {
    fn projects(&self) -> Result<Vec<Project>> {
        let projects = live_columns::<SessionRow>("DISTINCT project").and("heir = key");
        Ok(self.look().select::<String>(projects)?.into_iter().map(Project::from).collect())
    }

    fn bookmarks(&self, prefix: &str) -> Result<Vec<(String, String)>> {
        self.database.bookmarks(prefix)
    }

    fn ensure_is_whole(&self) -> Result<()> {
        let cause = match self.database.replicas_catch_up(REPLICA_PATIENCE)? {
            false => "a replica is behind; try again later",
            true if !self.database.state()?.is_folded() => {
                "it is being folded anew; try again later"
            }
            true => return Ok(()),
        };
        Err(StoreError::Database(cause.to_owned()))
    }

    /// Of one replica of each shard.
    fn footprint(&self) -> Result<Footprint> {
        let database = &self.database;
        let index =
            [TermRow::TABLE, PassageRow::TABLE, MentionRow::TABLE].map(|it| database.local(it));
        let parts = database.own("table, sum(bytes_on_disk)", "parts").and("active");
        let mut footprint = Footprint::default();
        for (table, bytes) in database.select::<(String, u64)>(parts.then("GROUP BY table"))? {
            footprint.total += bytes;
            footprint.index += if index.contains(&table) { bytes } else { 0 };
        }
        Ok(footprint)
    }

    fn visit_content(&self, visit: &mut dyn FnMut(Stock)) -> Result<()> {
        for marks in codec::stretches_of_marks() {
            let stock = live_columns::<ContentRow>("?fields");
            let stock = stock.and(sql!("mark >= ? AND mark <= ?", *marks.start(), *marks.end()));
            for StockRow { kind, bytes, digest } in self.database.select(stock)? {
                visit(Stock { digest: Digest(digest), kind: codec::word(&kind)?, bytes });
            }
        }
        Ok(())
    }

    /// A row's version is when it was stored, so a later one outranks these.
    fn remove_content(&mut self, digests: &[Digest], since: Timestamp) -> Result<()> {
        self.ensure_is_whole()?;
        self.worker.iter_mut().for_each(|worker| worker.recent = Recent::default());
        let gone = |digest: &Digest| ContentRow {
            mark: digest.mark().0,
            digest: digest.0,
            version: nanos(since) - 1,
            is_gone: true,
            ..ContentRow::default()
        };
        self.look().insert(&Vec::from_iter(digests.iter().map(gone)))
    }

    fn remove_sessions(&mut self, project: &Project, sessions: &[SessionId]) -> Result<()> {
        self.ensure_is_whole()?;
        let database = self.look();
        let keys = database.among(sessions.iter().map(SessionId::as_str), |names| {
            names_in(project, "session").and(sql!("name IN ?", names))
        })?;
        let doomed = database.sessions(keys)?.members();
        database.remove_what_refers_to(project, &doomed)?;
        let letter = Letter::dooming(doomed);
        self.post(&letter)?;
        if !letter.is_taken_by(&self.database, Instant::now() + WORKER_PATIENCE)? {
            return Err(StoreError::Database(
                "the worker has yet to remove the sessions".to_owned(),
            ));
        }
        Ok(())
    }

    fn bury(&mut self, tombstones: &[Tombstone]) -> Result<()> {
        self.database.bury(tombstones)
    }

    fn tombstones(&self, marks: &[Mark]) -> Result<Vec<Tombstone>> {
        self.database.tombstones(marks)
    }

    fn tombstones_after(&self, mark: Option<Mark>, most: usize) -> Result<Vec<Tombstone>> {
        self.database.tombstones_after(mark, most)
    }

    fn flush_log(&mut self) -> Result<()> {
        Ok(())
    }

    fn compact(&mut self, goes_on: &dyn Fn() -> bool) -> Result<()> {
        self.database.delete_removed_content()?;
        self.database.delete_idle_blocks(goes_on)
    }

    /// But for the terms of a block of the index that other texts still share.
    fn scrub(&mut self) -> Result<()> {
        let database = self.look();
        database.delete_taken_letters()?;
        database.delete::<JournalRow>(sql!("version <= ?", database.state()?.version))?;
        self.compact(&|| true)
    }
}

impl Database {
    /// In the tables that any process writes.
    fn remove_what_refers_to(&self, project: &Project, sessions: &[i64]) -> Result<()> {
        fn words<T: Table>(
            database: &Database,
            column: &str,
            sessions: &[i64],
        ) -> Result<Vec<String>> {
            let of_sessions =
                |keys: Value| live_columns::<T>(column).and(sql!("session IN ?", keys));
            database.among(sessions.iter().copied(), of_sessions)
        }
        let within =
            |condition: &'static str| move |set: Value| sql!(condition, project.as_str(), set);
        self.delete_among::<ResolutionRow>(
            &words::<InterruptionRow>(self, "id", sessions)?,
            within("project = ? AND interruption IN ?"),
        )?;
        self.delete_among::<AlertRow>(
            &words::<NameRow>(self, "name", sessions)?,
            within("visitParamExtractString(body, 'project') IN (?, '') AND arrayExists(it -> it IN ?, sessions)"),
        )?;
        let has_deliveries =
            self.one::<u8>(sql!("SELECT is_gone FROM deliveries LIMIT 1"))?.is_some();
        let delivered = if has_deliveries { sessions } else { &[] };
        self.delete_with::<DeliveryRow>("step", &words::<StepRow>(self, "id", delivered)?)
    }

    fn delete_removed_content(&self) -> Result<()> {
        let removed = sql!("SELECT mark, version FROM content FINAL WHERE is_gone = 1");
        let (marks, versions): (Vec<i64>, Vec<i64>) =
            self.select::<(i64, i64)>(removed)?.into_iter().unzip();
        let latest = versions.into_iter().max().unwrap_or_default();
        self.delete_with::<MentionRow>("reinterpretAsInt64(document)", &marks)?;
        self.delete_among::<ContentRow>(&marks, |set| {
            sql!("mark IN ? AND version <= ?", set, latest)
        })
    }

    /// Those of the search index that nothing mentions. The worker can add a mention to a block
    /// until its passages are gone, so its terms go only after another look.
    fn delete_idle_blocks(&self, goes_on: &dyn Fn() -> bool) -> Result<()> {
        let idle_in = |table: &str, whole: i64| {
            let idle = "block < ? AND block GLOBAL NOT IN (SELECT DISTINCT block FROM mentions)";
            self.select::<i64>(sql!(
                format!("SELECT DISTINCT block FROM {table} WHERE {idle}"),
                whole
            ))
        };
        let whole = self.state()?.blocks;
        if self.finish_deleting(goes_on)? {
            self.delete_with::<PassageRow>("block", &idle_in(PassageRow::TABLE, whole)?)?;
        }
        if self.finish_deleting(goes_on)? {
            self.delete_with::<TermRow>("block", &idle_in(TermRow::TABLE, whole)?)?;
        }
        self.finish_deleting(goes_on).map(drop)
    }
}
