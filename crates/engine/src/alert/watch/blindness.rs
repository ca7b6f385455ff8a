//! A rule on tokens or cost that cannot count a call says so, once a day for each model.

use std::collections::HashSet;
use std::collections::hash_map::{Entry, HashMap};

use anyhow::Result;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use wakeline_model::{Outcome, Session, SessionId, Step, Totals};
use wakeline_store::{Period, SessionFilter};

use super::{Look, Watch};
use crate::alert::{Alert, AlertKind, Budget, Limit, Per};

/// Time for a log to add a call's usage, or for another source to tell it.
const SETTLING: SignedDuration = SignedDuration::from_secs(5);
/// Sources differ on when a call began.
const LEEWAY: SignedDuration = SignedDuration::from_mins(1);

pub(super) struct Blindness {
    limit: Limit,
    /// Sessions that seem to have a call which cannot be counted.
    suspects: HashMap<SessionId, Suspect>,
    /// The day of which `told` speaks.
    day: Period,
    told: HashSet<(String, Lack)>,
}

struct Suspect {
    since: Timestamp,
    due_at: Timestamp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::IntoStaticStr)]
enum Lack {
    Usage,
    Price,
}

impl Blindness {
    pub(super) fn new(budget: Budget) -> Self {
        let (suspects, day, told) = Default::default();
        Self { limit: budget.limit, suspects, day, told }
    }

    /// What is not told yet. A call that failed has no usage because it used nothing.
    fn lack(&self, step: &Step, totals: &Totals) -> Option<(String, Lack)> {
        let call = step.call().filter(|call| call.outcome == Outcome::Complete)?;
        let lack = if totals.usage.total_tokens().is_none() { Lack::Usage } else { Lack::Price };
        let is_blind = self.limit.used_by(totals).is_none();
        Some((call.name().to_owned(), lack)).filter(|it| is_blind && !self.told.contains(it))
    }

    fn add_news(&mut self, look: &Look<'_, '_>) {
        for (session, call) in look.calls() {
            if self.lack(call.step, call.totals(look.reader)).is_some()
                && let Entry::Vacant(place) = self.suspects.entry(session.id.clone())
            {
                let due_at = if call.source.is_wire() { look.now } else { look.now + SETTLING };
                let since = call.step.started_at.checked_sub(LEEWAY).unwrap_or(Timestamp::MIN);
                place.insert(Suspect { since, due_at });
            }
        }
    }

    fn examine(&mut self, look: &mut Look<'_, '_>, id: &SessionId, since: Timestamp) -> Result<()> {
        let (session, period) = (Some(id.clone()), Period { since: Some(since), until: None });
        let filter = SessionFilter { session, period, ..look.rule.scope.filter() };
        let reader = look.reader;
        Ok(reader.store.visit_calls(&reader.scoped(&filter), &mut |session, step| {
            if let Some((model, lack)) = self.lack(step, &reader.totals(step)) {
                self.report(look, session, step, &model, lack);
                self.told.insert((model, lack));
            }
        })?)
    }

    fn report(
        &self,
        look: &mut Look<'_, '_>,
        session: &Session,
        step: &Step,
        model: &str,
        lack: Lack,
    ) {
        let why = match lack {
            Lack::Usage => "no usage was reported. A stream may need stream_options.include_usage",
            Lack::Price => "no price is known. Set one under [prices.models] in wakeline.toml",
        };
        let summary = format!("The limit of {} is blind to calls to {model}: {why}", self.limit);
        let alert = Alert {
            subject: Some(model.to_owned()),
            ..look.alert(AlertKind::Blind, summary, session, Some(&step.id))
        };
        let day = self.day.since.unwrap_or_default().to_string();
        look.find_once(&["blind", &day, model, lack.into()], alert);
    }
}

impl Watch for Blindness {
    fn look(&mut self, look: &mut Look<'_, '_>) -> Result<()> {
        let today = Per::Day.period(look.now, &TimeZone::system())?;
        if std::mem::replace(&mut self.day, today) != today {
            self.told.clear();
        }
        self.add_news(look);
        let due = self.suspects.iter().filter(|(_, it)| look.is_closing || it.due_at <= look.now);
        for (session, since) in Vec::from_iter(due.map(|(id, it)| (id.clone(), it.since))) {
            self.examine(look, &session, since)?;
            self.suspects.remove(&session);
        }
        Ok(())
    }

    fn is_waiting(&self) -> bool {
        !self.suspects.is_empty()
    }
}
