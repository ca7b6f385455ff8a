//! The search index: for each term, the blocks that have it.

use std::collections::{BTreeSet, HashMap, HashSet};

use wakeline_model::{Digest, Mark, Observation};

use super::ClickHouseStore;
use super::database::Database;
use super::rows::{ObservationRow, tables};
use super::sessions::Sessions;
use super::sql::{Value, live, sql};
use crate::codec::{nanos, time};
use crate::fold::Seq;
use crate::{
    Candidates, Filed, IndexProgress, IndexUpdate, Listing, Mention, Result, SearchIndex,
    SessionFilter, SessionKey, StoreError, Stretch, Term,
};

/// More would hardly narrow a search down.
const MOST_TERMS: usize = 64;

tables! {
    "passages": pub(super) struct PassageRow {
        passage: i64,
        block: i64,
    }

    "terms": pub(super) struct TermRow {
        term: Term,
        block: i64,
    }

    "mentions": pub(super) struct MentionRow {
        block: i64,
        passage: i64,
        /// When it was indexed.
        session: i64,
        seq: Seq,
        document: [u8; Digest::LEN],
        observed_at: i64,
        form: u8,
        may_be_echo: bool,
    }
}

impl SearchIndex for ClickHouseStore {
    fn index_progress(&self) -> Result<IndexProgress> {
        let state = self.horizon()?;
        Ok(IndexProgress { indexed: state.indexed, folded: state.folded })
    }

    fn filed_between(&self, from: Seq, to: Seq) -> Result<Vec<Filed>> {
        let between = live::<ObservationRow>().and(sql!("seq > ? AND seq <= ?", from, to));
        let rows: Vec<ObservationRow> = self.look().select(between.then("ORDER BY seq"))?;
        let sessions = self.database.sessions(rows.iter().map(|row| row.session))?;
        let filed = |row: &ObservationRow| {
            let session = SessionKey(sessions.heir(row.session)?.key);
            Some(row.observation().map(|observation| Filed { seq: row.seq, session, observation }))
        };
        let filed = rows.iter().filter_map(filed).collect();
        self.ahead.borrow_mut().keep(rows);
        filed
    }

    fn known_passages(&self, passages: &[Mark]) -> Result<HashSet<Mark>> {
        let blocks = self.database.blocks_of(passages.iter().map(|mark| mark.0))?;
        Ok(blocks.into_keys().map(Mark).collect())
    }

    /// Only the worker does.
    fn extend_index(&mut self, update: &IndexUpdate) -> Result<bool> {
        let Some(worker) = &mut self.worker else { return Ok(false) };
        worker.round(&self.database, |round| {
            if round.state.indexed != update.from {
                return Ok(false);
            }
            self.database.index(update, round.state.blocks)?;
            round.state.indexed = update.to;
            round.state.blocks += update.blocks.len() as i64;
            Ok(true)
        })
    }

    fn candidates(&self, terms: &[Term], stretch: Stretch) -> Result<Candidates> {
        let terms = BTreeSet::from_iter(terms.iter().take(MOST_TERMS).map(|it| i64::from(*it)));
        let blocks = match terms.len() {
            0 => sql!("SELECT DISTINCT block FROM mentions WHERE block < ?", stretch.before),
            count => sql!(
                "SELECT block FROM terms WHERE term IN ? AND block < ?
                 GROUP BY block HAVING uniqExact(term) = ?",
                Value::set(terms),
                stretch.before,
                count as i64,
            ),
        };
        let blocks = blocks.then("ORDER BY block DESC").limit(Some(stretch.blocks as usize));
        let blocks: Vec<i64> = self.look().select(blocks)?;
        let rows: Vec<MentionRow> = self.database.rows_with("block", blocks.iter().copied())?;
        let sessions = self.database.sessions(rows.iter().map(|row| row.session))?;
        let replaced = self.database.replaced_in(&sessions)?;
        let mention = |row: &MentionRow| {
            Some(Mention {
                passage: Mark(row.passage),
                session: SessionKey(sessions.heir(row.session)?.key),
                seq: row.seq,
                observed_at: time(row.observed_at),
                document: Digest(row.document),
                form: row.form,
                may_be_echo: row.may_be_echo,
            })
        };
        let standing = rows.iter().filter(|row| !replaced.contains(&row.seq));
        Ok(Candidates::new(standing.filter_map(mention).collect(), &blocks, stretch))
    }

    fn listings_at(
        &self,
        sessions: &[SessionKey],
        filter: &SessionFilter,
    ) -> Result<HashMap<SessionKey, Listing>> {
        let mut taken = HashMap::new();
        for only in Value::sets(sessions.iter().map(|key| key.0)) {
            taken.extend(
                self.picked(filter, Some(only))?.into_iter().map(|it| (it.edition.session, it)),
            );
        }
        Ok(taken)
    }

    fn expect_mentions(&self, mentions: &[Mention]) {
        self.ahead.borrow_mut().expect(mentions);
    }

    fn mentioner(&self, mention: &Mention) -> Result<Observation> {
        let found = self.ahead.borrow_mut().mentioner(&self.database, mention)?;
        found.ok_or_else(|| StoreError::Database("a session changed during the search".to_owned()))
    }
}

impl Database {
    /// Another try after a crash gives out the same numbers, which only adds candidates. The
    /// order of the writes keeps any passage from being known before its terms are.
    fn index(&self, update: &IndexUpdate, first_block: i64) -> Result<()> {
        let (mut terms, mut passages) = (Vec::new(), Vec::new());
        for (new, block) in update.blocks.iter().zip(first_block..) {
            terms.extend(new.terms.iter().map(|&term| TermRow { term, block }));
            passages.extend(new.passages.iter().map(|mark| PassageRow { passage: mark.0, block }));
        }
        let mut blocks =
            HashMap::<_, _>::from_iter(passages.iter().map(|it| (it.passage, it.block)));
        let mentioned = update.mentions.iter().map(|mention| mention.passage.0);
        blocks.extend(self.blocks_of(mentioned.filter(|it| !blocks.contains_key(it)))?);
        let mention = |mention: &Mention| {
            Some(MentionRow {
                block: *blocks.get(&mention.passage.0)?,
                passage: mention.passage.0,
                session: mention.session.0,
                seq: mention.seq,
                document: mention.document.0,
                observed_at: nanos(mention.observed_at),
                form: mention.form,
                may_be_echo: mention.may_be_echo,
            })
        };
        self.insert(&terms)?;
        self.insert(&passages)?;
        self.insert(&Vec::from_iter(update.mentions.iter().filter_map(mention)))
    }

    fn blocks_of(&self, passages: impl Iterator<Item = i64>) -> Result<HashMap<i64, i64>> {
        let rows: Vec<PassageRow> = self.rows_with("passage", passages)?;
        Ok(rows.into_iter().map(|row| (row.passage, row.block)).collect())
    }

    /// The observations of these sessions that a revision has replaced.
    fn replaced_in(&self, sessions: &Sessions) -> Result<HashSet<Seq>> {
        let members = sessions.0.values().flat_map(|row| row.members.iter().copied());
        let replaced = self.among(members, |members| {
            sql!("SELECT seq FROM observations WHERE session IN ? AND is_gone = 1", members)
        });
        replaced.map(HashSet::from_iter)
    }
}
