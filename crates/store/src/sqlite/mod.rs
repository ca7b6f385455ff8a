//! The store in one SQLite file, which any number of processes may share.

mod alerts;
mod backlog;
mod books;
mod codec;
mod damage;
mod directory;
mod feed;
mod figures;
mod interruptions;
mod outbox;
mod queries;
mod registry;
mod schema;
mod search;
mod sessions;
mod spikes;
mod steps;
mod upkeep;

use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;
use rusqlite::{Connection, TransactionBehavior, params};
use wakeline_model::{
    Digest, Observation, ObservationKey, Project, Session, SessionId, Step, StepId,
};

use self::backlog::Backlog;
use self::books::Tables;
pub use self::damage::Damage;
use self::queries::Queries;
use crate::fold::{Books, Folder, Seq};
use crate::{Appended, Batch, Blob, Edition, Listing, Result, SessionFilter, Store};

/// How many observations a rebuild folds before it lets other processes write.
const REBUILD_CHUNK: u32 = 2_000;
/// Work in the background can wait out a writer that is busy.
const ASIDE_PATIENCE: Duration = Duration::from_secs(15);

pub struct SqliteStore {
    connection: Connection,
    folder: Folder,
}

/// The store within one write transaction.
struct Writing<'a> {
    connection: &'a Connection,
    folder: &'a mut Folder,
}

impl SqliteStore {
    /// Creates or migrates the file as needed.
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self { connection: schema::open(path)?, folder: Folder::default() })
    }

    /// Fails as [`Self::open`] would for a file that is there, but migrates nothing.
    pub fn check(path: &Path) -> Result<()> {
        schema::open_as_it_is(path).map(drop)
    }

    fn write<T>(&mut self, work: impl FnOnce(Writing<'_>) -> Result<T>) -> Result<T> {
        let transaction =
            self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        // Folds in memory are only true of what was committed.
        let mut folder = std::mem::take(&mut self.folder);
        let done = work(Writing { connection: &transaction, folder: &mut folder })?;
        transaction.commit()?;
        self.folder = folder;
        Ok(done)
    }

    /// For tables that the fold does not read.
    fn write_aside<T>(&mut self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        self.connection.busy_timeout(ASIDE_PATIENCE)?;
        let done = self.write(|writing| work(writing.connection));
        self.connection.busy_timeout(schema::BUSY_TIMEOUT)?;
        done
    }

    /// `work` waits that long for another writer, in place of the usual time.
    fn with_patience<T>(&self, patience: Duration, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.connection.busy_timeout(patience)?;
        let done = work();
        self.connection.busy_timeout(schema::BUSY_TIMEOUT)?;
        done
    }

    fn queries(&self) -> Queries<'_> {
        Queries(&self.connection)
    }
}

impl Writing<'_> {
    fn append(self, batch: &Batch) -> Result<Appended> {
        let was_caught_up = Tables(self.connection).backlog()? == Backlog::None;
        self.insert_content(batch)?;
        let new = self.insert_observations(batch)?;
        for (name, value) in &batch.bookmarks {
            self.connection
                .prepare_cached("REPLACE INTO bookmarks VALUES (?, ?)")?
                .execute([name, value])?;
        }
        if was_caught_up {
            self.fold(&new)?;
        }
        Ok(Appended::of(new.iter().map(|(_, observation)| *observation)))
    }

    fn insert_content(&self, batch: &Batch) -> Result<()> {
        let sql = "INSERT INTO content VALUES (?1, ?2, ?3, ?4)
                   ON CONFLICT DO UPDATE SET stored_at = ?4";
        let mut insert = self.connection.prepare_cached(sql)?;
        let now = codec::nanos(Timestamp::now());
        for blob in &batch.blobs {
            let kind: &str = blob.kind.into();
            insert.execute(params![blob.digest.0, kind, blob.compressed, now])?;
        }
        Ok(())
    }

    fn insert_observations<'b>(&self, batch: &'b Batch) -> Result<Vec<(Seq, &'b Observation)>> {
        let sql = "SELECT 1 FROM observations WHERE project = ? AND key = ? AND revision >= ?";
        let mut stored = self.connection.prepare_cached(sql)?;
        let sql = "INSERT INTO observations (project, key, revision, body) VALUES (?, ?, ?, ?)";
        let mut insert = self.connection.prepare_cached(sql)?;
        let mut new = Vec::new();
        for observation in upkeep::tombstones::unburied(self.connection, &batch.observations)? {
            let (project, key) = (observation.project.as_str(), observation.key.as_str());
            if !stored.exists(params![project, key, observation.revision])?
                && !Tables(self.connection).has_original_of(observation)?
            {
                let body = codec::pack(observation)?;
                insert.execute(params![project, key, observation.revision, body])?;
                new.push((self.connection.last_insert_rowid(), observation));
            }
        }
        Ok(new)
    }

    fn fold_backlog(self) -> Result<()> {
        match Tables(self.connection).backlog()? {
            Backlog::None | Backlog::NotOurs => Ok(()),
            Backlog::Everything => self.reset(),
            Backlog::After(cursor) => self.fold_after(cursor),
        }
    }

    fn fold_after(self, cursor: Seq) -> Result<()> {
        let mut tables = Tables(self.connection);
        let sql = "SELECT seq FROM observations WHERE seq > ? ORDER BY seq LIMIT ?";
        let next = tables.integers(sql, params![cursor, REBUILD_CHUNK])?;
        let mut whole = Vec::new();
        for &seq in &next {
            whole.extend(tables.observation(seq)?.map(|observation| (seq, observation)));
        }
        self.fold(&Vec::from_iter(whole.iter().map(|(seq, it)| (*seq, it))))?;
        // The last ones may be damaged.
        next.last().map_or(Ok(()), |last| tables.advance(*last))
    }

    fn fold(self, arrived: &[(Seq, &Observation)]) -> Result<()> {
        let mut tables = Tables(self.connection);
        self.folder.fold(&mut tables, arrived)?;
        arrived.last().map_or(Ok(()), |(seq, _)| tables.advance(*seq))
    }

    fn reset(self) -> Result<()> {
        *self.folder = Folder::default();
        Tables(self.connection).reset()
    }
}

