//! Tokens and cost over a period, in groups.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;
use wakeline_analyze::metrics::{Billing, Spend};
use wakeline_model::{Session, Task, Totals, format_tag};

use super::stats::{Allowance, Allowances};
use super::sums::Stint;
use super::{Period, Reader, SessionFilter};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[derive(strum::Display, strum::EnumString, strum::VariantNames)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Grouping {
    Agent,
    Model,
    Session,
    Task,
    /// A call counts under each tag of its session.
    Tag,
    Folder,
    User,
    Day,
}

#[derive(Debug, Serialize)]
pub struct Spending {
    pub period: Period,
    pub by: Grouping,
    pub total: Total,
    /// The costliest first; days in their own order.
    pub groups: Vec<Group>,
    /// None, unless the period is still going on.
    pub usage_windows: Vec<Allowance>,
    /// The same for the period before, when asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub previous: Option<Box<Spending>>,
}

#[derive(Debug, Serialize)]
pub struct Total {
    #[serde(flatten)]
    pub totals: Totals,
    #[serde(flatten)]
    pub billing: Billing,
    /// Calls that were not recorded, in the sessions that were active in the period.
    pub dropped_calls: u64,
}

#[derive(Debug, Serialize)]
pub struct Group {
    /// `None` for the calls that have no agent, tag, folder and so on.
    pub key: Option<String>,
    /// Of a session or a task.
    pub title: Option<String>,
    #[serde(flatten)]
    pub totals: Totals,
    #[serde(flatten)]
    pub billing: Billing,
}

/// Calls that fall into the same groups.
struct Share<'a> {
    session: &'a Session,
    model: Option<&'a String>,
    at: Timestamp,
    task: Option<&'a Task>,
    spend: Spend,
}

impl Reader {
    /// Scripted sessions and replayed calls are left out. Days are those of `zone`.
    pub fn spending(
        &self,
        filter: SessionFilter,
        by: Grouping,
        zone: &TimeZone,
    ) -> Result<Spending> {
        let filter = SessionFilter { scripted: Some(false), now: self.now, ..filter };
        let (mut all, mut dropped_calls) = (Spend::default(), 0);
        let mut allowances = Allowances::default();
        let mut groups = BTreeMap::new();
        let mut add = |share: Share<'_>| {
            if share.spend.totals.replayed_calls > 0 {
                return;
            }
            all += share.spend;
            for key in by.keys(&share, zone) {
                let new = |key: &Option<String>| Group {
                    key: key.clone(),
                    title: by.title(&share),
                    totals: Totals::default(),
                    billing: Billing::default(),
                };
                let group = groups.entry(key).or_insert_with_key(new);
                group.totals += share.spend.totals;
                group.billing += share.spend.billing;
            }
        };
        for (session, sums) in &self.summed_sessions(&filter)? {
            dropped_calls += session.dropped_calls;
            allowances.see(session, &sums.plans);
            if sums.stints.iter().any(|stint| by.splits(stint, &filter, zone)) {
                let one =
                    SessionFilter { session: Some(session.id.clone()), ..self.scoped(&filter) };
                self.store.visit_calls(&one, &mut |_, step| {
                    let model = step.call().and_then(|call| call.model.as_ref());
                    let (at, task) = (step.started_at, step.task.as_ref());
                    add(Share { session, model, at, task, spend: self.spend(step, &sums.plans) });
                })?;
            } else {
                for stint in sums.stints.iter().filter(|it| filter.period.contains(it.first)) {
                    let (model, at) = (stint.model.as_ref(), stint.first);
                    add(Share { session, model, at, task: None, spend: stint.spend });
                }
            }
        }
        let mut groups: Vec<Group> = groups.into_values().collect();
        if by != Grouping::Day {
            groups.sort_by(|a, b| {
                let cost = |group: &Group| group.totals.cost_usd.unwrap_or_default();
                let tokens = |group: &Group| group.totals.usage.total_tokens();
                cost(b).total_cmp(&cost(a)).then(tokens(b).cmp(&tokens(a)))
            });
        }
        let total = Total { totals: all.totals, billing: all.billing, dropped_calls };
        let usage_windows = allowances.current(filter.period, self.now);
        Ok(Spending { period: filter.period, by, total, groups, usage_windows, previous: None })
    }
}

impl Grouping {
    /// Whether its calls must be looked at one by one.
    fn splits(
        self,
        &Stint { first, last, .. }: &Stint,
        filter: &SessionFilter,
        zone: &TimeZone,
    ) -> bool {
        let mut bounds = filter.period.since.into_iter().chain(filter.period.until);
        self == Self::Task
            || (self == Self::Day
                && zone.to_datetime(first).date() != zone.to_datetime(last).date())
            || filter.model.is_some()
            || bounds.any(|bound| first < bound && bound <= last)
    }

    fn keys(self, share: &Share<'_>, zone: &TimeZone) -> Vec<Option<String>> {
        let labels = &share.session.labels;
        let key = match self {
            Self::Agent => labels.agent_name().map(str::to_owned),
            Self::Model => share.model.cloned(),
            Self::Session => Some(share.session.id.to_string()),
            Self::Task => share.task.map(|task| task.id.to_string()),
            Self::Tag if labels.tags.is_empty() => None,
            Self::Tag => return labels.tags.iter().map(|tag| Some(format_tag(tag))).collect(),
            Self::Folder => labels.folder.clone(),
            Self::User => labels.user.clone(),
            Self::Day => Some(zone.to_datetime(share.at).date().to_string()),
        };
        vec![key]
    }

    fn title(self, share: &Share<'_>) -> Option<String> {
        match self {
            Self::Session => share.session.title.clone(),
            Self::Task => share.task?.title.clone(),
            _ => None,
        }
    }
}
