//! Carries out what `wakeline_heal` decides, for a `run` or a `proxy`.
//!
//! `attend` is the first layer that a model call meets. It finds the call's [`Subject`], holds or
//! refuses the call if that is paused or stopped, and hands each part's layer a [`Call`].

mod approve;
mod ask;
mod attend;
mod call;
pub mod control;
mod limits;
mod record;
mod replan;
mod retry;
mod steering;
pub mod step;
mod subject;
mod subjects;
pub(crate) mod verify;
mod warnings;

use std::sync::{Arc, OnceLock, Weak};

use parking_lot::Mutex;
use wakeline_heal::Mode;
use wakeline_model::{Labels, SessionId};
use wakeline_proxy::Layers;

pub(crate) use self::approve::{ASKED_AGAIN_HEADER, Kept};
use self::approve::{Approve, Desk};
use self::attend::{Attend, DeliverNotes};
pub(crate) use self::call::{Answer, Call, Refusals};
use self::control::Herald;
use self::limits::Limiter;
pub(crate) use self::record::{STORE_PATIENCE, Undertaking};
use self::retry::Retrier;
pub use self::retry::chance;
pub(crate) use self::subject::{Course, Subject};
pub(crate) use self::subjects::{SESSION_HEADER, Subjects};
use crate::Intake;
use crate::config::Settings;
use crate::recording::Recording;

pub(crate) struct Healer {
    pub(crate) settings: Settings,
    pub(crate) mode: Mode,
    /// Whether a person is at the agent's terminal.
    pub(crate) is_attended: bool,
    pub(crate) subjects: Arc<Subjects>,
    intake: Intake,
    /// Of a run that has checks.
    verifier: OnceLock<Weak<verify::Verifier>>,
    limits: OnceLock<Weak<limits::Limits>>,
    /// The id of this process, which is a run's name too.
    holder: SessionId,
    herald: Herald,
    desk: Desk,
    warnings: Mutex<Vec<String>>,
}

impl Healer {
    pub(crate) fn of_run(
        settings: &Settings,
        recording: &Recording,
        labels: Labels,
        herald: Herald,
        is_attended: bool,
    ) -> Arc<Self> {
        let subjects = Subjects::of_run(labels, &recording.intake);
        Self::start(settings, recording, subjects, herald, is_attended)
    }

    pub(crate) fn of_gateway(
        settings: &Settings,
        recording: &Recording,
        labels: Labels,
        herald: Herald,
    ) -> Arc<Self> {
        let subjects = Subjects::of_gateway(labels, &recording.intake);
        Self::start(settings, recording, subjects, herald, false)
    }

    fn start(
        settings: &Settings,
        recording: &Recording,
        subjects: Subjects,
        herald: Herald,
        is_attended: bool,
    ) -> Arc<Self> {
        let healer = Arc::new(Self {
            settings: settings.clone(),
            mode: settings.healing(|it| &it.mode),
            is_attended,
            subjects: subjects.into(),
            verifier: OnceLock::new(),
            limits: OnceLock::new(),
            intake: recording.intake.clone(),
            holder: recording.id.clone(),
            herald,
            desk: Desk::default(),
            warnings: Mutex::default(),
        });
        healer.open_control(recording.folder_or_why_not());
        healer
    }

    /// Whether anything acts that can do so only between the agent and its model.
    pub(crate) fn needs_proxy(&self) -> bool {
        self.mode != Mode::Off || self.limits.get().is_some()
    }

    /// Those of the parts that are switched on. A gateway with none gets no layer at all.
    pub(crate) fn layers(self: &Arc<Self>) -> Layers {
        let mut parts = Layers::default();
        // A part adds its layer here, in the order in which a request meets them.
        parts.before_tap.extend(Limiter::layer(self));
        parts.before_tap.extend(self.verifier().map(|it| Arc::new(verify::Watch(it)) as _));
        parts.before_tap.extend(replan::Replanning::layer(self));
        parts.before_tap.extend(Approve::new(self).map(|it| Arc::new(it) as _));
        parts.after_tap.extend(Retrier::layer(self));

        let reads_calls = !parts.before_tap.is_empty() || !parts.after_tap.is_empty();
        if reads_calls || self.subjects.run().is_some() {
            parts.before_tap.insert(0, Arc::new(Attend { healer: Arc::clone(self), reads_calls }));
            parts.after_tap.insert(0, Arc::new(DeliverNotes));
        }
        parts
    }
}
