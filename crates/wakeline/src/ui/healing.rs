//! What healing did in a run, and how its checks stand.

use wakeline_engine::read::{Reader, StepView, Trace};
use wakeline_heal::verify::{Finding, Grade};
use wakeline_model::StepKind;

use super::format::count;
use super::{note, text, warn};

const MOST_ACTIONS: usize = 5;
const MOST_OUTPUT_LINES: usize = 5;

/// The latest few.
pub(crate) fn about_actions(reader: &Reader, mut trace: Trace) -> anyhow::Result<()> {
    trace.steps.retain(|step| step.kind == StepKind::Heal);
    let earlier = trace.steps.drain(..trace.steps.len().saturating_sub(MOST_ACTIONS)).count();
    reader.fill_in(&mut trace)?;
    if earlier > 0 {
        note(format!("Healing: {}, and then", count(earlier as u64, "action")));
    }
    trace.steps.iter().for_each(|step| note(action(step)));
    Ok(())
}

pub(crate) fn about_finding(finding: &Finding) {
    let sentence = text::line(&finding.sentence());
    match finding.grade {
        Grade::Passed => return note(format!("{sentence}.")),
        _ if finding.blocks() => note(format!("{sentence}.")),
        _ => warn(format!("the check `{}` {}", finding.check, finding.predicate())),
    }
    let lines = Vec::from_iter(finding.output.lines());
    for line in &lines[lines.len().saturating_sub(MOST_OUTPUT_LINES)..] {
        note(format!("  {}", text::line(line)));
    }
}

fn action(step: &StepView) -> String {
    let sentences = [&step.details.input, &step.details.output].map(|it| it.as_str());
    let said = String::from_iter(sentences.iter().flatten().map(|it| format!(" {it}.")));
    text::line(&format!("Step {}, {}:{said}", step.number, step.name))
}
