//! Mark and sweep. Sessions share content, so each piece is counted to the dearest that holds it.

use std::collections::HashSet;

use anyhow::Result;
use wakeline_model::{BlobKind, Digest};
use wakeline_store::{Stock, Store, walk_content};

use super::census::Member;

/// A session's place in the order of going. The higher it is, the longer the session stays.
pub(super) type Rank = u32;

/// Of content that no session holds.
pub(super) const UNCLAIMED: Rank = 0;
pub(super) const KEPT: Rank = Rank::MAX;

pub(super) struct Inventory {
    /// In order of digest, as a map would take twice the memory.
    items: Vec<(Stock, Rank)>,
    /// Without any, no document has to be read.
    has_media: bool,
    /// Those that the last session refers to, and that are not among the items.
    strangers: HashSet<Digest>,
}

impl Inventory {
    pub(super) fn take(store: &dyn Store) -> Result<Self> {
        let mut items = Vec::new();
        store.visit_content(&mut |stock| items.push((stock, UNCLAIMED)))?;
        items.sort_unstable_by_key(|(stock, _)| stock.digest);
        let has_media = items.iter().any(|(stock, _)| stock.kind == BlobKind::Media);
        Ok(Self { items, has_media, strangers: HashSet::new() })
    }

    /// Marks what the session holds. With the highest rank first, no piece is read twice.
    pub(super) fn claim(&mut self, store: &dyn Store, member: &Member, rank: Rank) -> Result<()> {
        // What came late may be dated before the pruning.
        let pruned_until = member.pruned_until.filter(|_| member.protection.is_none());
        if pruned_until >= Some(member.last_seen_at) {
            return Ok(());
        }
        self.strangers.clear();
        let mut observations = store.observations(&member.project, &member.id)?;
        let holders = observations.iter_mut().filter(|it| Some(it.observed_at) > pruned_until);
        let roots = holders.flat_map(|it| it.references()).map(|digest| *digest);
        Ok(walk_content(store, roots, |digest| self.raise(digest, rank), drop)?)
    }

    /// How many bytes each rank below `ranks` holds.
    pub(super) fn bytes_by_rank(&self, ranks: usize) -> Vec<u64> {
        let mut bytes = vec![0; ranks];
        for (stock, rank) in self.items.iter().filter(|(_, rank)| (*rank as usize) < ranks) {
            bytes[*rank as usize] += u64::from(stock.bytes);
        }
        bytes
    }

    pub(super) fn bytes_up_to(&self, rank: Rank) -> u64 {
        self.up_to(rank).map(|stock| u64::from(stock.bytes)).sum()
    }

    pub(super) fn up_to(&self, rank: Rank) -> impl Iterator<Item = &Stock> {
        self.items.iter().filter(move |(_, own)| *own <= rank).map(|(stock, _)| stock)
    }

    /// Returns whether the piece may lead to more that has to be raised.
    fn raise(&mut self, digest: Digest, rank: Rank) -> bool {
        let place = self.items.binary_search_by_key(&digest, |(stock, _)| stock.digest);
        // A branch that came after the inventory was taken may lead to what is in it.
        let Ok(place) = place else { return self.strangers.insert(digest) };
        let (stock, own) = &mut self.items[place];
        let is_raised = *own < rank;
        *own = rank.max(*own);
        is_raised
            && match stock.kind {
                BlobKind::Branch => true,
                BlobKind::Document => self.has_media,
                BlobKind::Media => false,
            }
    }
}
