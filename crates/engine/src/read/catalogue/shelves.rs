//! All cards, in small groups that a question can take or leave as a whole.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::Arc;

use anyhow::Result;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use parking_lot::Mutex;
use wakeline_store::{SessionKey, Touch};

use super::card::Card;
use super::readers::Loan;
use super::rollup::{Rollup, Tallies};
use super::scope::Scope;
use super::shelf::{Cards, Shelf};
use crate::home::FileIdentity;
use crate::read::notes::SESSIONS_AT_ONCE;
use crate::read::{Period, Reader, Stamp};

/// A change to one card has its whole shelf added up again.
const CARDS_PER_SHELF: usize = 128;
/// So those that changed last, and are likely to again, stand apart from the rest.
const BUSY_CARDS: usize = 16;
const KEPT_TALLIES: usize = 16;

#[derive(Clone, Default)]
pub(super) struct Shelves {
    file: Option<FileIdentity>,
    stamp: Stamp,
    all: BTreeMap<Arc<Label>, Arc<Shelf>>,
    places: HashMap<SessionKey, Arc<Label>>,
    /// The last to change is last.
    busy: VecDeque<SessionKey>,
    /// Of the scopes that were asked about since the last change.
    tallies: Arc<Mutex<HashMap<Scope, Arc<Tallies>>>>,
}

/// A period of whole local days holds all of a shelf, cuts all of it, or misses it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Label {
    is_scripted: bool,
    agent: Option<String>,
    first_day: Date,
    last_day: Date,
    is_busy: bool,
    number: usize,
}

pub(super) type Rollups<'a> = [(&'a Shelf, Arc<Rollup>)];

impl Shelves {
    pub(super) fn are_current(&self, reader: &Loan<'_>) -> Result<bool> {
        Ok(self.file == reader.file && self.stamp == reader.store.stamp()?)
    }

    /// Takes in what has changed until now. A busy writer cannot keep it going.
    pub(super) fn restock(&mut self, reader: &Loan<'_>) -> Result<()> {
        let goal = reader.store.stamp()?;
        if self.file != reader.file || goal < self.stamp {
            *self = Self { file: reader.file, ..Self::default() };
        }
        self.tallies = Arc::default();
        while self.stamp < goal {
            let touches =
                reader.store.touches_after(&reader.project, self.stamp, SESSIONS_AT_ONCE)?;
            let reached = touches.last().map_or(goal, |touch| touch.stamp);
            self.replace(reader, touches)?;
            self.stamp = reached;
        }
        Ok(())
    }

    /// Those that may have cards in scope.
    pub(super) fn within<'a>(&'a self, scope: &'a Scope) -> impl Iterator<Item = &'a Shelf> {
        let is_in_scope = move |(label, shelf): &(&Arc<Label>, &Arc<Shelf>)| {
            label.is_scripted == scope.scripted
                && (scope.agent.is_none() || scope.agent == label.agent)
                && scope.overlaps(shelf.first, shelf.last)
        };
        self.all.iter().filter(is_in_scope).map(|(_, shelf)| shelf.as_ref())
    }

    pub(super) fn cards<'a>(&'a self, scope: &'a Scope) -> impl Iterator<Item = &'a Card> {
        self.within(scope).flat_map(|shelf| shelf.cards_in(scope))
    }

