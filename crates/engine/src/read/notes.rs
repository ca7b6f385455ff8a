//! What takes long to work out from a session is noted in the store, and holds until the session
//! or the prices change.

use anyhow::Result;
use tracing::debug;
use wakeline_model::Session;
use wakeline_store::Listing;
use wakeline_store::figures::NoteLabel;

use super::{Period, Reader};

/// Bounds the memory, and how long the notes keep a writer waiting.
pub(super) const SESSIONS_AT_ONCE: usize = 256;

pub(super) trait Noted: Sized {
    fn pack(&self) -> Result<Vec<u8>>;

    fn unpack(bytes: &[u8]) -> Result<Self>;
}

impl Reader {
    /// For each session, what `work_out` makes of its steps within the period.
    pub(super) fn noted<T: Noted>(
        &self,
        topic: &str,
        listings: &[&Listing],
        period: Period,
        mut work_out: impl FnMut(&Session, Period) -> Result<T>,
    ) -> Result<Vec<T>> {
        let cuts = Vec::from_iter(listings.iter().map(|it| cut(period, &it.session)));
        let label = |(listing, cut): (&&Listing, &Period)| self.label(topic, listing, *cut);
        let labels = Vec::from_iter(listings.iter().zip(&cuts).map(label));
        let (mut notes, mut new) = (Vec::new(), Vec::new());
        let stored = self.store.notes(&labels)?;
        let lacking = labels.iter().zip(&stored).filter(|(_, note)| note.is_none());
        self.store.read_ahead(&Vec::from_iter(lacking.map(|(label, _)| label.edition)))?;
        for (index, stored) in stored.into_iter().enumerate() {
            notes.push(match stored.and_then(|bytes| T::unpack(&bytes).ok()) {
                Some(note) => note,
                None => {
                    let note = work_out(&listings[index].session, cuts[index])?;
                    new.push((labels[index].clone(), note.pack()?));
                    note
                }
            });
        }
        if !new.is_empty()
            && let Err(error) = self.store.keep_notes(&new)
        {
            debug!(%error, topic, "not noted, and will be worked out again");
        }
        Ok(notes)
    }

    /// A session that a period cuts has a note for each side, as a comparison reads both.
    fn label(&self, topic: &str, listing: &Listing, Period { since, until }: Period) -> NoteLabel {
        let (from, to) = (since.map_or("", |_| " from"), until.map_or("", |_| " to"));
        NoteLabel {
            edition: listing.edition,
            topic: [topic, from, to].concat(),
            terms: format!("{} {since:?} {until:?}", self.pricing),
        }
    }
}

/// Only the bounds that fall within the session, so that a note depends on no others.
fn cut(period: Period, session: &Session) -> Period {
    Period {
        since: period.since.filter(|since| *since > session.started_at),
        until: period.until.filter(|until| *until <= session.last_seen_at),
    }
}
