//! Which calls were under a subscription, and how much of its allowance is left.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use wakeline_analyze::metrics::{Spend, UsageWindow, is_subscription, usage_windows};
use wakeline_model::{Session, Step};

use crate::read::{Period, Reader};

type Headers = BTreeMap<String, String>;

/// What the providers' answers say of one session.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(in crate::read) struct Plans {
    /// By URL: from when on the calls were under a subscription, or no longer.
    changes: BTreeMap<String, Vec<(Timestamp, bool)>>,
    windows: Vec<UsageWindow>,
}

/// The latest word on a window of one user's.
#[derive(Debug, Serialize, utoipa::ToSchema)]
pub struct Allowance {
    pub user: Option<String>,
    #[serde(flatten)]
    pub window: UsageWindow,
}

#[derive(Default)]
pub(in crate::read) struct Allowances(BTreeMap<Whose, UsageWindow>);

/// A provider, a user, a model and a window's name.
type Whose = (String, Option<String>, Option<String>, String);

impl Reader {
    /// `steps` are in order of start.
    pub(in crate::read) fn plans(&self, steps: &[Step]) -> Result<Plans> {
        let mut by_url: BTreeMap<&str, Vec<&Step>> = BTreeMap::new();
        let mut latest = BTreeMap::new();
        for step in steps.iter().filter(|step| !step.is_replayed()) {
            // Other failures come from before the provider looks at the account.
            let Some(call) = step.call().filter(|it| matches!(it.http_status, Some(..300 | 429)))
            else {
                continue;
            };
            let Some(url) = &call.url else { continue };
            by_url.entry(url).or_default().push(step);
            latest.insert((url, &call.model), (step, call));
        }
        let mut plans = Plans::default();
        for (url, calls) in by_url {
            let changes = self.changes_of_plan(url, &calls)?;
            if changes.iter().any(|(_, is_subscription)| *is_subscription) {
                plans.changes.insert(url.to_owned(), changes);
            }
        }
        for (step, call) in latest.into_values() {
            plans.windows.extend(usage_windows(call, &self.response_headers(step)?));
        }
        plans.windows.retain(|window| window.resets_at > self.now);
        Ok(plans)
    }

    pub(in crate::read) fn spend(&self, call: &Step, plans: &Plans) -> Spend {
        let totals = self.totals(call);
        if call.is_replayed() {
            return Spend { totals, ..Spend::default() };
        }
        Spend::of_call(totals, plans.covers(call))
    }

    /// Headers are slow to read, so all are read only if the first and the last disagree.
    fn changes_of_plan(&self, url: &str, calls: &[&Step]) -> Result<Vec<(Timestamp, bool)>> {
        let plan = |step: &&Step| {
            Ok((step.started_at, is_subscription(url, &self.response_headers(step)?)))
        };
        let ends = calls.first().into_iter().chain(calls.last());
        let mut changes: Vec<_> = ends.map(plan).collect::<Result<_>>()?;
        if matches!(changes[..], [(_, first), (_, last)] if first != last) {
            changes = calls.iter().map(plan).collect::<Result<_>>()?;
        }
        changes.dedup_by_key(|(_, is_subscription)| *is_subscription);
        Ok(changes)
    }

    fn response_headers(&self, call: &Step) -> Result<Headers> {
        let key = call.observations().first().filter(|_| call.sources.iter().any(|it| it.is_tap()));
        let seen = key.map(|key| self.store.observation(&self.project, key)).transpose()?.flatten();
        Ok(seen.and_then(|it| Some(it.model_call()?.response_headers.clone())).unwrap_or_default())
    }
}

impl Plans {
    pub(in crate::read) fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.windows.is_empty()
    }

    fn covers(&self, step: &Step) -> bool {
        let changes = step.call().and_then(|call| self.changes.get(call.url.as_ref()?));
        let changes = changes.map_or(&[][..], Vec::as_slice);
        let last = changes.iter().rfind(|(since, _)| *since <= step.started_at);
        last.or(changes.first()).is_some_and(|(_, is_subscription)| *is_subscription)
    }
}

impl Allowances {
    pub(in crate::read) fn see(&mut self, session: &Session, plans: &Plans) {
        for window in &plans.windows {
            let UsageWindow { provider, model, name, .. } = window.clone();
            self.keep_latest((provider, session.labels.user.clone(), model, name), window);
        }
    }

    pub(in crate::read) fn merge(&mut self, other: &Self) {
        other.0.iter().for_each(|(whose, window)| self.keep_latest(whose.clone(), window));
    }

    fn keep_latest(&mut self, whose: Whose, window: &UsageWindow) {
        if self.0.get(&whose).is_none_or(|known| known.seen_at < window.seen_at) {
            self.0.insert(whose, window.clone());
        }
    }

    /// Those not reset since. What the sessions of a past period saw may be long out of date.
    pub(in crate::read) fn current(self, period: Period, now: Timestamp) -> Vec<Allowance> {
        // A period of the last hours ends as the command starts.
        let is_going_on = period.until.is_none_or(|end| now.duration_since(end).as_mins() < 1);
        let current = self.0.into_iter().filter(|(_, it)| is_going_on && it.resets_at > now);
        current.map(|((_, user, ..), window)| Allowance { user, window }).collect()
    }
}
