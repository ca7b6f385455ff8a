//! The search index. It holds no text: it narrows a search down to documents, which the caller
//! then reads.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use wakeline_ledger::SessionKey;
use wakeline_model::{Digest, Mark, Observation};

use crate::fold::Seq;
use crate::{Listing, Result, SessionFilter};

/// Stands for a few characters in a row.
pub type Term = u32;

/// Both count observations in their order of arrival.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct IndexProgress {
    /// It starts again whenever the fold does.
    pub indexed: Seq,
    pub folded: Seq,
}

/// An observation, and the session that it is folded into for now.
pub struct Filed {
    pub seq: Seq,
    pub session: SessionKey,
    pub observation: Observation,
}

/// What the observations after `from` and up to `to` add to the index.
#[derive(Debug, Default)]
pub struct IndexUpdate {
    pub from: Seq,
    pub to: Seq,
    pub blocks: Vec<Block>,
    pub mentions: Vec<Mention>,
}

/// Passages of text that are indexed as one. They have most of their terms in common, so this is
/// far smaller than an entry for each.
#[derive(Debug, Default)]
pub struct Block {
    pub passages: Vec<Mark>,
    pub terms: Vec<Term>,
}

/// An observation holds a passage, in one of its documents.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Mention {
    pub passage: Mark,
    pub session: SessionKey,
    pub seq: Seq,
    pub observed_at: Timestamp,
    pub document: Digest,
    /// The caller's word for how the document is read.
    pub form: u8,
    /// Whether it counts only where its session has no earlier mention, as in a resent history.
    pub may_be_echo: bool,
}

/// A stretch of the index, counting back from what was indexed last.
#[derive(Debug, Clone, Copy)]
pub struct Stretch {
    /// Where the stretch before it stopped.
    pub before: i64,
    /// How many blocks with all of the terms it takes.
    pub blocks: u32,
}

pub struct Candidates {
    /// The latest first, without echoes.
    pub mentions: Vec<Mention>,
    /// Where the stretch stopped, if that was not the start of the index.
    pub stopped_at: Option<i64>,
}

impl Candidates {
    /// `blocks` are those that the stretch has found, the last to be indexed first.
    pub(crate) fn new(mut mentions: Vec<Mention>, blocks: &[i64], stretch: Stretch) -> Self {
        drop_echoes(&mut mentions);
        mentions.sort_by_key(|it| Reverse((it.observed_at, it.seq)));
        let stopped_at = blocks.last().copied().filter(|_| blocks.len() == stretch.blocks as usize);
        Self { mentions, stopped_at }
    }
}

pub trait SearchIndex {
    fn index_progress(&self) -> Result<IndexProgress>;

    /// Those after `from` and up to `to`, but for any that a revision has replaced.
    fn filed_between(&self, from: Seq, to: Seq) -> Result<Vec<Filed>>;

    /// Those of them that are in the index.
    fn known_passages(&self, passages: &[Mark]) -> Result<HashSet<Mark>>;

    /// `false`, and nothing is changed, if another process has moved on from `update.from`.
    fn extend_index(&mut self, update: &IndexUpdate) -> Result<bool>;

    /// The mentions of every passage that may have all of the terms.
    fn candidates(&self, terms: &[Term], stretch: Stretch) -> Result<Candidates>;

    /// Those of the sessions that the filter takes.
    fn listings_at(
        &self,
        sessions: &[SessionKey],
        filter: &SessionFilter,
    ) -> Result<HashMap<SessionKey, Listing>>;

    /// Says that the documents and the mentioners of these are about to be read.
    fn expect_mentions(&self, _mentions: &[Mention]) {}

    fn mentioner(&self, mention: &Mention) -> Result<Observation>;
}

/// Sessions may have been merged since they were indexed, so this is settled on reading.
fn drop_echoes(mentions: &mut Vec<Mention>) {
    mentions.sort_unstable_by_key(|it| (it.passage.0, it.session, it.observed_at, it.may_be_echo));
    mentions.dedup_by(|later, earlier| {
        later.may_be_echo && (later.passage, later.session) == (earlier.passage, earlier.session)
    });
}
