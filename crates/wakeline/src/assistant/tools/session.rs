use std::cmp::Reverse;

use anyhow::Result;
use serde_json::{Value, json};
use wakeline_engine::read::{InterruptionView, NoteView, StepView, Trace};
use wakeline_model::{Ruling, SessionStatus, StepKind, StepStatus, ThreadKind, format_tag};

use super::{interruptions, sessions, steps};
use crate::assistant::answer::{brief, joined, time};
use crate::assistant::ledger::{Ledger, SessionArg};
use crate::ui;

/// Of interruptions, and of failed steps.
const MOST_SHOWN: usize = 5;

pub(super) fn answer(ledger: &Ledger, args: &SessionArg) -> Result<Value> {
    let trace = ledger.reader.trace(ledger.session(&args.session)?)?;
    let (session, gravest) = (&trace.session, gravest_first(&trace));
    let failed = Vec::from_iter(trace.steps.iter().filter(|it| it.status == StepStatus::Error));
    let rows = |steps: &[&StepView]| steps::rows(ledger, &trace, steps);
    let numbers = ledger.reader.step_numbers(&session.id)?;
    let summary = json!({
        "exit_code": session.exit_code,
        "why_it_failed": why_it_failed(&trace, gravest.first().copied(), failed.last().copied()),
        "ended_at": session.ended_at.map(time),
        "branch": session.branch,
        "tags": Vec::from_iter(session.tags.iter().map(format_tag)),
        "notes": Vec::from_iter(session.notes.iter().rev().map(note)),
        "task": ledger.reader.progress(&trace, None)?.task,
        "steps": trace.steps.len(),
        "interruptions": gravest.len(),
        "gravest_interruptions": Vec::from_iter(gravest.iter().take(MOST_SHOWN).map(|it| interruptions::row(it, &numbers))),
        "failed_steps": failed.len(),
        "last_failed_steps": rows(&failed[failed.len().saturating_sub(MOST_SHOWN)..])?,
        "last_reply": rows(last_reply(&trace).as_slice())?.pop(),
    });
    Ok(brief(joined([sessions::row(ledger, session), summary])))
}

fn note(note: &NoteView) -> Value {
    json!({"at": time(note.at), "author": note.author, "text": note.text})
}

/// Of equal ones the latest, which is nearest to the end. False alarms are left out.
fn gravest_first(trace: &Trace) -> Vec<&InterruptionView> {
    let real = trace.interruptions.iter().filter(|it| it.ruling() != Some(Ruling::FalseAlarm));
    let mut found = Vec::from_iter(real);
    found.sort_by_key(|it| Reverse((it.interruption.severity, it.interruption.last_at)));
    found
}

/// The evidence that there is, and no verdict on it.
fn why_it_failed(
    trace: &Trace,
    gravest: Option<&InterruptionView>,
    last_failed: Option<&StepView>,
) -> Option<Vec<String>> {
    use SessionStatus::{Crashed, Failed, Stopped};
    let status =
        Some(trace.session.status).filter(|it| matches!(it, Failed | Crashed | Stopped))?;
    let exit = trace.session.exit_code.map(|code| format!(", with exit code {code}"));
    let evidence = [
        Some(format!("It ended as {status}{}.", exit.unwrap_or_default())),
        gravest.map(|found| ui::session::interruption(trace, &found.interruption)),
        last_failed.map(|it| format!("The last step to fail was {}: {}.", it.number, it.name)),
    ];
    Some(evidence.into_iter().flatten().collect())
}

fn last_reply(trace: &Trace) -> Option<&StepView> {
    trace.steps.iter().rfind(|step| {
        let is_main = step.thread.as_ref().is_none_or(|thread| thread.kind == ThreadKind::Main);
        is_main && step.kind == StepKind::Model && step.status == StepStatus::Ok
    })
}
