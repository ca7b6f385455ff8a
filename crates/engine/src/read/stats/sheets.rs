//! Each session's sheet, which is noted. Interruptions change by themselves, and are added afresh.

use std::collections::HashMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use wakeline_analyze::metrics::{Lookup, Sheet, Spend, WordingId, survey};
use wakeline_model::{Digest, Interruption, Ruling, Session, SessionId, Step};
use wakeline_store::Listing;

use super::Plans;
use super::wordings::{Subject, Wordings};
use crate::read::notes::{Noted, SESSIONS_AT_ONCE};
use crate::read::{InterruptionFilter, Period, Reader, SessionFilter};

/// What a session did within the period.
pub(super) struct Account<'a> {
    pub(super) session: &'a Session,
    pub(super) sheet: &'a Sheet,
    pub(super) plans: &'a Plans,
    pub(super) interruptions: &'a [Interruption],
}

#[derive(Serialize, Deserialize)]
pub(in crate::read) struct Note {
    pub(in crate::read) sheet: Sheet,
    pub(in crate::read) plans: Plans,
}

struct Surveyor<'a> {
    reader: &'a Reader,
    subject: Option<Subject>,
    wordings: Wordings<'a>,
    /// Of the session in hand.
    plans: Plans,
}

impl Reader {
    /// The earliest first. With a subject, rows are parted by its wording.
    pub(super) fn visit_sheets(
        &self,
        filter: SessionFilter,
        subject: Option<Subject>,
        mut visit: impl FnMut(Account<'_>),
    ) -> Result<()> {
        let filter = SessionFilter { scripted: Some(false), limit: None, ..filter };
        let mut interruptions = self.interruptions_by_session(&filter)?;
        let mut surveyor = Surveyor::new(self, subject);
        let listings = self.listings(&filter)?;
        for listings in Vec::from_iter(listings.iter().rev()).chunks(SESSIONS_AT_ONCE) {
            for (Listing { session, .. }, note) in
                listings.iter().zip(surveyor.notes(listings, filter.period)?)
            {
                let Note { mut sheet, plans } = note;
                if sheet.only_repeats(session) {
                    continue;
                }
                let interruptions = interruptions.remove(&session.id).unwrap_or_default();
                interruptions.iter().for_each(|interruption| sheet.blame(interruption));
                if let Some(model) = &filter.model {
                    self.keep_model(&mut sheet, model)?;
                }
                visit(Account {
                    session,
                    sheet: &sheet,
                    plans: &plans,
                    interruptions: &interruptions,
                });
            }
        }
        Ok(())
    }

    /// What each did within the period, without its interruptions.
    pub(in crate::read) fn notes(
        &self,
        listings: &[&Listing],
        period: Period,
    ) -> Result<Vec<Note>> {
        Surveyor::new(self, None).notes(listings, period)
    }

    fn interruptions_by_session(
        &self,
        filter: &SessionFilter,
    ) -> Result<HashMap<SessionId, Vec<Interruption>>> {
        let (session, period) = (filter.session.clone(), filter.period);
        let filter = InterruptionFilter {
            session,
            period,
            without_replays: true,
            ..InterruptionFilter::default()
        };
        let mut by_session: HashMap<_, Vec<_>> = HashMap::new();
        let all = self.interruptions(&filter)?.into_iter();
        for found in all.filter(|found| found.ruling() != Some(Ruling::FalseAlarm)) {
            by_session.entry(found.session_id).or_default().push(found.interruption);
        }
        Ok(by_session)
    }

    fn keep_model(&self, sheet: &mut Sheet, wanted: &str) -> Result<()> {
        let mut kept = Vec::new();
        for model in sheet.rows.iter().map(|row| &row.place.model) {
            if self.store.is_model(model.as_deref().unwrap_or_default(), wanted)? {
                kept.push(model.clone());
            }
        }
        sheet.keep_models(|model| kept.contains(model));
        Ok(())
    }
}

impl Noted for Note {
    fn pack(&self) -> Result<Vec<u8>> {
        Ok(postcard::to_stdvec(self)?)
    }

    fn unpack(bytes: &[u8]) -> Result<Self> {
        Ok(postcard::from_bytes(bytes)?)
    }
}

impl<'a> Surveyor<'a> {
    fn new(reader: &'a Reader, subject: Option<Subject>) -> Self {
        Self { reader, subject, wordings: Wordings::new(reader), plans: Plans::default() }
    }

    fn notes(&mut self, listings: &[&Listing], period: Period) -> Result<Vec<Note>> {
        let topic = self.subject.map_or("figures", Into::into);
        self.reader.noted(topic, listings, period, |session, cut| self.work_out(session, cut))
    }

    fn work_out(&mut self, session: &Session, period: Period) -> Result<Note> {
        let steps = self.reader.steps(&session.id)?;
        self.plans = self.reader.plans(&steps)?;
        let counts = |at| period.contains(at);
        Ok(Note { sheet: survey(&steps, counts, self)?, plans: std::mem::take(&mut self.plans) })
    }
}

impl Lookup for Surveyor<'_> {
    type Error = anyhow::Error;

    fn spend(&mut self, call: &Step) -> Result<Spend> {
        Ok(self.reader.spend(call, &self.plans))
    }

    fn arguments(&mut self, tool: &Step) -> Result<Value> {
        tool.tool_use().map_or(Ok(Value::Null), |tool| self.reader.contents().arguments(tool))
    }

    fn wording(
        &mut self,
        call: &Step,
        tool: Option<&str>,
    ) -> Result<Option<(WordingId, Vec<Digest>)>> {
        match (self.subject, tool) {
            (Some(Subject::Prompt), _) => self.wordings.of_prompt(call),
            (Some(Subject::Tool), Some(tool)) => self.wordings.of_tool(call, tool),
            _ => Ok(None),
        }
    }
}
