//! Removes whole sessions.

use super::Worker;
use crate::Result;
use crate::clickhouse::database::Database;
use crate::clickhouse::figures::NoteRow;
use crate::clickhouse::rows::{
    InterruptionRow, KeyRow, LinkRow, NameRow, ObservationRow, SessionRow, SpellRow, StepRow,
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
        database.delete_with::<ObservationRow>("session", &keys)?;
        database.delete_with::<KeyRow>("session", &keys)?;
        database.delete_with::<NameRow>("session", &keys)?;
        database.delete_with::<LinkRow>("session", &keys)?;
        database.delete_with::<StepRow>("session", &keys)?;
        database.delete_with::<InterruptionRow>("session", &keys)?;
        database.delete_with::<SpellRow>("session", &keys)?;
        database.delete_with::<NoteRow>("session", &keys)?;
        database.delete_with::<MentionRow>("session", &keys)?;
        self.round(database, |round| {
            keys.iter().for_each(|key| round.retire(*key));
            Ok(())
        })?;
        database.delete_among::<SessionRow>(&keys, |keys| sql!("key IN ? AND is_gone = 0", keys))
    }
}
