//! A few cards, and what they add up to. It never changes: a new one takes its place.

use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;
use parking_lot::Mutex;
use wakeline_analyze::insights::Insights;
use wakeline_model::Session;
use wakeline_store::SessionKey;

use super::card::Card;
use super::rollup::Rollup;
use super::scope::Scope;

pub(super) struct Shelf {
    pub(super) agent: Option<String>,
    /// When its first session started, and when any was last seen.
    pub(super) first: Timestamp,
    pub(super) last: Timestamp,
    /// Of its sessions that have one, and are no replays.
    pub(super) costs: Vec<f64>,
    /// Whether any session says that it is live, however long ago it was seen.
    has_open_run: bool,
    pub(super) cards: Cards,
    pub(super) rollup: Kept<Rollup>,
    pub(super) insights: Kept<Insights>,
}

pub(super) type Cards = Vec<(SessionKey, Arc<Card>)>;
type Kept<T> = Mutex<Option<Arc<T>>>;

impl Shelf {
    /// `None` with no cards.
    pub(super) fn new(agent: Option<String>, cards: Cards) -> Option<Self> {
        let sessions = || cards.iter().map(|(_, card)| card.session());
        Some(Self {
            agent,
            first: sessions().map(|session| session.started_at).min()?,
            last: sessions().map(|session| session.last_seen_at).max()?,
            costs: cards.iter().filter_map(|(_, card)| card.own_cost()).collect(),
            has_open_run: sessions().any(|session| session.ended_at(Timestamp::MAX).is_none()),
            cards,
            rollup: Kept::default(),
            insights: Kept::default(),
        })
    }

    pub(super) fn len(&self) -> usize {
        self.cards.len()
    }

    pub(super) fn cards_in<'a>(&'a self, scope: &'a Scope) -> impl Iterator<Item = &'a Card> {
        let is_whole = self.is_wholly_in(scope);
        self.cards
            .iter()
            .map(|(_, card)| card.as_ref())
            .filter(move |card| is_whole || scope.takes(card))
    }

    pub(super) fn may_be_live(&self, now: Timestamp) -> bool {
        self.has_open_run || now.duration_since(self.last) < Session::ENDED_AFTER
    }

    fn is_wholly_in(&self, scope: &Scope) -> bool {
        scope.period().covers(self.first, self.last) && !scope.looks_at_cards()
    }

    /// Of the cards in scope. If that is all of them, it is worked out only once.
    pub(super) fn sum<T>(
        &self,
        kept: &Kept<T>,
        scope: &Scope,
        add_up: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        if !self.is_wholly_in(scope) {
            return add_up().map(Arc::new);
        }
        match &mut *kept.lock() {
            Some(sum) => Ok(Arc::clone(sum)),
            none => Ok(Arc::clone(none.insert(Arc::new(add_up()?)))),
        }
    }
}
