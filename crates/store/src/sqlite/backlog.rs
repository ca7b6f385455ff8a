//! How far the fold has got, and starting it again.

use wakeline_ledger::FOLD_VERSION;

use super::books::Tables;
use crate::Result;
use crate::fold::Seq;

/// How the derived tables stand to the observations.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Backlog {
    None,
    After(Seq),
    /// An older fold made them.
    Everything,
    /// A newer Wakeline shares the file, and the folding is left to it.
    NotOurs,
}

impl Tables<'_> {
    pub(super) fn backlog(&self) -> Result<Backlog> {
        let sql = "SELECT version, cursor, (SELECT max(seq) FROM observations) FROM fold";
        let (version, cursor, last): (u32, Seq, Option<Seq>) =
            self.0.prepare_cached(sql)?.query_row([], |row| row.try_into())?;
        Ok(match version {
            ..FOLD_VERSION => Backlog::Everything,
            FOLD_VERSION if last > Some(cursor) => Backlog::After(cursor),
            FOLD_VERSION => Backlog::None,
            _ => Backlog::NotOurs,
        })
    }

    pub(super) fn advance(&self, cursor: Seq) -> Result<()> {
        self.run("UPDATE fold SET cursor = ?", [cursor])
    }

    pub(super) fn reset(&self) -> Result<()> {
        self.0.execute_batch(
            "DELETE FROM sessions; DELETE FROM names; DELETE FROM replies; DELETE FROM followers;
             DELETE FROM call_ids; DELETE FROM filings; DELETE FROM steps; DELETE FROM interruptions;
             DELETE FROM spells; DELETE FROM skipped;",
        )?;
        self.reset_index()?;
        self.run("UPDATE fold SET version = ?, cursor = 0", [FOLD_VERSION])
    }

    pub(super) fn reset_index(&self) -> Result<()> {
        Ok(self.0.execute_batch(
            "DELETE FROM passages; DELETE FROM mentions; UPDATE indexing SET cursor = 0, blocks = 0;
             INSERT INTO blocks (blocks) VALUES ('delete-all');",
        )?)
    }
}
