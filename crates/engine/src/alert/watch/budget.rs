//! Rules on tokens or cost.
//!
//! A count is what `wakeline token` would say, and takes longer the more there is to count. So one
//! is made at once only where this process's own calls may have reached the limit. What other
//! processes add is found by counts that get a small share of the time.

use std::rc::Rc;
use std::time::Instant;

use anyhow::Result;
use hashlink::LruCache;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use wakeline_model::{Session, SessionId, Step, StepId, Totals};
use wakeline_store::{Period, SessionFilter};

use super::meter::Meter;
use super::{Look, News, Watch};
use crate::alert::{Alert, AlertKind, Budget, Limit, Per, Spent};
use crate::read::Grouping;

/// One that is forgotten is counted again.
const REMEMBERED_ACCOUNTS: usize = 16 * 1024;
/// After counts that were not urgent, it rests this many times as long as they took.
const REST: u32 = 50;

pub(super) struct Spending {
    budget: Budget,
    meters: LruCache<Account, Meter<(Rc<Session>, StepId)>>,
    /// The sessions whose earlier calls are on the meters.
    in_scope: LruCache<SessionId, ()>,
    is_behind: bool,
    rests_until: Instant,
}

/// What the limit applies to: a session, or a period.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
struct Account {
    session: Option<SessionId>,
    since: Option<Timestamp>,
    until: Option<Timestamp>,
}

impl Spending {
    pub(super) fn new(budget: Budget) -> Self {
        let meters = LruCache::new(REMEMBERED_ACCOUNTS);
        let in_scope = LruCache::new(REMEMBERED_ACCOUNTS);
        Self { budget, meters, in_scope, is_behind: false, rests_until: Instant::now() }
    }

    fn add_news(&mut self, look: &Look<'_, '_>) -> Result<()> {
        for (session, call) in look.calls() {
            if self.in_scope.get(&session.id).is_some() {
                self.add(session, call.step, call.totals(look.reader))?;
            }
        }
        for News { session, .. } in &look.news {
            if self.in_scope.get(&session.id).is_none() {
                self.add_stored(look, session)?;
                self.in_scope.insert(session.id.clone(), ());
            }
        }
        Ok(())
    }

    /// The tag or agent that brings a session into the rule's scope may come after its calls.
    fn add_stored(&mut self, look: &Look<'_, '_>, session: &Rc<Session>) -> Result<()> {
        let since = self.budget.per.period(look.since, &TimeZone::system())?.since;
        let (id, period) = (Some(session.id.clone()), Period { since, until: None });
        let filter = SessionFilter { session: id, period, ..look.rule.scope.filter() };
        let mut calls = Vec::new();
        let filter = look.reader.scoped(&filter);
        look.reader.store.visit_calls(&filter, &mut |_, call| calls.push(call.clone()))?;
        calls.sort_by_key(|call| call.started_at);
        calls.iter().try_for_each(|call| self.add(session, call, &look.reader.totals(call)))
    }

    fn add(&mut self, session: &Rc<Session>, call: &Step, totals: &Totals) -> Result<()> {
        let Budget { limit, per } = self.budget;
        let Period { since, until } = per.period(call.started_at, &TimeZone::system())?;
        let own = (per == Per::Session).then(|| session.id.clone());
        let account = Account { session: own, since, until };
        let mut meter = self.meters.remove(&account).unwrap_or_else(|| Meter::new(limit.amount()));
        meter.add(limit.used_by(totals).unwrap_or_default(), (Rc::clone(session), call.id.clone()));
        self.is_behind |= meter.is_behind();
        self.meters.insert(account, meter);
        Ok(())
    }
}

impl Watch for Spending {
    fn look(&mut self, look: &mut Look<'_, '_>) -> Result<()> {
        self.add_news(look)?;
        if !self.is_behind {
            return Ok(());
        }
        let started_at = Instant::now();
        let has_time = look.is_closing || started_at >= self.rests_until;
        for (account, meter) in self.meters.iter_mut() {
            if meter.may_be_spent() || (has_time && meter.is_behind()) {
                let totals = account.count(look)?;
                let used = self.budget.limit.used_by(&totals).unwrap_or_default();
                if let Some((session, step)) = meter.set(used) {
                    report(look, self.budget, account, &totals, &session, &step);
                }
            }
        }
        if has_time {
            (self.is_behind, self.rests_until) =
                (false, Instant::now() + started_at.elapsed() * REST);
        }
        Ok(())
    }

    fn is_waiting(&self) -> bool {
        self.is_behind
    }
}

impl Account {
    fn count(&self, look: &Look<'_, '_>) -> Result<Totals> {
        let (scope, period) = (&look.rule.scope, Period { since: self.since, until: self.until });
        let filter = SessionFilter { session: self.session.clone(), period, ..scope.filter() };
        let folders = look.reader.spending(filter, Grouping::Folder, &TimeZone::UTC)?.groups;
        let in_reach = folders.iter().filter(|it| scope.reach.covers(it.key.as_deref()));
        Ok(in_reach.map(|folder| folder.totals).sum())
    }
}

fn report(
    look: &mut Look<'_, '_>,
    budget: Budget,
    account: &Account,
    totals: &Totals,
    session: &Session,
    step: &StepId,
) {
    let Budget { limit, per } = budget;
    let (kind, unpriced) = match limit {
        Limit::Dollars(_) => (AlertKind::CostBudget, totals.unpriced_calls),
        Limit::Tokens(_) => (AlertKind::TokenBudget, 0),
    };
    let is_whole = unpriced + totals.unreported_calls() + totals.partial_calls == 0;
    let used = limit.used_by(totals).unwrap_or_default();
    let when = if per == Per::Day { "today".to_owned() } else { format!("this {per}") };
    let summary = format!(
        "{}{} used {when}, and the limit is {limit}",
        if is_whole { "" } else { "At least " },
        limit.with(used),
    );
    let alert = Alert {
        subject: look.rule.scope.model.clone(),
        spending: Some(Spent { used, limit: limit.amount(), per }),
        ..look.alert(kind, summary, session, Some(step))
    };
    // A new limit is a new cause.
    let limit = format!("{kind} {} per {per}", limit.amount());
    let since = account.since.map(|since| since.to_string()).unwrap_or_default();
    look.find_once(
        &[&limit, &since, account.session.as_ref().map_or("", SessionId::as_str)],
        alert,
    );
}
