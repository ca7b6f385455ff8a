//! Thins out `thought` events. No other kind of step is ever sampled.

use wakeline_model::{Details, Note, Phase, Report, StepKind, StepStatus, Subject};

/// A thought that is left out leaves a note under its key, which counts it once however often it
/// is sent. The key alone decides, so every process and every resend choose the same.
pub(super) fn sample(report: Report, share: f64) -> Report {
    let is_plain_thought = report.activity().is_some_and(|it| {
        let summary = &it.summary;
        (summary.kind, summary.phase, summary.status)
            == (StepKind::Thought, Phase::Whole, StepStatus::Ok)
    });
    if !is_plain_thought || report.placement.is_exported() || lot(&report) < share {
        return report;
    }
    let subject = Subject::Note(report.at(), Note { skipped_thoughts: 1, ..Note::default() });
    Report { subject, details: Details::default(), ..report }
}

/// From 0 up to, but not including, 1.
fn lot(report: &Report) -> f64 {
    let [a, b, c, d, ..] = *blake3::hash(report.key.as_str().as_bytes()).as_bytes();
    f64::from(u32::from_le_bytes([a, b, c, d])) / (f64::from(u32::MAX) + 1.0)
}