    /// Opens a shelf only when its turn has come.
    pub(super) fn last_seen_first<'a>(
        &'a self,
        scope: &'a Scope,
    ) -> impl Iterator<Item = &'a Card> {
        let mut closed = Vec::from_iter(self.within(scope));
        closed.sort_by_key(|shelf| shelf.last);
        let mut open: Vec<&Card> = Vec::new();
        let seen = |card: &&Card| card.session().last_seen_at;
        std::iter::from_fn(move || {
            while let Some(shelf) = closed.pop_if(|shelf| Some(shelf.last) >= open.last().map(seen))
            {
                open.extend(shelf.cards_in(scope));
                open.sort_by_key(seen);
            }
            open.pop()
        })
    }

    /// Together they hold exactly what is in scope.
    pub(super) fn rollups<'a>(
        &'a self,
        reader: &Reader,
        scope: &'a Scope,
    ) -> Result<Vec<(&'a Shelf, Arc<Rollup>)>> {
        let with_rollup = |shelf: &'a Shelf| {
            let add_up = || Rollup::of(reader, shelf.cards_in(scope), scope);
            Ok((shelf, shelf.sum(&shelf.rollup, scope, add_up)?))
        };
        self.within(scope).map(with_rollup).collect()
    }

    /// `rollups` are those of the scope.
    pub(super) fn tallies(&self, scope: &Scope, rollups: &Rollups<'_>) -> Arc<Tallies> {
        let mut kept = self.tallies.lock();
        if kept.len() > KEPT_TALLIES {
            kept.clear();
        }
        let add_up = || Arc::new(Tallies::sum(rollups.iter().map(|(_, rollup)| &rollup.tallies)));
        Arc::clone(kept.entry(scope.clone()).or_insert_with(add_up))
    }

    fn replace(&mut self, reader: &Reader, touches: Vec<Touch>) -> Result<()> {
        let listings = Vec::from_iter(touches.iter().filter_map(|touch| touch.listing.as_ref()));
        let mut notes = reader.notes(&listings, Period::default())?.into_iter();
        let (mut interruptions, zone) = (reader.interruptions_in(&listings)?, TimeZone::system());
        for Touch { session: key, listing, .. } in touches {
            self.remove(key);
            self.busy.retain(|own| *own != key);
            if let Some(listing) = listing
                && let Some(note) = notes.next()
            {
                let own = interruptions.remove(&listing.session.id).unwrap_or_default();
                self.insert(key, Arc::new(Card::new(listing, &note, own)?), true, &zone);
                self.busy.push_back(key);
            }
            if self.busy.len() > BUSY_CARDS
                && let Some(key) = self.busy.pop_front()
                && let Some(card) = self.remove(key)
            {
                self.insert(key, card, false, &zone);
            }
        }
        Ok(())
    }

    fn remove(&mut self, key: SessionKey) -> Option<Arc<Card>> {
        let label = self.places.remove(&key)?;
        let mut cards = self.take(&label);
        let removed = cards.extract_if(.., |(own, _)| *own == key).next();
        self.put(label, cards);
        removed.map(|(_, card)| card)
    }

    fn insert(&mut self, key: SessionKey, card: Arc<Card>, is_busy: bool, zone: &TimeZone) {
        let session = card.session();
        let mut label = Label {
            is_scripted: session.labels.scripted,
            agent: session.labels.agent_name().map(str::to_owned),
            first_day: zone.to_datetime(session.started_at).date(),
            last_day: zone.to_datetime(session.last_seen_at).date(),
            is_busy,
            number: 0,
        };
        while self.all.get(&label).is_some_and(|shelf| shelf.cards.len() >= CARDS_PER_SHELF) {
            label.number += 1;
        }
        let (mut cards, label) = (self.take(&label), Arc::new(label));
        cards.push((key, card));
        self.places.insert(key, Arc::clone(&label));
        self.put(label, cards);
    }

    /// A question that is being answered keeps the shelf as it was.
    fn take(&mut self, label: &Label) -> Cards {
        let shelf = self.all.remove(label).map(Arc::try_unwrap);
        shelf
            .map(|it| it.map_or_else(|shared| shared.cards.clone(), |own| own.cards))
            .unwrap_or_default()
    }

    fn put(&mut self, label: Arc<Label>, cards: Cards) {
        if let Some(shelf) = Shelf::new(label.agent.clone(), cards) {
            self.all.insert(label, Arc::new(shelf));
        }
    }
}
