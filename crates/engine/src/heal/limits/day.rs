//! What each agent and each user has used today, in this process and in others.

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use anyhow::Result;
use hashlink::LruCache;
use jiff::Zoned;
use jiff::civil::Date;
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use tokio::sync::SetOnce;
use tokio::task::spawn_blocking;
use tokio::time::{sleep, timeout};
use wakeline_heal::limits::{Account, DailyCap, Spender, Used};
use wakeline_model::{Labels, Totals};

use crate::heal::Healer;
use crate::read::{Grouping, Period, Reader, SessionFilter};

/// One that is forgotten comes back with the next count.
const MOST_ACCOUNTS: usize = 16 * 1024;
const FIRST_COUNT_PATIENCE: Duration = Duration::from_secs(5);
const SHORTEST_REST: Duration = Duration::from_secs(1);
/// Between counts, it rests this many times as long as one took.
const REST: u32 = 50;

pub(super) struct Day {
    caps: Vec<DailyCap>,
    accounts: Mutex<LruCache<Key, Standing>>,
    is_counted: SetOnce<()>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    date: Date,
    /// Its place in the list.
    cap: usize,
    /// Those who have none share an account.
    name: Option<String>,
}

#[derive(Default)]
struct Standing {
    account: Account,
    has_been_refused: bool,
}

pub(super) struct Capped {
    pub(super) why: String,
    /// Whether it has not been said before today.
    pub(super) is_news: bool,
}

impl Day {
    pub(super) fn start(healer: &Arc<Healer>, caps: Vec<DailyCap>) -> Arc<Self> {
        let day = Arc::new(Self::new(caps));
        tokio::spawn(keep_counting(Arc::downgrade(&day), Arc::downgrade(healer)));
        day
    }

    fn new(caps: Vec<DailyCap>) -> Self {
        let accounts = Mutex::new(LruCache::new(MOST_ACCOUNTS));
        Self { caps, accounts, is_counted: SetOnce::new() }
    }

    /// So that a process that starts over a cap lets no call through.
    pub(super) async fn first_count(&self) {
        let _ = timeout(FIRST_COUNT_PATIENCE, self.is_counted.wait()).await;
        let _ = self.is_counted.set(());
    }

    pub(super) fn add(&self, labels: &Labels, date: Date, used: Used) {
        self.keys(labels, date).for_each(|key| self.standing(key).account.add(used));
    }

    pub(super) fn capped(&self, labels: &Labels, date: Date) -> Option<Capped> {
        self.keys(labels, date).find_map(|key| {
            let (cap, mut standing) = (&self.caps[key.cap], self.standing(key.clone()));
            let reached = standing.account.reached(cap.ceilings(), Duration::ZERO)?;
            let name = key.name.as_deref().unwrap_or("with no name");
            let why = format!("The {} {name} has reached its daily {reached}", cap.per);
            Some(Capped { why, is_news: !std::mem::replace(&mut standing.has_been_refused, true) })
        })
    }

    pub(super) fn renew(&self, labels: &Labels, date: Date) {
        for key in self.keys(labels, date) {
            let ceilings = self.caps[key.cap].ceilings();
            self.standing(key).account.renew(ceilings, Duration::ZERO);
        }
    }

    fn keys(&self, labels: &Labels, date: Date) -> impl Iterator<Item = Key> {
        (0..self.caps.len()).filter_map(move |cap| match self.caps[cap].per {
            Spender::Agent => self.key(date, cap, labels.agent_name()),
            Spender::User => self.key(date, cap, labels.user.as_deref()),
        })
    }

    fn key(&self, date: Date, cap: usize, name: Option<&str>) -> Option<Key> {
        let applies = self.caps[cap].name.as_deref().is_none_or(|only| Some(only) == name);
        applies.then(|| Key { date, cap, name: name.map(str::to_owned) })
    }

    fn standing(&self, key: Key) -> MappedMutexGuard<'_, Standing> {
        MutexGuard::map(self.accounts.lock(), |all| {
            all.entry(key).or_insert_with(Standing::default)
        })
    }

    /// Blocks.
    fn count(&self, healer: &Healer) -> Result<()> {
        let reader = Reader::as_stored(healer.intake.home(), &healer.settings)?;
        let now = Zoned::now();
        let period = Period { since: Some(now.start_of_day()?.timestamp()), until: None };
        for (per, by) in [(Spender::Agent, Grouping::Agent), (Spender::User, Grouping::User)] {
            let caps = Vec::from_iter((0..self.caps.len()).filter(|&it| self.caps[it].per == per));
            if caps.is_empty() {
                continue;
            }
            let filter = SessionFilter { period, ..SessionFilter::default() };
            for group in reader.spending(filter, by, now.time_zone())?.groups {
                let keys =
                    caps.iter().filter_map(|&it| self.key(now.date(), it, group.key.as_deref()));
                keys.for_each(|key| self.standing(key).account.raise_to(used(&group.totals)));
            }
        }
        Ok(())
    }
}

async fn keep_counting(day: Weak<Day>, healer: Weak<Healer>) {
    while let Some((day, healer)) = day.upgrade().zip(healer.upgrade()) {
        let started = Instant::now();
        let counting = spawn_blocking(move || {
            if let Err(error) = day.count(&healer) {
                healer.warn(format!("the daily caps may leave out other processes: {error:#}"));
            }
            let _ = day.is_counted.set(());
        });
        let _ = counting.await;
        sleep((started.elapsed() * REST).max(SHORTEST_REST)).await;
    }
}

fn used(totals: &Totals) -> Used {
    let usage = totals.usage + totals.estimated_usage.unwrap_or_default();
    Used {
        dollars: totals.cost_usd.unwrap_or_default(),
        tokens: usage.total_tokens().unwrap_or_default(),
        steps: totals.model_calls - totals.failed_calls_without_usage,
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    #[test]
    fn a_cap_holds_only_for_whom_it_names_and_lifts_at_midnight() {
        let day = Day::new(vec![toml::from_str("per='user'\nname='ann'\nmax_steps=1").unwrap()]);
        let [ann, bob] =
            ["ann", "bob"].map(|name| Labels { user: Some(name.into()), ..Labels::default() });
        let (today, step) = (date(2026, 3, 1), Used { steps: 1, ..Used::default() });
        [&ann, &bob].into_iter().for_each(|user| day.add(user, today, step));

        let is_news = |user, date| day.capped(user, date).map(|capped| capped.is_news);
        assert_eq!([is_news(&ann, today), is_news(&ann, today)], [Some(true), Some(false)]);
        assert_eq!([is_news(&bob, today), is_news(&ann, date(2026, 3, 2))], [None, None]);
    }
}
