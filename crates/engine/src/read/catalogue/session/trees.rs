//! The steps of the sessions that were looked at last, until those change.

use std::sync::Arc;

use anyhow::Result;
use hashlink::LinkedHashMap;
use parking_lot::Mutex;
use wakeline_model::{Session, SessionId, Step};
use wakeline_store::{Edition, Listing};

use crate::read::Reader;

/// Of about a kilobyte each, beside those of the last session.
const MOST_STEPS: usize = 50_000;
/// What the shortest session counts as.
const FEWEST_STEPS: usize = 100;

/// The least recently used first.
#[derive(Default)]
pub(in crate::read::catalogue) struct Trees(Mutex<LinkedHashMap<SessionId, Entry>>);

struct Entry {
    /// An edition alone could recur in a store that was replaced.
    of: (Edition, Session),
    length: usize,
    /// Locked while they are read, so that questions that come together read them once.
    steps: Arc<Mutex<Option<Arc<[Step]>>>>,
}

impl Trees {
    pub(in crate::read::catalogue) fn steps(
        &self,
        reader: &Reader,
        listing: &Listing,
    ) -> Result<Arc<[Step]>> {
        let (id, slot) = (&listing.session.id, self.slot(listing));
        let mut slot = slot.lock();
        if let Some(steps) = &*slot {
            return Ok(Arc::clone(steps));
        }
        let steps = Arc::clone(slot.insert(reader.steps(id)?.into()));
        self.make_room(id, steps.len());
        Ok(steps)
    }

    fn slot(&self, Listing { session, edition, .. }: &Listing) -> Arc<Mutex<Option<Arc<[Step]>>>> {
        let (mut all, of) = (self.0.lock(), (*edition, session.clone()));
        let kept = all.remove(&session.id).filter(|entry| entry.of == of);
        let entry = kept.unwrap_or_else(|| Entry { of, length: 0, steps: Arc::default() });
        let slot = Arc::clone(&entry.steps);
        all.insert(session.id.clone(), entry);
        slot
    }

    fn make_room(&self, id: &SessionId, length: usize) {
        let mut all = self.0.lock();
        all.to_back(id).into_iter().for_each(|entry| entry.length = length);
        let weight = |entry: &Entry| entry.length.max(FEWEST_STEPS);
        let mut others: usize = all.values().rev().skip(1).map(weight).sum();
        while others > MOST_STEPS
            && let Some((_, oldest)) = all.pop_front()
        {
            others -= weight(&oldest);
        }
    }
}
