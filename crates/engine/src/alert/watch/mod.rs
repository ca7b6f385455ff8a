//! Holds what has arrived against the rules. Each kind of condition is one [`Watch`].

mod approvals;
mod blindness;
mod budget;
mod causes;
mod halts;
mod interruptions;
mod loss;
mod meter;
mod news;
mod silence;

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use wakeline_model::{DigestKey, Mark, Project, Session, StepId};
use wakeline_store::alerts::Cause;

use self::approvals::Approvals;
pub(super) use self::approvals::Wait;
use self::blindness::Blindness;
use self::budget::Spending;
use self::halts::Halts;
use self::interruptions::Interruptions;
use self::loss::{Loss, StoreOutages};
use self::news::{NewCall, News};
use self::silence::Silence;
use super::journal::{Arrival, Outage};
use super::{Alert, AlertKind, Condition, Plan, Rule};
use crate::read::Reader;

/// A cause that never lets up is told of again after this long.
const LONGEST_EPISODE: SignedDuration = SignedDuration::from_hours(24);

pub(super) struct Watches<'a> {
    plan: &'a Plan,
    /// Every rule holds for each project apart.
    watches: BTreeMap<Project, Vec<Post<'a>>>,
    outages: StoreOutages,
}

type Post<'a> = (&'a Rule, Box<dyn Watch>);

/// An alert, unless the store knows its cause already.
pub(super) struct Finding<'a> {
    pub(super) rule: &'a Rule,
    pub(super) cause: Cause,
    pub(super) alert: Alert,
}

#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub(super) now: Timestamp,
    /// Anything earlier is history.
    pub(super) since: Timestamp,
    /// No later look is in sight.
    pub(super) is_closing: bool,
}

trait Watch {
    /// After an error it is shown the same news again.
    fn look(&mut self, look: &mut Look<'_, '_>) -> Result<()>;

    /// Whether time alone may bring it to a finding.
    fn is_waiting(&self) -> bool {
        false
    }
}

/// One rule's look at what is new.
struct Look<'l, 'a> {
    plan: &'a Plan,
    rule: &'a Rule,
    reader: &'l Reader,
    /// Of the sessions that the rule covers.
    news: Vec<&'l News<'l>>,
    now: Timestamp,
    since: Timestamp,
    is_closing: bool,
    findings: &'l mut Vec<Finding<'a>>,
}

impl<'a> Watches<'a> {
    pub(super) fn of(plan: &'a Plan) -> Self {
        Self { plan, watches: BTreeMap::new(), outages: StoreOutages::default() }
    }

    pub(super) fn is_waiting(&self) -> bool {
        self.watches.values().flatten().any(|(_, watch)| watch.is_waiting())
    }

    pub(super) fn look(
        &mut self,
        reader: &mut Reader,
        arrivals: &[Arrival],
        Moment { now, since, is_closing }: Moment,
        findings: &mut Vec<Finding<'a>>,
    ) -> Result<()> {
        let plan = self.plan;
        if !arrivals.is_empty() && plan.rules.iter().any(interruptions::wants_cost_spikes) {
            reader.store.weigh_costs()?;
        }
        for Arrival { project, .. } in arrivals {
            self.watches.entry(project.clone()).or_insert_with(|| posts(plan));
        }
        for (project, posts) in &mut self.watches {
            reader.turn_to(project);
            let all = News::of(arrivals, reader)?;
            for (rule, watch) in posts {
                let news = all.iter().filter(|it| rule.scope.covers(&it.session.labels)).collect();
                let mut found = Vec::new();
                let mut look =
                    Look { plan, rule, reader, news, now, since, is_closing, findings: &mut found };
                let outcome = watch.look(&mut look);
                findings.extend(found.into_iter().map(|finding| finding.in_project(project)));
                outcome?;
            }
        }
        Ok(())
    }

