//! Decides when a round is due, and what the user has to hear.

use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use tracing::debug;

use super::limits::{Fill, Limits};
use super::order::Order;
use super::pruning::{Mode, Pruned, round};
use super::relay::Relay;
use super::shift::{CutShort, Shift, Standing, is_pruning};
use super::{bulletin, log, relay, reserve, size};
use crate::Home;
use crate::config::Settings;

/// A store that is already large when the user is warned stays whole for this long,
const WARNING_LASTS: SignedDuration = SignedDuration::from_hours(24);
/// unless it grows by this many per cent of the limit.
const GROWTH_AFTER_WARNING: u64 = 5;
const BETWEEN_TIMED_ROUNDS: SignedDuration = SignedDuration::from_hours(1);
const BETWEEN_LOOKS_AT_THE_CLOCK: Duration = Duration::from_mins(5);
/// After a round that could not make room, this many times its length pass before the next.
const REST: u32 = 20;
const SHORTEST_REST: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub enum Notice {
    /// Nothing has ever been pruned, and soon will be.
    Nearing(Fill),
    Pruned(Pruned),
    /// The erasure of this had been cut short, and is now complete.
    Erased(String),
    /// What must stay passes the limit, so only metadata is recorded.
    Full(Fill),
    /// Content is recorded again.
    Relieved,
    /// The process cannot end until the store is within its limit.
    Lingering,
    Failed(anyhow::Error),
}

pub(super) struct Caretaker {
    home: Home,
    settings: Settings,
    limits: Limits,
    relay: Option<Relay>,
    bytes_at_start: Option<u64>,
    /// Read when the store first nears its limit.
    standing: Option<Standing>,
    is_full: bool,
    has_failed: bool,
    rests_until: Instant,
    next_look_at_clock: Instant,
    next_look_for_order: Instant,
}

impl Caretaker {
    pub(super) fn new(home: &Home, settings: &Settings) -> Self {
        Self {
            home: home.clone(),
            settings: settings.clone(),
            limits: settings.retention(home),
            relay: home.is_on_clickhouse().then(|| Relay::new(home)),
            bytes_at_start: home.duty().is_on().then(|| size::size(home)),
            standing: None,
            is_full: false,
            has_failed: false,
            rests_until: Instant::now(),
            next_look_at_clock: Instant::now(),
            next_look_for_order: Instant::now(),
        }
    }

    /// Says how things stand, and prunes nothing.
    pub(super) fn greet(&mut self, tell: &dyn Fn(Notice)) {
        if self.home.duty().is_on()
            && let Err(error) = self.take_stock(tell)
        {
            debug!(%error, "the next look will tell of it");
        }
    }

    /// Costs a few `stat`s, unless something is due. Of a run of failures it tells the first.
    pub(super) fn look(&mut self, tell: &dyn Fn(Notice), goes_on: &dyn Fn() -> bool) {
        if let Some(Err(error)) = self.relay.as_mut().map(Relay::look) {
            debug!(%error, "recorders here may miss a sweep");
        }
        let is_due = self.home.duty().is_on() && self.home.store_identity().is_some();
        if !is_due || (self.has_failed && self.is_resting()) {
            return;
        }
        if let Err(error) = reserve::keep(&self.home) {
            debug!(%error, "a full disk would leave no room to prune");
        }
        match self.tend(tell, goes_on) {
            Ok(()) => self.has_failed = false,
            Err(error) if error.is::<CutShort>() => {}
            Err(error) => {
                self.rests_until = Instant::now() + SHORTEST_REST;
                if !std::mem::replace(&mut self.has_failed, true) {
                    tell(Notice::Failed(error));
                }
            }
        }
    }

    fn tend(&mut self, tell: &dyn Fn(Notice), goes_on: &dyn Fn() -> bool) -> Result<()> {
        log::trim(&self.home, self.limits)?;
        if self.finds_order_left()
            && let Some(subject) =
                Order::resume(&mut Shift::begin(&self.home, goes_on)?, &self.settings)?
        {
            tell(Notice::Erased(subject));
        }
        let needs_room = self.take_stock(tell)?.is_some_and(|fill| self.needs_room(fill));
        if !needs_room && !self.is_time()? {
            return Ok(());
        }
        let start = Instant::now();
        let pruned = round(Shift::begin(&self.home, goes_on)?, &self.settings, Mode::Routine)?;
        if !pruned.is_nothing() {
            tell(Notice::Pruned(pruned));
        }
        if self.take_stock(tell)?.is_some_and(|fill| fill.reaches(Fill::PRUNED_AT)) {
            self.rests_until = Instant::now() + (start.elapsed() * REST).max(SHORTEST_REST);
        }
        Ok(())
    }

