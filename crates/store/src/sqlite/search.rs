//! The search index, in FTS5. Terms are numbers, so nothing that was typed is query syntax.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use rusqlite::{Connection, Row, params};
use wakeline_ledger::SessionKey;
use wakeline_model::{Digest, Mark, Observation};

use super::{SqliteStore, codec};
use crate::fold::Seq;
use crate::{
    Block, Candidates, Filed, IndexProgress, IndexUpdate, Listing, Mention, Result, SearchIndex,
    SessionFilter, StoreError, Stretch, Term,
};

const UNFOLDED: &str = "
    SELECT 1 FROM observations WHERE seq > max(?, (SELECT cursor FROM fold)) AND seq <= ?";

const ANY_BLOCKS: &str = "
    SELECT DISTINCT block FROM mentions WHERE block < ? ORDER BY block DESC LIMIT ?";
const MATCHING_BLOCKS: &str = "
    SELECT rowid FROM blocks WHERE blocks MATCH ? AND rowid < ? ORDER BY rowid DESC LIMIT ?";

const MENTIONS: &str = "
    SELECT passage, filings.session, seq, observed_at, document, form, told_by = 0
    FROM mentions JOIN filings USING (seq) WHERE block IN (SELECT value FROM json_each(?))";

/// Of those that may be echoes, only the earliest is kept.
const ADD_MENTION: &str = "
    INSERT INTO mentions SELECT block, ?1, ?2, ?3, ?4, ?5, ?6 FROM passages WHERE passage = ?1
    ON CONFLICT DO UPDATE SET seq = ?4, document = ?5, form = ?6
    WHERE NOT EXISTS (SELECT 1 FROM filings WHERE filings.seq = mentions.seq AND observed_at <= ?7)";

impl SearchIndex for SqliteStore {
    fn index_progress(&self) -> Result<IndexProgress> {
        let sql = "SELECT indexing.cursor, fold.cursor FROM indexing, fold";
        let (indexed, folded) =
            self.connection.prepare_cached(sql)?.query_row([], |row| row.try_into())?;
        Ok(IndexProgress { indexed, folded })
    }

    fn filed_between(&self, from: Seq, to: Seq) -> Result<Vec<Filed>> {
        let _one_snapshot = self.connection.unchecked_transaction()?;
        // Or the caller would move its cursor past them.
        if self.connection.prepare_cached(UNFOLDED)?.exists([from, to])? {
            return Err(StoreError::Database("the store is being rebuilt; try again".to_owned()));
        }
        let sql = "SELECT seq, session, body FROM filings JOIN observations USING (seq)
                   WHERE seq > ? AND seq <= ?";
        self.queries().rows(sql, [from, to], |row| {
            let (seq, session) = (row.get(0)?, SessionKey(row.get(1)?));
            Ok(Filed { seq, session, observation: codec::unpack(row, 2)? })
        })
    }

    fn known_passages(&self, passages: &[Mark]) -> Result<HashSet<Mark>> {
        let sql = "SELECT passage FROM passages WHERE passage IN (SELECT value FROM json_each(?))";
        let passages = [serde_json::to_string(passages)?];
        self.queries().rows(sql, passages, |row| Ok(Mark(row.get(0)?))).map(HashSet::from_iter)
    }

    fn extend_index(&mut self, update: &IndexUpdate) -> Result<bool> {
        self.write_aside(|connection| {
            let sql = "UPDATE indexing SET cursor = ? WHERE cursor = ?";
            if connection.prepare_cached(sql)?.execute([update.to, update.from])? == 0 {
                return Ok(false);
            }
            add_blocks(connection, &update.blocks)?;
            update.mentions.iter().try_for_each(|mention| add_mention(connection, mention))?;
            Ok(true)
        })
    }

    fn candidates(&self, terms: &[Term], stretch: Stretch) -> Result<Candidates> {
        let Stretch { before, blocks } = stretch;
        let _one_snapshot = self.connection.unchecked_transaction()?;
        let (queries, block) = (self.queries(), |row: &Row<'_>| Ok(row.get::<_, i64>(0)?));
        let found = match terms {
            [] => queries.rows(ANY_BLOCKS, params![before, blocks], block)?,
            _ => queries.rows(MATCHING_BLOCKS, params![words(terms), before, blocks], block)?,
        };
        let mentions = queries.rows(MENTIONS, [serde_json::to_string(&found)?], mention)?;
        Ok(Candidates::new(mentions, &found, stretch))
    }

    fn listings_at(
        &self,
        sessions: &[SessionKey],
        filter: &SessionFilter,
    ) -> Result<HashMap<SessionKey, Listing>> {
        let mut taken = HashMap::new();
        for &key in sessions {
            taken.extend(
                self.queries().listings_among(key.0..=key.0, filter)?.pop().map(|it| (key, it)),
            );
        }
        Ok(taken)
    }

    fn mentioner(&self, mention: &Mention) -> Result<Observation> {
        self.queries().observation_at(mention.seq)
    }
}

fn add_blocks(connection: &Connection, blocks: &[Block]) -> Result<()> {
    let sql = "UPDATE indexing SET blocks = blocks + ?1 RETURNING blocks - ?1";
    let count = blocks.len() as i64;
    let first: i64 = connection.prepare_cached(sql)?.query_row([count], |row| row.get(0))?;
    let mut add_terms =
        connection.prepare_cached("INSERT INTO blocks (rowid, terms) VALUES (?, ?)")?;
    let mut add_passage = connection.prepare_cached("INSERT INTO passages VALUES (?, ?)")?;
    for (id, block) in (first..).zip(blocks) {
        add_terms.execute(params![id, words(&block.terms)])?;
        for passage in &block.passages {
            add_passage.execute([passage.0, id])?;
        }
    }
    Ok(())
}

fn add_mention(connection: &Connection, mention: &Mention) -> Result<()> {
    let Mention { passage, session, seq, document, form, .. } = mention;
    let told_by = if mention.may_be_echo { 0 } else { seq ^ document.mark().0 };
    let at = codec::nanos(mention.observed_at);
    let row = params![passage.0, session.0, told_by, seq, document.0, form, at];
    connection.prepare_cached(ADD_MENTION)?.execute(row)?;
    Ok(())
}

fn mention(row: &Row<'_>) -> Result<Mention> {
    Ok(Mention {
        passage: Mark(row.get(0)?),
        session: SessionKey(row.get(1)?),
        seq: row.get(2)?,
        observed_at: codec::time(row.get(3)?),
        document: Digest(row.get(4)?),
        form: row.get(5)?,
        may_be_echo: row.get(6)?,
    })
}

/// As a text to index, and as a query that asks for all of them.
fn words(terms: &[Term]) -> String {
    terms.iter().fold(String::new(), |mut words, term| {
        let _ = write!(words, "{term:x} ");
        words
    })
}
