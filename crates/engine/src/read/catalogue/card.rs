//! What is kept in memory of one session.

use std::collections::BTreeSet;

use anyhow::Result;
use wakeline_analyze::metrics::{Spend, Tally};
use wakeline_model::{Ruling, Session, Source};
use wakeline_store::Listing;

use crate::read::notes::Noted;
use crate::read::stats::Note;
use crate::read::{InterruptionView, Period};

pub(super) struct Card {
    pub(super) listing: Listing,
    pub(super) spend: Spend,
    pub(super) tool_calls: u64,
    pub(super) has_approvals: bool,
    pub(super) has_sub_agents: bool,
    pub(super) models: Vec<String>,
    pub(super) tools: Vec<ToolUse>,
    pub(super) sources: Vec<Source>,
    /// The latest first.
    pub(super) interruptions: Vec<InterruptionView>,
    /// How many of them are no false alarms, and how many are open.
    pub(super) true_count: usize,
    pub(super) open_count: usize,
    /// Packed, as it is seldom read and takes several times the room otherwise.
    note: Box<[u8]>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ToolUse {
    pub(super) name: String,
    pub(super) has_failed: bool,
}

impl Card {
    /// `note` is that of the whole session.
    pub(super) fn new(
        listing: Listing,
        note: &Note,
        interruptions: Vec<InterruptionView>,
    ) -> Result<Self> {
        let session = &listing.session;
        let rows = note.sheet.rows.iter().chain(&note.sheet.replayed_rows);
        let mut all = Tally::default();
        all.add_rows(session, rows.clone());
        let models = rows.clone().filter_map(|row| row.place.model.clone());
        let tools = rows.filter_map(|row| {
            Some(ToolUse {
                name: row.place.tool.clone()?,
                has_failed: row.figures.tool_failures > 0,
            })
        });
        let ruled = |ruling| interruptions.iter().filter(|it| it.ruling() == ruling).count();
        Ok(Self {
            spend: all.figures.spend,
            tool_calls: all.figures.tool_calls,
            has_approvals: all.figures.approvals > 0,
            has_sub_agents: note.sheet.time.sub_agent_ms > 0,
            models: distinct(models),
            tools: distinct(tools),
            sources: note.sheet.deliveries.0.iter().map(|delivery| delivery.source).collect(),
            true_count: ruled(None) + ruled(Some(Ruling::Resolved)),
            open_count: ruled(None),
            interruptions,
            note: note.pack()?.into(),
            listing: Listing { memo: None, ..listing },
        })
    }

    pub(super) fn session(&self) -> &Session {
        &self.listing.session
    }

    /// `None` if any of its calls came for free from another session.
    pub(super) fn own_cost(&self) -> Option<f64> {
        self.spend.totals.cost_usd.filter(|_| self.spend.totals.replayed_calls == 0)
    }

    pub(super) fn is_within(&self, period: Period) -> bool {
        period.covers(self.session().started_at, self.session().last_seen_at)
    }

    pub(super) fn note(&self) -> Result<Note> {
        Note::unpack(&self.note)
    }

    /// Without the false alarms.
    pub(super) fn true_interruptions(&self) -> impl Iterator<Item = &InterruptionView> {
        self.interruptions.iter().filter(|found| found.ruling() != Some(Ruling::FalseAlarm))
    }
}

fn distinct<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    Vec::from_iter(BTreeSet::from_iter(items))
}