    fn take_stock(&mut self, tell: &dyn Fn(Notice)) -> Result<Option<Fill>> {
        let fill = self.limits.fill(&self.home);
        // The limit may have been raised.
        if !fill.is_some_and(|fill| fill.reaches(Fill::PRUNED_AT)) && bulletin::is_full(&self.home)
        {
            bulletin::post(&self.home, false)?;
            relay::spread(&self.home, self.home.open_store()?.as_mut())?;
        }
        let was_full = std::mem::replace(&mut self.is_full, bulletin::is_full(&self.home));
        match (was_full, fill.filter(|_| self.is_full)) {
            (false, Some(fill)) => tell(Notice::Full(fill)),
            (true, None) => tell(Notice::Relieved),
            _ => {}
        }
        if let Some(fill) = fill.filter(|it| it.reaches(Fill::WARNED_AT) && self.standing.is_none())
        {
            self.standing = Some(self.warn(fill, tell)?);
        }
        Ok(fill)
    }

    /// Every process does, until the first content has gone.
    fn warn(&self, fill: Fill, tell: &dyn Fn(Notice)) -> Result<Standing> {
        let mut store = self.home.open_store()?;
        if Standing::load(store.as_ref())?.warning.is_none() {
            let warning = Some((Timestamp::now(), self.bytes_at_start.unwrap_or(fill.bytes)));
            Standing::amend(store.as_mut(), |standing| standing.warning = warning)?;
        }
        let standing = Standing::load(store.as_ref())?;
        if !standing.has_pruned && !self.is_full {
            tell(Notice::Nearing(fill));
        }
        Ok(standing)
    }

    fn needs_room(&self, fill: Fill) -> bool {
        let overflows = fill.reaches(Fill::FULL_AT) && !self.is_full;
        fill.reaches(Fill::PRUNED_AT)
            && (overflows || !self.is_resting())
            && self.standing.as_ref().is_some_and(|it| may_prune(it, fill, Timestamp::now()))
    }

    fn is_time(&mut self) -> Result<bool> {
        if !self.limits.is_timed || Instant::now() < self.next_look_at_clock {
            return Ok(false);
        }
        self.next_look_at_clock = Instant::now() + BETWEEN_LOOKS_AT_THE_CLOCK;
        let last = Standing::load(self.home.open_store()?.as_ref())?.last_round_at;
        Ok(last.is_none_or(|at| Timestamp::now().duration_since(at).abs() >= BETWEEN_TIMED_ROUNDS))
    }

    /// A store that cannot be read is for the recorder to tell of.
    fn finds_order_left(&mut self) -> bool {
        if Instant::now() < self.next_look_for_order {
            return false;
        }
        self.next_look_for_order = Instant::now() + BETWEEN_LOOKS_AT_THE_CLOCK;
        let order = self.home.open_store().and_then(|store| Order::pending(store.as_ref()));
        order.is_ok_and(|order| order.is_some()) && !is_pruning(&self.home)
    }

    fn is_resting(&self) -> bool {
        Instant::now() < self.rests_until
    }
}

fn may_prune(standing: &Standing, fill: Fill, now: Timestamp) -> bool {
    let has_lapsed = |(at, bytes): (Timestamp, u64)| {
        now.duration_since(at) >= WARNING_LASTS
            || fill.bytes >= bytes + fill.at(GROWTH_AFTER_WARNING)
    };
    standing.has_pruned || standing.warning.is_some_and(has_lapsed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_store_that_was_large_before_the_warning_gets_a_day_unless_it_grows() {
        let warned_at = Timestamp::UNIX_EPOCH;
        let standing = Standing { warning: Some((warned_at, 500)), ..Standing::default() };
        let may = |(bytes, hours)| {
            let now = warned_at + SignedDuration::from_hours(hours);
            may_prune(&standing, Fill { bytes, limit: 100 }, now)
        };
        assert_eq!([(504, 23), (504, 24), (505, 0)].map(may), [false, true, true]);
    }
}
