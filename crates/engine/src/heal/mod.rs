//! Carries out what `wakeline_heal` decides, for a `run` or a `proxy`.
//!
//! `attend` is the first layer that a model call meets. It finds the call's [`Subject`], holds or
//! refuses the call if that is paused or stopped, and hands each part's layer a [`Call`].

mod ask;
mod attend;
mod call;
pub mod control;
mod record;
mod replan;
mod subject;
mod subjects;
pub(crate) mod verify;

use std::sync::{Arc, OnceLock, Weak};

use wakeline_heal::{Action, ActionKind, Mode, Outcome};
use wakeline_model::Labels;
use wakeline_proxy::Layers;

use self::attend::{Attend, DeliverNotes};
pub(crate) use self::call::{Answer, Call, Refusals};
pub(crate) use self::record::Undertaking;
pub(crate) use self::subject::{Course, Subject};
pub(crate) use self::subjects::{SESSION_HEADER, Subjects};
use crate::Intake;
use crate::config::Settings;

pub(crate) struct Healer {
    pub(crate) settings: Settings,
    pub(crate) mode: Mode,
    /// Whether a person is at the agent's terminal.
    pub(crate) is_attended: bool,
    pub(crate) subjects: Arc<Subjects>,
    intake: Intake,
    /// Of a run that has checks.
    verifier: OnceLock<Weak<verify::Verifier>>,
}

impl Healer {
    pub(crate) fn of_run(
        settings: &Settings,
        intake: &Intake,
        labels: Labels,
        is_attended: bool,
    ) -> Arc<Self> {
        Self::new(settings, intake, Subjects::of_run(labels, intake), is_attended)
    }

    pub(crate) fn of_gateway(settings: &Settings, intake: &Intake, labels: Labels) -> Arc<Self> {
        Self::new(settings, intake, Subjects::of_gateway(labels, intake), false)
    }

    fn new(
        settings: &Settings,
        intake: &Intake,
        subjects: Subjects,
        is_attended: bool,
    ) -> Arc<Self> {
        let (settings, mode) = (settings.clone(), settings.healing(|it| &it.mode));
        Arc::new(Self {
            settings,
            mode,
            is_attended,
            subjects: subjects.into(),
            intake: intake.clone(),
            verifier: OnceLock::new(),
        })
    }

    /// Those of the parts that are switched on. A gateway with none gets no layer at all.
    pub(crate) fn layers(self: &Arc<Self>) -> Layers {
        let mut parts = Layers::default();
        // A part adds its layer here, in the order in which a request meets them.
        parts.before_tap.extend(self.verifier().map(|it| Arc::new(verify::Watch(it)) as _));
        parts.before_tap.extend(replan::Replanning::layer(self));

        let reads_calls = !parts.before_tap.is_empty() || !parts.after_tap.is_empty();
        if reads_calls || self.subjects.run().is_some() {
            parts.before_tap.insert(0, Arc::new(Attend { healer: Arc::clone(self), reads_calls }));
            parts.after_tap.insert(0, Arc::new(DeliverNotes));
        }
        parts
    }

    /// Leaves the session to a person, or stops it where there is none.
    pub(crate) async fn hand_over(&self, subject: &Subject, trigger: String) {
        let course = if self.is_attended { Course::Paused } else { Course::Stopped };
        self.steer(subject, course(trigger)).await;
    }

    /// Records the change of course, and then makes it. Nothing follows a stop.
    pub(crate) async fn steer(&self, subject: &Subject, course: Course) {
        let _turn = subject.steering.lock().await;
        let (action, outcome) = match (subject.course(), &course) {
            (Course::Going, Course::Paused(why)) => {
                (Action::new(ActionKind::Pause, why), "Its next call waits")
            }
            (Course::Paused(why), Course::Going) => {
                (Action::new(ActionKind::Continue, format!("It was paused: {why}")), "It goes on")
            }
            (Course::Going | Course::Paused(_), Course::Stopped(why)) => {
                (Action::new(ActionKind::Stop, why), "Its calls are refused")
            }
            _ => return,
        };
        if let Some(mut undertaking) = self.begin(subject, action).await {
            subject.set_course(course);
            undertaking.end(Outcome::Done(outcome.to_owned())).await;
        }
    }
}
