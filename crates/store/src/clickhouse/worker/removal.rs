//! Removes whole sessions.

use super::Worker;
use crate::Result;
use crate::clickhouse::database::Database;
use crate::clickhouse::figures::NoteRow;
use crate::clickhouse::rows::{
    InterruptionRow, KeyRow, LinkRow, NameRow, ObservationRow, SessionRow, SpellRow, StepRow, Table,
};
use crate::clickhouse::search::MentionRow;
use crate::clickhouse::sql::sql;

impl Worker {
    /// Their rows go for good in a while. No reader finds them from the round on, which comes last
    /// so that all of this can be done again.
    pub(super) fn remove(&mut self, database: &Database, doomed: &[i64]) -> Result<()> {
        if doomed.is_empty() {
            return Ok(());
        }
        let keys = [doomed, &database.sessions(doomed.iter().copied())?.members()].concat();
        for delete in [
            Database::delete_of::<ObservationRow>,
            Database::delete_of::<KeyRow>,
            Database::delete_of::<NameRow>,
            Database::delete_of::<LinkRow>,
            Database::delete_of::<StepRow>,
            Database::delete_of::<InterruptionRow>,
            Database::delete_of::<SpellRow>,
            Database::delete_of::<NoteRow>,
            Database::delete_of::<MentionRow>,
        ] {
            delete(database, &keys)?;
        }
        self.round(database, |round| {
            keys.iter().for_each(|key| round.retire(*key));
            Ok(())
        })?;
        database.delete_among::<SessionRow>(&keys, |keys| sql!("key IN ? AND is_gone = 0", keys))
    }
}

impl Database {
    fn delete_of<T: Table>(&self, sessions: &[i64]) -> Result<()> {
        self.delete_with::<T>("session", sessions)
    }
}
