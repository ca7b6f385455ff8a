//! The tracer as a source, alone and beside others.

use wakeline_model::NameOrigin::{Agent, Run};
use wakeline_model::Source::{Ebpf, Log};
use wakeline_model::testing::{Call, at, observation};
use wakeline_model::{
    CallError, Deed, ErrorKind, Event, Exit, Note, Observation, Outcome, Phase, SessionStatus,
    Source, StepStatus, Vitals,
};

use crate::processes::traced;
use crate::{Fixture, in_any_order};

fn by_tracer(seen: Observation) -> Observation {
    let key = format!("traced-{}", seen.key);
    seen.told_by(Ebpf, &key).named(Run, "tracer")
}

/// As the proxy and the tracer see it, under different names.
fn by_both(call: Call) -> [Observation; 2] {
    let seen = call.seen();
    [seen.clone().named(Run, "run"), by_tracer(seen)]
}

fn sample(second: i64) -> Observation {
    let vitals = Vitals {
        at: at(second),
        processes: 1,
        cpu_ms: 0,
        cpu_percent: 0,
        memory_bytes: 0,
        peak_memory_bytes: 0,
        lost_events: 0,
    };
    by_tracer(observation(second, Event::Note(Note { vitals: Some(vitals), ..Note::default() })))
}

#[test]
fn a_sample_is_no_sign_of_work() {
    let ledger = in_any_order([by_tracer(Call::at(0).seen()), sample(30), sample(60)]);
    let session = &ledger.sessions[0].0;
    assert_eq!((session.last_seen_at, session.vitals.as_ref().unwrap().at), (at(1), at(60)));
}

#[test]
fn calls_and_tools_with_no_ids_count_once_under_two_names() {
    let first = Call::at(0).with_tools().asking("go").calling("", "ls", "").replying("r");
    let second = Call::at(5).with_tools().after("r").returning("", "ls", false);
    let ledger = in_any_order([by_both(first), by_both(second)].concat());
    assert_eq!(ledger.outline(), "chat[proxy,ebpf] ls[proxy,ebpf]<1 chat[proxy,ebpf]");
}

#[test]
fn a_call_that_failed_counts_once_under_two_names() {
    let error = CallError { kind: ErrorKind::Provider, code: None, message: "busy".to_owned() };
    let ledger = in_any_order(by_both(Call::at(0).using(None).ending(Outcome::Failed(error))));
    assert_eq!((ledger.outline().as_str(), ledger.interruptions.len()), ("chat[proxy,ebpf]", 1));
}

#[test]
fn the_same_question_at_another_time_or_with_another_answer_is_another_call() {
    for (second, reply) in [(2, "r"), (0, "other")] {
        let proxied = Call::at(0).asking("go").replying("r").seen().named(Run, "run");
        let traced = by_tracer(Call::at(second).asking("go").replying(reply).seen());
        assert_eq!(in_any_order([proxied, traced]).sessions.len(), 2);
    }
}

#[test]
fn an_incomplete_call_is_no_error_and_yields_to_a_whole_one() {
    let first = by_tracer(Call::at(0).with_tools().asking("go").replying("r").seen());
    let mut cut = Call::at(10).with_tools().after("r").using(None).ending(Outcome::Incomplete);
    cut.call.summary.ended_at = at(900);
    let traced = [first, by_tracer(cut.seen()).named(Agent, "s")];
    let alone = in_any_order(traced.clone());
    assert!(alone.steps().last().unwrap().is_incomplete() && alone.interruptions.is_empty());

    let logged =
        Call::at(10).asking("again").using(Some(200)).seen().told_by(Log, "l").named(Agent, "s");
    let ledger = in_any_order(traced.into_iter().chain([logged]));
    assert_eq!(ledger.outline(), "chat[ebpf] chat[ebpf,log]");
    let (first, joined) = (ledger.steps().next().unwrap(), ledger.steps().last().unwrap());
    assert_eq!((joined.status, joined.ended_at), (StepStatus::Ok, Some(at(11))));
    assert_eq!((&joined.task, ledger.input_tokens()), (&first.task, 300));
}

#[test]
fn a_death_that_both_the_run_and_the_tracer_saw_is_one_crash_or_none() {
    let cases = [
        (Exit::Signal(9), Exit::Signal(9), Some(Exit::Signal(9))),
        (Exit::Signal(9), Exit::OutOfMemory, Some(Exit::OutOfMemory)),
        (Exit::Stopped(143), Exit::Signal(15), None),
        (Exit::Code(1), Exit::Code(1), Some(Exit::Code(1))),
        (Exit::Unseen, Exit::Signal(9), Some(Exit::Signal(9))),
    ];
    for (told, seen, expected) in cases {
        let of_run = observation(6, Event::RunEnded(told)).told_by(Source::Run, "end");
        let of_tracer = by_tracer(observation(5, Event::RunEnded(seen)));
        let work = by_tracer(Call::at(0).with_tools().calling("a", "bash", "").seen());
        let ledger = in_any_order([of_run, of_tracer, work].map(|it| it.named(Agent, "s")));
        let session = &ledger.sessions[0].0;
        assert_eq!(session.verdict == Some(SessionStatus::Crashed), expected.is_some());
        assert!(session.crashes.iter().all(|crash| crash.step.is_some()));
        let exits = Vec::from_iter(session.crashes.iter().map(|crash| crash.exit));
        assert_eq!(exits, Vec::from_iter(expected));
        assert_eq!(ledger.interruptions.len(), exits.len());
        let of_memory = ledger.interruptions.iter().any(|(_, it)| it.summary.contains("memory"));
        assert_eq!(of_memory, seen == Exit::OutOfMemory);
    }
}

#[test]
fn a_session_that_another_process_takes_up_is_open_again() {
    let end = by_tracer(observation(5, Event::RunEnded(Exit::Code(0))));
    let mut resumed = by_tracer(traced(Deed::Exec, "agent", "", (9, 9)));
    if let Event::Activity(activity) = &mut resumed.event {
        activity.summary.phase = Phase::Begin;
    }
    let verdict =
        |seen: &[Observation]| Fixture::with(seen.to_vec()).ledger().sessions[0].0.verdict;
    let both = [end, resumed];
    assert_eq!([verdict(&both[..1]), verdict(&both)], [Some(SessionStatus::Succeeded), None]);
}
