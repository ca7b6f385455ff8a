//! Interruptions by their cause, and people's rulings on them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use wakeline_model::{InterruptionId, InterruptionKind, Ruling, Severity};

use super::card::Card;
use super::scope::listed;
use super::shelves::Shelves;
use super::{Catalogue, Missing, Paging, Scope};
use crate::read::InterruptionView;

#[derive(Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct InboxQuery {
    #[param(inline)]
    pub state: Option<State>,
    /// Any of these, with commas between.
    #[serde(default, deserialize_with = "listed")]
    #[param(value_type = Option<String>)]
    pub severity: Vec<Severity>,
    #[serde(rename = "type")]
    pub kind: Option<InterruptionKind>,
    /// The model or tool that it is about; empty for none.
    pub subject: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Open,
    Resolved,
    FalseAlarm,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Cause {
    #[serde(rename = "type")]
    pub kind: InterruptionKind,
    pub subject: Option<String>,
    pub severity: Severity,
    pub interruptions: u64,
    /// With their repeats.
    pub occurrences: u64,
    pub sessions: u64,
    pub wasted_tokens: Option<u64>,
    pub last_at: Timestamp,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct InboxPage {
    pub total: u64,
    /// The latest to show first.
    pub interruptions: Vec<InterruptionView>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Verdict {
    /// Without them, it is for all that the filters take.
    pub ids: Option<Vec<InterruptionId>>,
    /// Null opens them again.
    #[serde(rename = "as", deserialize_with = "Option::deserialize")]
    #[schema(required)]
    pub ruling: Option<Ruling>,
    pub note: Option<String>,
}

/// Each cause is here once for each state, and once for all of them, as sessions do not add up
/// across states.
#[derive(Default)]
pub(super) struct Causes(BTreeMap<(Option<State>, Identity), Cause>);

type Identity = (InterruptionKind, Severity, Option<String>);

impl Catalogue {
    /// The gravest first, and of those the latest.
    pub fn causes(&self, scope: &Scope, query: &InboxQuery) -> Result<Vec<Cause>> {
        let (shelves, reader) = self.current()?;
        let rollups = shelves.rollups(&reader, scope)?;
        let mut all: BTreeMap<&Identity, Cause> = BTreeMap::new();
        for (identity, cause) in
            rollups.iter().flat_map(|(_, rollup)| rollup.causes.matching(query))
        {
            all.entry(identity).and_modify(|sum| sum.add(cause)).or_insert_with(|| cause.clone());
        }
        let mut causes = Vec::from_iter(all.into_values());
        causes.sort_by_key(|cause| Reverse((cause.severity, cause.last_at)));
        Ok(causes)
    }

    pub fn inbox(&self, scope: &Scope, query: &InboxQuery, paging: Paging) -> Result<InboxPage> {
        let (shelves, reader) = self.current()?;
        let mut rollups = shelves.rollups(&reader, scope)?;
        rollups.sort_by_key(|(shelf, _)| Reverse(shelf.last));
        let mut found: Vec<(Reverse<Timestamp>, &InterruptionView)> = Vec::new();
        let (mut total, mut is_full) = (0, false);
        for (shelf, rollup) in rollups {
            let count: u64 = rollup.causes.matching(query).map(|(_, it)| it.interruptions).sum();
            total += count;
            if count > 0 && !is_full {
                let later = found.iter().filter(|(Reverse(at), _)| *at > shelf.last);
                is_full = found.len() >= paging.reach() && later.count() >= paging.reach();
                let own = query.among(shelf.cards_in(scope), scope);
                found.extend(own.map(|it| (Reverse(it.interruption.last_at), it)));
            }
        }
        let page = paging.of(found, |(a, one), (b, other)| {
            a.cmp(b).then_with(|| one.interruption.id.cmp(&other.interruption.id))
        });
        Ok(InboxPage { total, interruptions: page.into_iter().map(|(_, it)| it.clone()).collect() })
    }

    /// Returns those that it has ruled on.
    pub fn rule(
        &self,
        scope: &Scope,
        query: &InboxQuery,
        verdict: Verdict,
    ) -> Result<Vec<InterruptionId>> {
        let (shelves, mut reader) = self.current()?;
        let mut found = match &verdict.ids {
            Some(ids) => named(&shelves, ids)?,
            None => query.among(shelves.cards(scope), scope).cloned().collect(),
        };
        let redact =
            |note: String| crate::redact(&self.readers.home, &self.readers.settings, &note);
        reader.rule_on(&mut found, verdict.ruling, verdict.note.map(redact).transpose()?)?;
        Ok(found.into_iter().map(|it| it.interruption.id).collect())
    }
}

fn named(shelves: &Shelves, ids: &[InterruptionId]) -> Result<Vec<InterruptionView>, Missing> {
    let mut unseen = HashSet::<_>::from_iter(ids);
    let everything = [false, true].map(|scripted| Scope { scripted, ..Scope::default() });
    let all = everything.iter().flat_map(|scope| shelves.cards(scope));
    let all = all.flat_map(|card| &card.interruptions);
    let found = all.filter(|it| unseen.remove(&it.interruption.id)).cloned().collect();
    unseen
        .iter()
        .next()
        .map_or(Ok(found), |id| Err(Missing(format!("there is no interruption `{id}`"))))
}

impl InboxQuery {
    fn among<'a>(
        &'a self,
        cards: impl Iterator<Item = &'a Card>,
        scope: &'a Scope,
    ) -> impl Iterator<Item = &'a InterruptionView> {
        cards.flat_map(|card| &card.interruptions).filter(|found| {
            let it = &found.interruption;
            self.takes_cause(it.kind, it.severity, &it.subject)
                && self.state.is_none_or(|state| state == State::of(found))
                && scope.shows(found)
        })
    }

    fn takes_cause(
        &self,
        kind: InterruptionKind,
        severity: Severity,
        subject: &Option<String>,
    ) -> bool {
        self.kind.is_none_or(|wanted| wanted == kind)
            && (self.severity.is_empty() || self.severity.contains(&severity))
            && self
                .subject
                .as_ref()
                .is_none_or(|wanted| wanted == subject.as_deref().unwrap_or_default())
    }
}

