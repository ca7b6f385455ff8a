//! Notes, and the memos that are notes on one topic.

use std::collections::HashMap;

use super::rows::tables;
use super::sessions::is_model;
use super::sql::{Value, live, sql};
use super::{ClickHouseStore, now};
use crate::compression::{compress, decompress};
use crate::figures::{Figures, NoteLabel};
use crate::{Edition, Listing, Result};

tables! {
    /// A rebuild gives sessions new keys, so a note need not name its fold.
    "notes": pub(super) struct NoteRow {
        session: i64,
        topic: String,
        folded: i64,
        terms: String,
        #[serde(with = "serde_bytes")]
        body: Vec<u8>,
        version: i64,
    }
}

impl Figures for ClickHouseStore {
    fn notes(&self, labels: &[NoteLabel]) -> Result<Vec<Option<Vec<u8>>>> {
        let mut topics = Vec::from_iter(labels.iter().map(|label| label.topic.as_str()));
        topics.sort_unstable();
        topics.dedup();
        let sessions = labels.iter().map(|label| label.edition.session.0);
        let rows: Vec<NoteRow> = self.database.among(sessions, |sessions| {
            let topics = Value::set(topics.iter().copied());
            live::<NoteRow>().and(sql!("session IN ? AND topic IN ?", sessions, topics))
        })?;
        let rows = HashMap::<_, _>::from_iter(rows.iter().map(|it| ((it.session, &it.topic), it)));
        let note = |NoteLabel { edition, topic, terms }: &NoteLabel| {
            let row = rows.get(&(edition.session.0, topic))?;
            let holds = Some(row.folded) == edition.folded && row.terms == *terms;
            holds.then(|| decompress(&row.body).ok())?
        };
        Ok(labels.iter().map(note).collect())
    }

    fn keep_notes(&self, notes: &[(NoteLabel, Vec<u8>)]) -> Result<()> {
        let row = |(NoteLabel { edition, topic, terms }, body): &(NoteLabel, Vec<u8>)| NoteRow {
            session: edition.session.0,
            topic: topic.clone(),
            folded: edition.folded.unwrap_or_default(),
            terms: terms.clone(),
            body: compress(body),
            version: now(),
        };
        if self.may_have_read_too_early.get() {
            return Ok(());
        }
        self.database.insert(&Vec::from_iter(notes.iter().map(row)))
    }

    fn is_model(&self, name: &str, wanted: &str) -> Result<bool> {
        Ok(is_model(name, wanted))
    }
}

impl ClickHouseStore {
    pub(super) fn with_memos(&self, mut listings: Vec<Listing>) -> Result<Vec<Listing>> {
        let labels = Vec::from_iter(listings.iter().map(|listing| memo_label(listing.edition)));
        for (listing, memo) in listings.iter_mut().zip(self.notes(&labels)?) {
            listing.memo = memo.and_then(|bytes| String::from_utf8(bytes).ok());
        }
        Ok(listings)
    }
}

pub(super) fn memo_label(edition: Edition) -> NoteLabel {
    NoteLabel { edition, topic: "memo".to_owned(), terms: String::new() }
}
