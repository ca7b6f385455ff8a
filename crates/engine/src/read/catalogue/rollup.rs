//! What some sessions add up to, in a form that adds up further.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use wakeline_analyze::metrics::{Deliveries, Pulse, Sheet, Tally};
use wakeline_model::format_tag;

use super::card::Card;
use super::inbox::Causes;
use super::scope::Scope;
use crate::read::Reader;
use crate::read::stats::{Allowances, Note, rows_by};

#[derive(Default)]
pub(super) struct Rollup {
    pub(super) tallies: Tallies,
    pub(super) pulse: Pulse,
    pub(super) causes: Causes,
    pub(super) allowances: Allowances,
    pub(super) deliveries: Deliveries,
    pub(super) models: BTreeSet<String>,
    pub(super) tags: BTreeSet<String>,
    pub(super) users: BTreeSet<String>,
}

/// The part that holds durations, and so is the slowest to add.
#[derive(Default)]
pub(super) struct Tallies {
    pub(super) total: Tally,
    pub(super) tools: BTreeMap<String, Tally>,
}

impl Tallies {
    pub(super) fn sum<'a>(parts: impl Iterator<Item = &'a Self>) -> Self {
        let mut sum = Self::default();
        for Self { total, tools } in parts {
            sum.total += total;
            tools
                .iter()
                .for_each(|(name, tool)| *sum.tools.entry(name.clone()).or_default() += tool);
        }
        sum.compact();
        sum
    }

    fn compact(&mut self) {
        self.tools.values_mut().chain([&mut self.total]).for_each(|tally| tally.figures.compact());
    }
}

impl Rollup {
    /// Of a session that the period cuts, only the steps within it count.
    pub(super) fn of<'a>(
        reader: &Reader,
        cards: impl Iterator<Item = &'a Card>,
        scope: &Scope,
    ) -> Result<Self> {
        let period = scope.period();
        let (whole, cut): (Vec<_>, Vec<_>) = cards.partition(|card| card.is_within(period));
        let mut rollup = Self::default();
        for card in whole {
            rollup.add(card, card.note()?, scope);
        }
        if !cut.is_empty() {
            let notes =
                reader.notes(&Vec::from_iter(cut.iter().map(|card| &card.listing)), period)?;
            cut.into_iter().zip(notes).for_each(|(card, note)| rollup.add(card, note, scope));
        }
        rollup.tallies.compact();
        Ok(rollup)
    }

    fn add(&mut self, card: &Card, Note { sheet, plans }: Note, scope: &Scope) {
        let session = card.session();
        self.causes.add_session(card.interruptions.iter().filter(|found| scope.shows(found)));
        self.allowances.see(session, &plans);
        self.deliveries += &sheet.deliveries;
        self.models.extend(card.models.iter().cloned());
        self.tags.extend(session.labels.tags.iter().map(format_tag));
        self.users.extend(session.labels.user.clone());
        if !sheet.only_repeats(session) {
            self.add_figures(card, sheet, scope);
        }
    }

    fn add_figures(&mut self, card: &Card, mut sheet: Sheet, scope: &Scope) {
        let session = card.session();
        for found in card.true_interruptions().filter(|it| !session.is_replay() && scope.shows(it))
        {
            sheet.blame(&found.interruption);
        }
        if scope.model.is_some() {
            sheet.keep_models(|model| *model == scope.model);
        }
        self.tallies.total.add_session(session, &sheet);
        for (tool, rows) in rows_by(&sheet, |row| row.place.tool.as_ref()) {
            self.tallies.tools.entry(tool.clone()).or_default().add_tool_rows(session, &rows);
        }
        self.pulse += &sheet.pulse;
    }
}