impl State {
    fn of(found: &InterruptionView) -> Self {
        match found.ruling() {
            None => Self::Open,
            Some(Ruling::Resolved) => Self::Resolved,
            Some(Ruling::FalseAlarm) => Self::FalseAlarm,
        }
    }
}

impl Causes {
    pub(super) fn add_session<'a>(&mut self, found: impl Iterator<Item = &'a InterruptionView>) {
        let mut seen = BTreeSet::new();
        for (state, found) in found.flat_map(|it| [(None, it), (Some(State::of(it)), it)]) {
            let mut cause = Cause::of(found);
            let key = (state, (cause.kind, cause.severity, cause.subject.clone()));
            cause.sessions = u64::from(seen.insert(key.clone()));
            self.0.entry(key).and_modify(|sum| sum.add(&cause)).or_insert(cause);
        }
    }

    fn matching<'a>(
        &'a self,
        query: &'a InboxQuery,
    ) -> impl Iterator<Item = (&'a Identity, &'a Cause)> {
        self.0.iter().filter_map(|((state, identity), cause)| {
            let (kind, severity, subject) = identity;
            (*state == query.state && query.takes_cause(*kind, *severity, subject))
                .then_some((identity, cause))
        })
    }

    pub(super) fn open(&self) -> u64 {
        let open = self.0.iter().filter(|((state, _), _)| *state == Some(State::Open));
        open.map(|(_, cause)| cause.interruptions).sum()
    }
}

impl Cause {
    fn of(InterruptionView { interruption: it, .. }: &InterruptionView) -> Self {
        Self {
            kind: it.kind,
            subject: it.subject.clone(),
            severity: it.severity,
            interruptions: 1,
            occurrences: it.count,
            sessions: 1,
            wasted_tokens: it.wasted_tokens,
            last_at: it.last_at,
        }
    }

    fn add(&mut self, more: &Self) {
        self.interruptions += more.interruptions;
        self.occurrences += more.occurrences;
        self.sessions += more.sessions;
        let wasted = self.wasted_tokens.into_iter().chain(more.wasted_tokens);
        self.wasted_tokens = wasted.reduce(u64::saturating_add);
        self.last_at = self.last_at.max(more.last_at);
    }
}