impl Store for SqliteStore {
    fn append(&mut self, batch: &Batch) -> Result<Appended> {
        let appended = self.write(|writing| writing.append(batch))?;
        self.catch_up().map(|()| appended)
    }

    fn catch_up(&mut self) -> Result<()> {
        while let Backlog::After(_) | Backlog::Everything = Tables(&self.connection).backlog()? {
            self.write(|writing| writing.fold_backlog())?;
        }
        Ok(())
    }

    fn rebuild(&mut self) -> Result<()> {
        self.write(|writing| writing.reset())?;
        self.catch_up()
    }

    fn skipped_observations(&self) -> Result<u64> {
        let sql = "SELECT count(*) FROM skipped";
        let skipped: u32 = self.connection.query_row(sql, [], |row| row.get(0))?;
        Ok(skipped.into())
    }

    fn find_sessions(&self, project: &Project, prefix: &str) -> Result<Vec<Session>> {
        self.queries().find_sessions(project, prefix)
    }

    fn names(&self, project: &Project, session: &SessionId) -> Result<Vec<SessionId>> {
        self.queries().names(project, session)
    }

    fn listings(&self, filter: &SessionFilter) -> Result<Vec<Listing>> {
        self.queries().listings(filter)
    }

    fn keep_memos(&self, memos: &[(Edition, String)]) -> Result<()> {
        self.with_patience(Duration::ZERO, || self.write_memos(memos))
    }

    fn visit_calls(
        &self,
        filter: &SessionFilter,
        visit: &mut dyn FnMut(&Session, &Step),
    ) -> Result<()> {
        self.queries().visit_calls(filter, visit)
    }

    fn usage(&self, session: Edition) -> Result<(Vec<Step>, u64)> {
        self.queries().usage(session)
    }

    fn steps(&self, project: &Project, session: &SessionId) -> Result<Vec<Step>> {
        self.queries().steps(project, session)
    }

    fn first_steps(&self, session: Edition, most: usize) -> Result<(Vec<Step>, usize)> {
        self.queries().first_steps(session, most)
    }

    fn steps_among(&self, session: Edition, ids: &[StepId]) -> Result<Vec<Step>> {
        ids.iter().filter_map(|id| self.queries().step(session, id).transpose()).collect()
    }

    fn observation(&self, project: &Project, key: &ObservationKey) -> Result<Option<Observation>> {
        self.queries().observation(project, key)
    }

    fn observations(&self, project: &Project, session: &SessionId) -> Result<Vec<Observation>> {
        self.queries().observations(project, session)
    }

    fn blobs(&self, digests: &[Digest]) -> Result<Vec<Blob>> {
        digests.iter().filter_map(|digest| self.queries().blob(*digest).transpose()).collect()
    }

    fn content(&self, digest: Digest) -> Result<Option<Vec<u8>>> {
        self.queries().content(digest)
    }

    fn bookmark(&self, name: &str) -> Result<Option<String>> {
        self.queries().bookmark(name)
    }
}
