//! What went wrong: one by one, and added up.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::{Result, anyhow, bail};
use jiff::Timestamp;
use serde::Serialize;
use wakeline_model::{Interruption, InterruptionId, Resolution, Ruling, SessionId, Severity};
use wakeline_store::{Case, Listing};

use super::views::ShownInterruption;
use super::{InterruptionFilter, Period, Reader};

const MOST_CANDIDATES: usize = 10;

#[derive(Debug, Clone, Serialize, utoipa::ToSchema)]
pub struct InterruptionView {
    pub session_id: SessionId,
    pub session_title: Option<String>,
    pub agent: Option<String>,
    #[serde(flatten, serialize_with = "ShownInterruption::serialize")]
    #[schema(value_type = ShownInterruption)]
    pub interruption: Interruption,
    /// `None` while it is open.
    pub resolution: Option<Resolution>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[derive(strum::Display, strum::EnumString, strum::VariantNames)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum InterruptionGrouping {
    Type,
    /// The type, with the model or tool that it is about.
    Cause,
    Severity,
    Agent,
    Session,
}

#[derive(Debug, Serialize)]
pub struct InterruptionStats {
    pub period: Period,
    pub by: InterruptionGrouping,
    pub total: InterruptionGroup,
    /// The gravest first, and of those the most frequent.
    pub groups: Vec<InterruptionGroup>,
}

#[derive(Debug, Serialize)]
pub struct InterruptionGroup {
    pub key: Option<String>,
    /// The highest.
    pub severity: Option<Severity>,
    pub interruptions: usize,
    /// With their repeats.
    pub occurrences: u64,
    pub sessions: usize,
    pub open: usize,
    pub false_alarms: usize,
    /// Interruptions of different types may rest on the same steps, so this can count a call twice.
    pub wasted_tokens: Option<u64>,
    pub last_at: Option<Timestamp>,
    pub latest_id: Option<InterruptionId>,
}

impl From<Case> for InterruptionView {
    fn from(Case { session, title, agent, interruption, resolution }: Case) -> Self {
        Self { session_id: session, session_title: title, agent, interruption, resolution }
    }
}

impl Reader {
    pub fn interruptions(&self, filter: &InterruptionFilter) -> Result<Vec<InterruptionView>> {
        let filter = InterruptionFilter { project: self.project.clone(), ..filter.clone() };
        Ok(self.store.cases(&filter)?.into_iter().map(InterruptionView::from).collect())
    }

    /// The latest of each first.
    pub(super) fn interruptions_in(
        &self,
        sessions: &[&Listing],
    ) -> Result<HashMap<SessionId, Vec<InterruptionView>>> {
        let editions = Vec::from_iter(sessions.iter().map(|listing| listing.edition));
        let mut found = HashMap::<_, Vec<_>>::new();
        for case in self.store.cases_in(&self.project, &editions)? {
            found.entry(case.session.clone()).or_default().push(case.into());
        }
        Ok(found)
    }

    /// The earliest first.
    pub(super) fn interruptions_of(&self, session: &SessionId) -> Result<Vec<InterruptionView>> {
        let own = InterruptionFilter { session: Some(session.clone()), ..Default::default() };
        let mut found = self.interruptions(&own)?;
        found.reverse();
        Ok(found)
    }

    /// By its id, or a unique start of that.
    pub fn interruption(&self, reference: &str) -> Result<InterruptionView> {
        let (id, limit) = (Some(reference.to_owned()), Some(MOST_CANDIDATES));
        let mut found =
            self.interruptions(&InterruptionFilter { id, limit, ..Default::default() })?;
        let ids = Vec::from_iter(found.iter().map(|it| it.interruption.id.as_str()));
        if ids.iter().any(|id| *id != ids[0]) {
            bail!("several interruptions start with `{reference}`: {}", ids.join(", "));
        }
        found.pop().filter(|_| !reference.is_empty()).ok_or_else(|| {
            anyhow!(
                "no interruption starts with `{reference}`; `wakeline interruption list` lists them"
            )
        })
    }

    /// With no ruling, opens them again.
    pub fn rule_on(
        &mut self,
        found: &mut [InterruptionView],
        ruling: Option<Ruling>,
        note: Option<String>,
    ) -> Result<()> {
        let resolution = ruling.map(|ruling| Resolution { ruling, at: self.now, note });
        let interruptions = Vec::from_iter(found.iter().map(|it| &it.interruption));
        self.store.resolve(&self.project, &interruptions, resolution.as_ref())?;
        found.iter_mut().for_each(|it| it.resolution.clone_from(&resolution));
        Ok(())
    }

    pub fn interruption_stats(
        &self,
        filter: &InterruptionFilter,
        by: InterruptionGrouping,
    ) -> Result<InterruptionStats> {
        let all = self.interruptions(filter)?;
        let mut members: BTreeMap<_, Vec<_>> = BTreeMap::new();
        all.iter().for_each(|found| members.entry(by.key(found)).or_default().push(found));
        let mut groups =
            Vec::from_iter(members.into_iter().map(|(key, it)| InterruptionGroup::of(key, &it)));
        groups.sort_by_key(|group| Reverse((group.severity, group.interruptions)));
        let total = InterruptionGroup::of(None, &Vec::from_iter(&all));
        Ok(InterruptionStats { period: filter.period, by, total, groups })
    }
}

impl InterruptionView {
    pub fn ruling(&self) -> Option<Ruling> {
        self.resolution.as_ref().map(|resolution| resolution.ruling)
    }
}

impl InterruptionGrouping {
    fn key(self, found: &InterruptionView) -> Option<String> {
        let Interruption { kind, severity, subject, .. } = &found.interruption;
        match (self, subject) {
            (Self::Cause, Some(subject)) => Some(format!("{kind} {subject}")),
            (Self::Type | Self::Cause, _) => Some(kind.to_string()),
            (Self::Severity, _) => Some(severity.to_string()),
            (Self::Agent, _) => found.agent.clone(),
            (Self::Session, _) => Some(found.session_id.to_string()),
        }
    }
}

impl InterruptionGroup {
    fn of(key: Option<String>, members: &[&InterruptionView]) -> Self {
        let interruptions = || members.iter().map(|found| &found.interruption);
        let ruled = |ruling| members.iter().filter(|found| found.ruling() == ruling).count();
        let real = members.iter().filter(|found| found.ruling() != Some(Ruling::FalseAlarm));
        let latest = interruptions().max_by_key(|it| it.last_at);
        Self {
            key,
            severity: interruptions().map(|it| it.severity).max(),
            interruptions: members.len(),
            occurrences: interruptions().map(|it| it.count).sum(),
            sessions: HashSet::<_>::from_iter(members.iter().map(|it| &it.session_id)).len(),
            open: ruled(None),
            false_alarms: ruled(Some(Ruling::FalseAlarm)),
            wasted_tokens: real
                .filter_map(|it| it.interruption.wasted_tokens)
                .reduce(u64::saturating_add),
            last_at: latest.map(|it| it.last_at),
            latest_id: latest.map(|it| it.id.clone()),
        }
    }
}