    /// For what never reached the store.
    pub(super) fn on_loss(&self, summary: &str, now: Timestamp) -> Vec<Finding<'a>> {
        loss::findings(self.plan, summary, now)
    }

    /// These cannot go through the store.
    pub(super) fn on_outage(
        &mut self,
        outage: Option<Outage>,
        now: Timestamp,
        is_closing: bool,
    ) -> Vec<Finding<'a>> {
        let news = self.outages.news(outage, self.plan.quiet_for, now, is_closing);
        news.map_or(Vec::new(), |summary| self.on_loss(&summary, now))
    }
}

impl Finding<'_> {
    /// One project's trouble is no repeat of another's.
    fn in_project(self, project: &Project) -> Self {
        if project.is_default() {
            return self;
        }
        let Self { rule, cause, alert } = self;
        let own = |shared: Mark| mark(&[project.as_str(), &shared.0.to_string()]);
        let cause = Cause { mark: own(cause.mark), part_of: cause.part_of.map(own), ..cause };
        Self { rule, cause, alert: alert.in_project(project) }
    }
}

fn posts(plan: &Plan) -> Vec<Post<'_>> {
    let rules = plan.rules.iter();
    rules.flat_map(|rule| watches(&rule.condition).into_iter().map(move |it| (rule, it))).collect()
}

fn watches(condition: &Condition) -> Vec<Box<dyn Watch>> {
    match *condition {
        Condition::Interruption { ref kinds, at_least } => {
            let interruptions = Box::new(Interruptions::new(kinds.clone(), at_least));
            // A halt is of the highest severity.
            if kinds.is_empty() {
                vec![interruptions, Box::new(Halts)]
            } else {
                vec![interruptions]
            }
        }
        Condition::Budget(budget) => {
            vec![Box::new(Spending::new(budget)), Box::new(Blindness::new(budget))]
        }
        Condition::Silence { length, source } => vec![Box::new(Silence::new(length, source))],
        Condition::Halt => vec![Box::new(Halts)],
        Condition::Approval => vec![Box::new(Approvals)],
        Condition::DataLoss => vec![Box::new(Loss)],
    }
}

impl<'l> Look<'l, '_> {
    /// The new calls that the rule covers.
    fn calls(&self) -> impl Iterator<Item = (&'l Rc<Session>, &'l NewCall<'l>)> {
        let of_session = |&news: &&'l News<'l>| news.calls.iter().map(|it| (&news.session, it));
        let calls = self.news.iter().flat_map(of_session);
        calls.filter(|(_, call)| self.rule.scope.covers_model(Some(&call.step.name)))
    }

    fn alert(
        &self,
        kind: AlertKind,
        summary: String,
        session: &Session,
        step: Option<&StepId>,
    ) -> Alert {
        Alert::new(&self.rule.name, kind, summary, self.now).about(session, step, &self.plan.links)
    }

    /// For what happens once to this rule, and is never news again.
    fn find_once(&mut self, what: &[&str], alert: Alert) {
        let origin = self.rule.origin.to_string_lossy();
        let mark = mark(&[&[&*origin, self.rule.name.as_str()], what].concat());
        self.findings.push(Finding { rule: self.rule, cause: once(mark, self.now), alert });
    }

    fn find_recurring(&mut self, what: &[&str], seen_at: Timestamp, alert: Alert) {
        let cause = recurring(mark(what), seen_at.min(self.now), self.plan);
        self.findings.push(Finding { rule: self.rule, cause, alert });
    }
}

/// It is the same cause to every rule, and is news again once it has stayed away.
fn recurring(mark: Mark, seen_at: Timestamp, plan: &Plan) -> Cause {
    let raised_since = seen_at - LONGEST_EPISODE.max(plan.quiet_for);
    Cause { mark, part_of: None, seen_at, raised_since, seen_since: seen_at - plan.quiet_for }
}

fn once(mark: Mark, seen_at: Timestamp) -> Cause {
    let ever = Timestamp::MIN;
    Cause { mark, part_of: None, seen_at, raised_since: ever, seen_since: ever }
}

fn mark(parts: &[&str]) -> Mark {
    DigestKey::new(b"cause", &Project::default()).mark(parts)
}
