//! An action as the report of a `heal` step, for whichever process carries it out.

use jiff::Timestamp;
use wakeline_heal::{Action, Mode, Outcome};
use wakeline_model::{
    ActivitySummary, Details, Phase, Report, Source, StepKind, StepStatus, Subject as About,
};

use crate::new_session_id;

/// The wire's own observations come in an order of their own.
const CHANNEL: &str = "heal";

/// It names no session yet. That of a dry run needs no outcome.
pub fn begun(Action { kind, trigger, facts }: Action, mode: Mode) -> Report {
    let now = Timestamp::now();
    let mut summary = ActivitySummary::new(StepKind::Heal, Some(kind.to_string()), now, now);
    let mut details = Details { input: trigger.into(), attributes: facts, ..Details::default() };
    if mode == Mode::DryRun {
        details.attributes.insert("dry_run".to_owned(), true.into());
        details.output = "Not done, as this is a dry run".into();
    } else {
        summary.phase = Phase::Begin;
    }
    report(summary, details)
}

/// Makes it the next revision.
pub fn conclude(report: &mut Report, outcome: Outcome) {
    let About::Activity(activity) = &mut report.subject else { return };
    let (summary, details) = (&mut activity.summary, &mut report.details);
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
    report.revision += 1;
}

pub(super) fn report(about: impl Into<About>, details: Details) -> Report {
    let key = format!("heal-{}", new_session_id());
    Report { channel: CHANNEL.to_owned(), details, ..Report::new(Source::Run, key, about) }
}
