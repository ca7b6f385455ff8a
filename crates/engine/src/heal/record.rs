//! Actions as `heal` steps: stored before they are carried out, and again with their outcome.

use std::time::Duration;

use jiff::Timestamp;
use tracing::debug;
use wakeline_heal::{Action, Mode, Outcome};
use wakeline_model::{
    ActivitySummary, Details, Phase, Report, Source, StepKind, StepStatus, Subject as About,
};

use super::{Healer, Subject};
use crate::{Intake, new_session_id};

/// A store that does not answer must not hang the agent. The write goes on meanwhile.
const STORE_PATIENCE: Duration = Duration::from_secs(2);
/// The wire's own observations come in an order of their own.
const CHANNEL: &str = "heal";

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
        let mut report = subject.report_of(action.with("dry_run", true), Phase::Whole);
        report.details.output = "Not done, as this is a dry run".into();
        self.record(report).await;
        None
    }

    /// As [`Self::begin`], for what is done whatever the mode.
    pub(super) async fn undertake(&self, subject: &Subject, action: Action) -> Undertaking {
        let report = subject.report_of(action, Phase::Begin);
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
        Report {
            channel: CHANNEL.to_owned(),
            names: Vec::from_iter(self.name.clone()),
            details,
            ..Report::new(Source::Run, format!("heal-{}", new_session_id()), about)
        }
    }

    fn report_of(&self, Action { kind, trigger, facts }: Action, phase: Phase) -> Report {
        let now = Timestamp::now();
        let summary = ActivitySummary::new(StepKind::Heal, Some(kind.to_string()), now, now);
        let details = Details { input: trigger.into(), attributes: facts, ..Details::default() };
        self.report(ActivitySummary { phase, ..summary }, details)
    }
}

impl Undertaking {
    /// A fact that was not known at its start. It is stored with the outcome.
    pub(crate) fn add(&mut self, fact: &str, value: impl Into<serde_json::Value>) {
        self.report.details.attributes.insert(fact.to_owned(), value.into());
    }

    /// Can be called again, once it shows whether the action helped.
    pub(crate) async fn end(&mut self, outcome: Outcome) {
        let About::Activity(activity) = &mut self.report.subject else { return };
        let (summary, details) = (&mut activity.summary, &mut self.report.details);
        if std::mem::replace(&mut summary.phase, Phase::Whole) == Phase::Begin {
            summary.ended_at = Timestamp::now();
        }
        let (sentence, helped) = match outcome {
            Outcome::Done(sentence) => (sentence, None),
            Outcome::Helped(sentence) => (sentence, Some(true)),
            Outcome::DidNotHelp(sentence) => (sentence, Some(false)),
            Outcome::Failed(sentence) => {
                summary.status = StepStatus::Error;
                (sentence, Some(false))
            }
        };
        details.output = sentence.into();
        details.attributes.extend(helped.map(|helped| ("helped".to_owned(), helped.into())));
        self.report.revision += 1;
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
