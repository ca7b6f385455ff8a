//! The agent's process died in the middle of its session.

use wakeline_model::{Crash, Exit, Interruption, InterruptionId, InterruptionKind, StepId, Tuning};

pub(crate) fn detect(crash: &Crash, tuning: &Tuning) -> Option<Interruption> {
    let kind = InterruptionKind::AgentCrash;
    let summary = match crash.exit {
        Exit::Signal(signal) => format!("The agent was killed by signal {signal}"),
        Exit::OutOfMemory => "The agent ran out of memory, and the kernel killed it".to_owned(),
        exit => format!("The agent died with exit code {} in the middle of its work", exit.code()?),
    };
    Some(Interruption {
        id: id(&crash.id),
        kind,
        severity: tuning.severity_of(kind)?,
        at: crash.at,
        last_at: crash.at,
        step: crash.step.clone(),
        steps: Vec::from_iter(crash.step.clone()),
        count: 1,
        wasted_tokens: None,
        subject: None,
        summary,
    })
}

pub(crate) fn id(crash: &StepId) -> InterruptionId {
    InterruptionId::derived(InterruptionKind::AgentCrash, crash)
}
