//! Folds everything again, into sessions with new keys. The state says how far that is, so a
//! worker that dies of it is followed by one that goes on.

use wakeline_ledger::FOLD_VERSION;

use super::Worker;
use super::round::{Arrival, Round};
use crate::Result;
use crate::clickhouse::database::Database;
use crate::clickhouse::figures::NoteRow;
use crate::clickhouse::novelty::Keys;
use crate::clickhouse::rows::{
    InterruptionRow, LinkRow, NameRow, ObservationRow, SessionRow, SpellRow, StepRow,
};
use crate::clickhouse::search::{MentionRow, PassageRow, TermRow};
use crate::clickhouse::sql::{live, live_columns, sql};
use crate::fold::Folder;

const AT_ONCE: usize = 8192;

impl Worker {
    pub(in crate::clickhouse) fn discard_the_fold(&mut self, database: &Database) -> Result<()> {
        self.round(database, |round| {
            round.state.fold = 0;
            Ok(())
        })
    }

    pub(super) fn finish_the_fold(&mut self, database: &Database) -> Result<()> {
        loop {
            let state = self.state(database)?;
            if state.fold < FOLD_VERSION {
                self.round(database, |round| round.clear_some())?;
            } else if state.folded < state.last_seq {
                self.folding_round(database, |round, folder| round.refile_some(folder))?;
            } else {
                return Ok(());
            }
        }
    }
}

impl Round<'_> {
    /// Sessions go one by one, so that readers learn that they are gone.
    fn clear_some(&mut self) -> Result<()> {
        let database = self.database;
        let keys: Vec<i64> =
            database.select(live_columns::<SessionRow>("key").limit(Some(AT_ONCE)))?;
        if !keys.is_empty() {
            keys.into_iter().for_each(|key| self.retire(key));
            return Ok(());
        }
        // What is being removed must not be folded again.
        database.finish_deleting(&|| true)?;
        database.truncate::<NameRow>()?;
        database.truncate::<LinkRow>()?;
        database.truncate::<StepRow>()?;
        database.truncate::<InterruptionRow>()?;
        database.truncate::<SpellRow>()?;
        database.truncate::<NoteRow>()?;
        database.truncate::<MentionRow>()?;
        database.truncate::<PassageRow>()?;
        database.truncate::<TermRow>()?;
        (self.state.fold, self.state.folded) = (FOLD_VERSION, 0);
        (self.state.indexed, self.state.blocks) = (0, 0);
        Ok(())
    }

    pub(super) fn retire(&mut self, key: i64) {
        self.sessions
            .0
            .insert(key, SessionRow { key, heir: key, is_gone: true, ..Default::default() });
        self.touched.insert(key);
    }

    fn refile_some(&mut self, folder: &mut Folder) -> Result<()> {
        let from = self.state.folded;
        self.state.folded = self.state.last_seq.min(from + AT_ONCE as i64);
        let next =
            live::<ObservationRow>().and(sql!("seq > ? AND seq <= ?", from, self.state.folded));
        let mut arrivals = Vec::new();
        for row in self.database.select::<ObservationRow>(next.then("ORDER BY seq"))? {
            self.unfile(row.session, row.seq);
            arrivals.push(Arrival {
                seq: row.seq,
                observation: row.observation()?,
                body: row.body,
            });
        }
        self.fold(folder, arrivals, Keys::new())
    }
}
