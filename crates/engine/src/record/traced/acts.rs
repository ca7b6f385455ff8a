//! The `process` step of each thing that a process does.

use serde_json::Value;
use wakeline_ebpf::census::program_name;
use wakeline_ebpf::sighting::{Act, Doing, Life, ProcessId};
use wakeline_model::redact::Redaction;
use wakeline_model::{
    ActivitySummary, Deed, Details, Exit, Phase, ProcessFacts, SessionId, StepId, StepKind,
    StepStatus,
};

use crate::record::command_line;

const LONGEST_NAME: usize = 64;

/// The same however often the act is told, and by whichever tracer.
pub(super) fn id(act: &Act, session: &SessionId) -> StepId {
    let process = process_id(act.process, session);
    match act.doing {
        Doing::Living(_) => process,
        _ => StepId::of(&format!("{process}-{}", act.at.as_nanosecond()).into()),
    }
}

pub(super) fn step(
    act: &Act,
    session: &SessionId,
    redaction: Redaction<'_>,
) -> (ActivitySummary, Details) {
    let begun = |deed, name: String, parent: Option<ProcessId>| {
        let parent = parent.map(|parent| process_id(parent, session));
        ActivitySummary {
            pid: Some(act.process.pid),
            process: Some(ProcessFacts { deed, parent, exit: None, cpu_ms: None }.into()),
            ..ActivitySummary::new(StepKind::Process, Some(name), act.at, act.at)
        }
    };
    let instant = |deed: Deed| begun(deed, deed.to_string(), Some(act.process));
    match &act.doing {
        Doing::Living(life) => {
            let deed = if life.is_copy { Deed::Fork } else { Deed::Exec };
            let name = program_name(&life.image.command).chars().take(LONGEST_NAME).collect();
            (lived(begun(deed, name, life.parent), life), of_life(life, redaction))
        }
        Doing::Writing(path) => (instant(Deed::Write), details(path.clone(), [])),
        Doing::Connecting { peer, host } => {
            (instant(Deed::Connect), details(peer.to_string(), [("host", host.clone().into())]))
        }
    }
}

fn process_id(ProcessId { pid, start_ticks }: ProcessId, session: &SessionId) -> StepId {
    StepId::of(&format!("{session}-{pid}-{start_ticks}").into())
}

fn lived(mut step: ActivitySummary, life: &Life) -> ActivitySummary {
    let Some(end) = life.end else { return ActivitySummary { phase: Phase::Begin, ..step } };
    if let Some(facts) = &mut step.process {
        facts.exit = Some(end.exit);
        facts.cpu_ms = end.cpu.map(|cpu| cpu.as_millis() as u64);
    }
    let (status, error) = match end.exit.unless_told_to_stop() {
        Exit::Code(0) => (StepStatus::Ok, None),
        Exit::Code(code) => (StepStatus::Error, Some(format!("exited with code {code}"))),
        Exit::Signal(signal) => (StepStatus::Error, Some(format!("killed by signal {signal}"))),
        Exit::OutOfMemory => (StepStatus::Error, Some("ran out of memory".to_owned())),
        Exit::Stopped(_) => (StepStatus::Cancelled, None),
        Exit::Unseen => (StepStatus::Unanswered, None),
    };
    ActivitySummary { ended_at: end.at, status, error, ..step }
}

fn of_life(life: &Life, redaction: Redaction<'_>) -> Details {
    let line = |command: &Vec<String>| command_line(command, redaction);
    let attributes = [
        ("program", life.image.program.clone().into()),
        ("folder", life.image.folder.clone().into()),
        ("first_command", life.first_command.as_ref().map(line).into()),
        ("command_is_cut", life.image.is_command_cut.then_some(true).into()),
        ("unlisted", (life.unlisted > 0).then_some(life.unlisted).into()),
    ];
    details(line(&life.image.command), attributes)
}

fn details<const N: usize>(input: String, attributes: [(&str, Value); N]) -> Details {
    let given = attributes.into_iter().filter(|(_, value)| !value.is_null());
    let attributes = given.map(|(name, value)| (name.to_owned(), value)).collect();
    Details { input: input.into(), attributes, ..Details::default() }
}
