//! Rules on an interruption's type or severity.

use anyhow::Result;
use hashlink::LruCache;
use jiff::Timestamp;
use wakeline_model::{Interruption, InterruptionId, InterruptionKind, Mark, Session, Severity};
use wakeline_store::SessionFilter;
use wakeline_store::alerts::Cause;

use super::causes::{cause, outage_behind};
use super::{Finding, Look, Watch, recurring};
use crate::alert::{Alert, AlertKind, Condition, Rule};

/// It only saves writes: the store knows a repeat of one that is forgotten here.
const REMEMBERED: usize = 16 * 1024;

pub(super) struct Interruptions {
    kinds: Vec<InterruptionKind>,
    at_least: Severity,
    /// When each had last shown, as of the last look.
    seen: LruCache<InterruptionId, Timestamp>,
}

impl Interruptions {
    pub(super) fn new(kinds: Vec<InterruptionKind>, at_least: Severity) -> Self {
        Self { kinds, at_least, seen: LruCache::new(REMEMBERED) }
    }

    fn is_news(&mut self, found: &Interruption) -> bool {
        found.severity >= self.at_least
            && (self.kinds.is_empty() || self.kinds.contains(&found.kind))
            && self.seen.get(&found.id) != Some(&found.last_at)
    }
}

impl Watch for Interruptions {
    fn look(&mut self, look: &mut Look<'_, '_>) -> Result<()> {
        let (store, since) = (&look.reader.store, look.since);
        let sessions = look.news.clone().into_iter().map(|news| &news.session);
        // A replay is run to see what went wrong again.
        for session in sessions.filter(|session| !session.is_replay()) {
            let recent = store.recent_interruptions(look.reader.project(), &session.id, since)?;
            for (found, call) in &recent {
                let model = call.as_ref().map(|call| call.name.as_str());
                if self.is_news(found) && is_of_model(look, session, model)? {
                    self.seen.insert(found.id.clone(), found.last_at);
                    // A rule that names a type is always told of it.
                    let outage = outage_behind(found, call.as_ref(), session, &recent);
                    let part_of = outage.filter(|_| self.kinds.is_empty());
                    report(look, session, found, cause(found, call.as_ref(), session), part_of);
                }
            }
        }
        Ok(())
    }
}

pub(super) fn wants_cost_spikes(rule: &Rule) -> bool {
    let Condition::Interruption { kinds, .. } = &rule.condition else { return false };
    kinds.is_empty() || kinds.contains(&InterruptionKind::CostSpike)
}

/// A call is of its own model, and anything else of each that its session has called.
fn is_of_model(look: &Look<'_, '_>, session: &Session, model: Option<&str>) -> Result<bool> {
    let scope = &look.rule.scope;
    if model.is_some() || scope.model.is_none() {
        return Ok(scope.covers_model(model));
    }
    let filter = SessionFilter { session: Some(session.id.clone()), ..scope.filter() };
    Ok(!look.reader.matching(filter)?.is_empty())
}

fn report(
    look: &mut Look<'_, '_>,
    session: &Session,
    found: &Interruption,
    mark: Mark,
    part_of: Option<Mark>,
) {
    let Interruption { id, kind, severity, last_at, step, subject, summary, .. } = found.clone();
    let alert = Alert {
        severity,
        subject,
        interruption_id: Some(id),
        ..look.alert(AlertKind::Interruption(kind), summary, session, step.as_ref())
    };
    let cause = Cause { part_of, ..recurring(mark, last_at.min(look.now), look.plan) };
    look.findings.push(Finding { rule: look.rule, cause, alert });
}
