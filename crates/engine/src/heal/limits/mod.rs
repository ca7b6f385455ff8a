//! Counts each answer, and lets the next call in only while no limit is reached.

mod day;
mod meter;

use std::sync::{Arc, Weak};

use http_body_util::Full;
use jiff::Zoned;
use jiff::civil::Date;
use tokio::time::sleep_until;
use wakeline_decode::refusal;
use wakeline_heal::limits::{Account, Ceilings};
use wakeline_heal::{Action, ActionKind, Mode, Outcome};
use wakeline_model::Labels;
use wakeline_proxy::{Layer, Request, Response, Sending, Upstream, boxed};

use self::day::{Capped, Day};
use self::meter::{Asked, Meter};
use super::{Answer, Call, Healer, Subject};

pub(super) struct Limiter(Arc<Limits>);

pub(super) struct Limits {
    healer: Arc<Healer>,
    ceilings: Ceilings,
    day: Option<Arc<Day>>,
    meter: Meter,
}

/// Held while a session is checked, and handed over. True once a dry run would have ended it.
#[derive(Default)]
struct Gate(Arc<tokio::sync::Mutex<bool>>);

impl Limiter {
    pub(super) fn layer(healer: &Arc<Healer>) -> Option<Arc<dyn Layer>> {
        let settings = healer.settings.limits();
        let (ceilings, has_caps) = (settings.of_session(), !settings.daily.is_empty());
        if ceilings == Ceilings::default() && !has_caps {
            return None;
        }
        let meter = Meter::new(healer, settings.counts_cost());
        let day = has_caps.then(|| Day::start(healer, settings.daily));
        let limits = Arc::new(Limits { healer: Arc::clone(healer), ceilings, day, meter });
        healer.limits.get_or_init(|| Arc::downgrade(&limits));
        if let Some(run) = healer.subjects.run() {
            tokio::spawn(watch_clock(Arc::downgrade(&limits), Arc::clone(run), ceilings));
        }
        Some(Arc::new(Self(limits)))
    }
}

impl Healer {
    /// For a part that asks the model again within one call of the agent.
    pub(super) async fn readmit(&self, call: &Call) -> Result<(), Box<Response>> {
        match self.limits.get().and_then(Weak::upgrade) {
            Some(limits) => limits.admit(call).await,
            None => call.may_go_on().await,
        }
    }
}

impl Layer for Limiter {
    fn send<'a>(&'a self, request: Request, next: &'a dyn Upstream) -> Sending<'a> {
        let Some(call) = Call::of(&request) else { return next.send(request) };
        Box::pin(async move {
            if let Err(refusal) = self.0.admit(&call).await {
                return Ok(*refusal);
            }
            let (limits, subject) = (Arc::clone(&self.0), Arc::clone(&call.subject));
            let (asked, labels) = (Asked::in_call(&call), call.labels.clone());
            call.on_every_answer(move |answer| limits.add(&subject, &labels, &asked, answer));
            next.send(request).await
        })
    }
}

impl Limits {
    async fn admit(self: &Arc<Self>, call: &Call) -> Result<(), Box<Response>> {
        if let Some(day) = &self.day {
            day.first_count().await;
        }
        // On its own task, so that a pause ends in a new grant even if this caller has hung up.
        let _ = tokio::spawn(Arc::clone(self).enforce(Arc::clone(&call.subject))).await;
        call.may_go_on().await?;
        match self.capped(&call.labels).filter(|_| !self.is_run()) {
            Some(capped) => self.refuse_for_today(call, capped).await,
            None => Ok(()),
        }
    }

    /// Returns once the session may go on, or is stopped.
    async fn enforce(self: Arc<Self>, subject: Arc<Subject>) {
        let gate = Arc::clone(&subject.memory::<Gate>().lock().0);
        let mut is_excused = gate.lock().await;
        let Some(why) = self.reached(&subject).filter(|_| !*is_excused) else { return };
        self.healer.hand_over(&subject, why).await;
        *is_excused = self.healer.mode == Mode::DryRun;
        if subject.may_go_on().await.is_ok() {
            subject.memory::<Account>().lock().renew(self.ceilings, subject.started.elapsed());
            if let Some(day) = self.day.as_ref().filter(|_| self.is_run()) {
                day.renew(&subject.labels, today());
            }
        }
    }

    fn reached(&self, subject: &Subject) -> Option<String> {
        let own =
            subject.memory::<Account>().lock().reached(self.ceilings, subject.started.elapsed());
        let daily = || Some(self.is_run().then(|| self.capped(&subject.labels))??.why);
        own.map(|reached| format!("The session has reached its {reached}")).or_else(daily)
    }

    /// A service's session outlives the day, so it is not stopped.
    async fn refuse_for_today(&self, call: &Call, capped: Capped) -> Result<(), Box<Response>> {
        let action = Action::new(ActionKind::Stop, &capped.why);
        if capped.is_news
            && let Some(mut undertaking) = self.healer.begin(&call.subject, action).await
        {
            undertaking.end(Outcome::Done("Its calls are refused until midnight".to_owned())).await;
        }
        if self.healer.mode == Mode::DryRun {
            return Ok(());
        }
        let message = format!("Wakeline refuses this call until midnight. {}.", capped.why);
        Err(Box::new(refusal(call.api, &message).map(|body| boxed(Full::from(body)))))
    }

    fn add(&self, subject: &Subject, labels: &Labels, asked: &Asked, answer: &Answer) {
        let used = self.meter.read(asked, answer);
        subject.memory::<Account>().lock().add(used);
        if let Some(day) = self.day.as_ref().filter(|_| !answer.is_replayed) {
            day.add(labels, today(), used);
        }
    }

    fn capped(&self, labels: &Labels) -> Option<Capped> {
        self.day.as_ref()?.capped(labels, today())
    }

    fn is_run(&self) -> bool {
        self.healer.subjects.run().is_some()
    }
}

/// An agent that hangs in a tool makes no call at which its time could be checked.
async fn watch_clock(limits: Weak<Limits>, run: Arc<Subject>, ceilings: Ceilings) -> Option<()> {
    let mut passed = None;
    loop {
        let deadline = run.memory::<Account>().lock().deadline(ceilings);
        // One that has not moved is that of a run that was stopped.
        passed = deadline.filter(|_| deadline != passed);
        sleep_until((run.started + passed?).into()).await;
        limits.upgrade()?.enforce(Arc::clone(&run)).await;
    }
}

fn today() -> Date {
    Zoned::now().date()
}
