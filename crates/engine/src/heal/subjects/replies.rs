//! The latest replies, by their marks. Each is claimed once before any is claimed twice, so two
//! customers who were greeted alike stay apart.

use std::collections::{BTreeMap, VecDeque};

use wakeline_model::{Mark, SessionId};

const MOST_OFFERS: usize = 32 * 1024;

#[derive(Default)]
pub(super) struct Replies {
    sessions: BTreeMap<Offer, SessionId>,
    /// The oldest first.
    made: VecDeque<Offer>,
}

/// Of those with one mark, the greatest is the next to be claimed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Offer {
    mark: i64,
    is_free: bool,
    number: u64,
}

impl Replies {
    pub(super) fn offer(&mut self, Mark(mark): Mark, session: SessionId) {
        let number = self.made.back().map_or(0, |last| last.number + 1);
        let offer = Offer { mark, is_free: true, number };
        self.sessions.insert(offer, session);
        self.made.push_back(offer);
        if self.made.len() > MOST_OFFERS
            && let Some(oldest) = self.made.pop_front()
        {
            self.sessions.remove(&oldest);
            self.sessions.remove(&oldest.claimed());
        }
    }

    /// It prefers a reply in `own`. With the offer, unless another call had claimed it.
    pub(super) fn claim(
        &mut self,
        Mark(mark): Mark,
        own: Option<&SessionId>,
    ) -> Option<(SessionId, Option<Offer>)> {
        let least = Offer { mark, is_free: false, number: 0 };
        let greatest = Offer { mark, is_free: true, number: u64::MAX };
        let mut offers = self.sessions.range(least..=greatest).rev();
        let in_own = own.and_then(|own| offers.clone().find(|(_, session)| *session == own));
        let (&offer, session) = in_own.or_else(|| offers.next())?;
        let session = session.clone();
        self.replace(offer, offer.claimed());
        Some((session, offer.is_free.then_some(offer)))
    }

    pub(super) fn release(&mut self, offer: Offer) {
        self.replace(offer.claimed(), offer);
    }

    fn replace(&mut self, old: Offer, new: Offer) {
        if let Some(session) = self.sessions.remove(&old) {
            self.sessions.insert(new, session);
        }
    }
}

impl Offer {
    fn claimed(self) -> Self {
        Self { is_free: false, ..self }
    }
}
