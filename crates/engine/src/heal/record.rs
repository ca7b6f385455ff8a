//! Actions as `heal` steps: stored before they are carried out, and again with their outcome.

use std::time::Duration;

use tracing::debug;
use wakeline_heal::{Action, Mode, Outcome};
use wakeline_model::{Details, Report, Subject as About};

use super::{Healer, Subject, step};
use crate::Intake;

/// A store that does not answer must not hang the agent. The write goes on meanwhile.
pub(crate) const STORE_PATIENCE: Duration = Duration::from_secs(2);

/// An action that is recorded, and has no outcome yet.
pub(crate) struct Undertaking {
    report: Report,
    intake: Intake,
}

impl Healer {
    /// `None` in a dry run: the action is recorded, and must not be carried out.
    pub(crate) async fn begin(&self, subject: &Subject, action: Action) -> Option<Undertaking> {
        if self.mode != Mode::DryRun {
            return Some(self.undertake(subject, action).await);
        }
        self.record(subject.adopt(step::begun(action, Mode::DryRun))).await;
        None
    }

    /// As [`Self::begin`], for what is done whatever the mode.
    pub(super) async fn undertake(&self, subject: &Subject, action: Action) -> Undertaking {
        let report = subject.adopt(step::begun(action, Mode::On));
        self.record(report.clone()).await;
        Undertaking { report, intake: self.intake.clone() }
    }

    /// A higher revision of the same report replaces it.
    pub(crate) async fn record(&self, report: Report) {
        store(&self.intake, report).await;
    }
}

impl Subject {
    /// Of a step in this session.
    pub(crate) fn report(&self, about: impl Into<About>, details: Details) -> Report {
        self.adopt(step::report(about, details))
    }

    fn adopt(&self, report: Report) -> Report {
        Report { names: Vec::from_iter(self.name.clone()), ..report }
    }
}

impl Undertaking {
    /// A fact that was not known at its start. It is stored with the outcome.
    pub(crate) fn add(&mut self, fact: &str, value: impl Into<serde_json::Value>) {
        self.report.details.attributes.insert(fact.to_owned(), value.into());
    }

    /// Can be called again, once it shows whether the action helped.
    pub(crate) async fn end(&mut self, outcome: Outcome) {
        step::conclude(&mut self.report, outcome);
        store(&self.intake, self.report.clone()).await;
    }
}

async fn store(intake: &Intake, report: Report) {
    let intake = intake.clone();
    let stored = tokio::task::spawn_blocking(move || {
        if let Err(error) = intake.take(vec![report]) {
            debug!(%error, "a step of healing is not recorded");
            intake.note_loss("A step of healing could not be recorded".to_owned());
        }
    });
    let _ = tokio::time::timeout(STORE_PATIENCE, stored).await;
}
