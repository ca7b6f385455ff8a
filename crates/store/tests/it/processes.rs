//! Where the steps that the kernel saw go in the tree.

use wakeline_model::Deed::{Connect, Exec, Write};
use wakeline_model::NameOrigin::Agent;
use wakeline_model::Source::{Ebpf, Otlp};
use wakeline_model::testing::{Call, activity};
use wakeline_model::{Deed, Observation, ProcessFacts, Step, StepId, StepKind, StepStatus};
use wakeline_store::Batch;

use crate::{Fixture, Ledger, in_any_order};

/// It is keyed by its name. An empty `parent` is none.
pub(crate) fn traced(deed: Deed, name: &str, parent: &str, times: (i64, i64)) -> Observation {
    let parent = (!parent.is_empty()).then(|| StepId::of(&parent.into()));
    let facts = ProcessFacts { deed, parent, exit: None, cpu_ms: None };
    activity(StepKind::Process, name, times, |it| it.process = Some(facts.into()))
        .told_by(Ebpf, name)
}

fn call(second: i64) -> Call {
    Call::at(second).with_tools()
}

fn by_tracer(call: Call) -> Observation {
    Observation { source: Ebpf, ..call.seen() }
}

fn in_session(observations: impl IntoIterator<Item = Observation>) -> Vec<Observation> {
    let agent = traced(Exec, "agent", "", (0, 99));
    observations.into_iter().chain([agent]).map(|it| it.named(Agent, "s")).collect()
}

fn fold(observations: impl IntoIterator<Item = Observation>) -> Ledger {
    Fixture::with(in_session(observations)).ledger()
}

/// Each traced step that has a parent, as `name<name of its parent`.
fn parents(ledger: &Ledger) -> String {
    let describe = |step: &Step| {
        let parent = ledger.steps().find(|it| Some(&it.id) == step.parent_id.as_ref())?;
        step.process().map(|_| format!("{}<{}", step.name, parent.name))
    };
    Vec::from_iter(ledger.steps().filter_map(describe)).join(" ")
}

#[test]
fn a_process_goes_under_the_tool_that_was_open_and_its_children_stay_with_it() {
    let ledger = in_any_order(in_session([
        traced(Exec, "server", "agent", (1, 90)),
        by_tracer(call(10).asking("go").calling("a", "bash", "").replying("r1")),
        traced(Exec, "early", "agent", (10, 40)),
        traced(Write, "saved", "server", (12, 12)),
        traced(Connect, "fetch", "early", (13, 13)),
        traced(Connect, "next", "agent", (19, 19)),
        by_tracer(call(20).after("r1").returning("a", "", false).calling("b", "edit", "")),
        traced(Exec, "late", "early", (30, 31)),
    ]));
    assert_eq!(
        parents(&ledger),
        "server<agent early<bash saved<bash fetch<early next<agent late<early"
    );
    let has_task = |name| ledger.steps().find(|it| it.name == name).unwrap().task.is_some();
    assert_eq!(["agent", "server", "late"].map(has_task), [false, false, true]);
}

#[test]
fn an_unanswered_tool_is_open_until_the_next_main_call() {
    let ledger = fold([
        by_tracer(call(10).asking("go").calling("a", "dropped", "").replying("r1")),
        traced(Exec, "one", "agent", (15, 15)),
        by_tracer(call(20).after("r1").asking("no").replying("r2")),
        traced(Exec, "two", "agent", (25, 25)),
        by_tracer(call(30).after("r2").asking("this").calling("b", "last", "")),
        traced(Exec, "three", "agent", (80, 80)),
    ]);
    assert_eq!(parents(&ledger), "one<dropped two<agent three<last");
}

#[test]
fn the_innermost_and_best_timed_tool_is_taken_and_a_delegating_one_last() {
    let first = call(10).asking("go").calling("a", "Task", "look").calling("b", "read", "");
    let timed = activity(StepKind::Tool, "bash", (13, 15), |it| it.call_id = Some("c".into()));
    let read = activity(StepKind::Tool, "read", (11, 30), |it| it.call_id = Some("b".into()));
    let ledger = fold([
        by_tracer(first.calling("c", "bash", "").replying("r")),
        timed.told_by(Otlp, "bash"),
        read.told_by(Otlp, "read"),
        traced(Exec, "one", "agent", (12, 12)),
        traced(Exec, "two", "agent", (14, 14)),
        by_tracer(call(20).asking("look").calling("d", "grep", "").replying("s")),
        traced(Exec, "three", "agent", (22, 22)),
        by_tracer(call(24).after("s").returning("d", "", false)),
        traced(Exec, "four", "agent", (35, 35)),
    ]);
    assert_eq!(parents(&ledger), "one<read two<bash three<grep four<Task");
}

#[test]
fn a_told_parent_stands_and_a_lost_or_circular_one_breaks_nothing() {
    let mut told = traced(Exec, "told", "agent", (12, 12));
    let caller =
        by_tracer(call(10).calling("a", "read", "").calling("b", "bash", "").replying("r"));
    told.placement.parent = Some(caller.step_id().tool_call(1));
    let ledger = fold([
        caller,
        told,
        by_tracer(call(20).after("r").returning("a", "", false).returning("b", "", false)),
        traced(Exec, "orphan", "lost", (30, 30)),
        traced(Exec, "hen", "egg", (40, 40)),
        traced(Exec, "egg", "hen", (41, 41)),
    ]);
    assert_eq!(parents(&ledger), "told<bash orphan<agent egg<hen");
    assert!(ledger.steps().all(|step| step.status == StepStatus::Ok));
}

#[test]
fn a_build_of_any_depth_is_placed() {
    let link = |n: i64| traced(Exec, &n.to_string(), &(n - 1).to_string(), (12, 13));
    let chain = (1..3_000).map(link).chain([traced(Exec, "0", "agent", (12, 13))]);
    let observations = in_session(chain.chain([by_tracer(call(10).calling("a", "bash", ""))]));
    let mut fixture = Fixture::new();
    fixture.store.append(&Batch { observations, ..Batch::default() }).unwrap();
    assert_eq!(fixture.ledger().steps().filter(|step| step.task.is_none()).count(), 1);
}
