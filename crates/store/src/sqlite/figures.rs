use std::time::Duration;

use rusqlite::{OptionalExtension, params};
use wakeline_ledger::FOLD_VERSION;

use super::{SqliteStore, codec};
use crate::compression::compress;
use crate::figures::{Figures, NoteLabel};
use crate::{Edition, Result};

const NOTE: &str = "
    SELECT body FROM notes
    WHERE topic = ? AND session = ? AND fold = ? AND folded = ? AND terms = ?";

const KEEP_NOTE: &str = "
    REPLACE INTO notes
    SELECT ?1, key, version, folded, ?5, ?6 FROM sessions, fold
    WHERE key = ?2 AND version = ?3 AND folded = ?4 AND merged_into IS NULL";

impl Figures for SqliteStore {
    fn notes(&self, labels: &[NoteLabel]) -> Result<Vec<Option<Vec<u8>>>> {
        let _one_lock = self.connection.unchecked_transaction()?;
        let mut statement = self.connection.prepare_cached(NOTE)?;
        let note = |NoteLabel { edition, topic, terms }: &NoteLabel| {
            let label = params![topic, edition.session.0, FOLD_VERSION, edition.folded, terms];
            Ok(statement
                .query_row(label, |row| Ok(codec::decompressed(row, 0).ok()))
                .optional()?
                .flatten())
        };
        labels.iter().map(note).collect()
    }

    fn keep_notes(&self, notes: &[(NoteLabel, Vec<u8>)]) -> Result<()> {
        self.with_patience(Duration::ZERO, || self.write_notes(notes))
    }

    fn is_model(&self, name: &str, wanted: &str) -> Result<bool> {
        self.queries().is_model(name, wanted)
    }
}

impl SqliteStore {
    pub(super) fn write_memos(&self, memos: &[(Edition, String)]) -> Result<()> {
        let transaction = self.connection.unchecked_transaction()?;
        for (Edition { session, folded }, memo) in memos {
            let sql = "UPDATE sessions SET memo = ? WHERE key = ? AND folded = ?";
            transaction.prepare_cached(sql)?.execute(params![memo, session.0, folded])?;
        }
        Ok(transaction.commit()?)
    }

    fn write_notes(&self, notes: &[(NoteLabel, Vec<u8>)]) -> Result<()> {
        let transaction = self.connection.unchecked_transaction()?;
        for (NoteLabel { edition, topic, terms }, body) in notes {
            let note = params![
                topic,
                edition.session.0,
                FOLD_VERSION,
                edition.folded,
                terms,
                compress(body)
            ];
            transaction.prepare_cached(KEEP_NOTE)?.execute(note)?;
        }
        Ok(transaction.commit()?)
    }
}
