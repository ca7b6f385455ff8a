//! Only an agent that is killed has crashed. A tracer that goes away leaves a gap.

use super::gate::{self, GATE};
use super::tracer::{Held, Tracer, wait_for_session};
use crate::agents::shell_agent::{command, script};
use crate::lab::{Lab, scenario};
use crate::recording::Recording;
use crate::task::WRITE;

#[test]
fn an_agent_that_is_killed_has_crashed() {
    scenario(script(&[GATE]), |lab| {
        let recording = end_in_tool(lab, "KILL");

        assert_eq!(recording.session.status, "crashed");
        assert_eq!(recording.interruption_types(), ["agent_crash"]);
        assert_eq!(recording.count_of("agent_crash"), Some(1));
    });
}

#[test]
fn an_agent_that_is_told_to_stop_has_not() {
    scenario(script(&[GATE]), |lab| {
        let recording = end_in_tool(lab, "TERM");

        assert_eq!(recording.session.status, "stopped");
        assert_eq!(recording.count_of("agent_crash"), None);
    });
}

#[test]
fn a_tracer_that_is_restarted_leaves_a_gap() {
    assert_leaves_gap(|tracer| tracer.stop());
}

#[test]
fn a_tracer_that_is_killed_leaves_a_gap() {
    assert_leaves_gap(|tracer| tracer.kill());
}

fn end_in_tool(lab: &Lab, signal: &str) -> Recording {
    let (agent, tracer) = follow_to_gate(lab);
    agent.end_with(lab, signal);
    tracer.finish()
}

fn assert_leaves_gap(end: fn(Tracer<'_>)) {
    scenario(script(&[GATE, WRITE.line]), |lab| {
        let (agent, first) = follow_to_gate(lab);
        wait_for_session(lab, |session| session["model_calls"] == 1);

        end(first);
        assert_eq!(Recording::read(lab).count_of("agent_crash"), None);
        let second = Tracer::follow(lab, &agent);
        gate::open(lab);
        agent.finish();

        let recording = second.finish();
        assert!(recording.step("gap").problem.is_some());
        super::audit(lab, &recording);
    });
}

fn follow_to_gate(lab: &Lab) -> (Held, Tracer<'_>) {
    let mut agent = Held::start(&mut command(lab));
    let tracer = Tracer::follow(lab, &agent);
    agent.release();
    gate::wait_for_agent(lab);
    (agent, tracer)
}
