//! A tracer that comes late, dies or is not alone neither hides that nor counts twice.

use std::thread;
use std::time::Duration;

use super::gate::{self, GATE};
use super::tracer::{Held, Tracer, signal, wait_for_session};
use super::{KERNEL_ONLY, audit, record_from_kernel};
use crate::agents::shell_agent::{RULE, command, script};
use crate::lab::{run, scenario};
use crate::recording::{Recording, with_flags};
use crate::task::WRITE;

#[test]
fn an_agent_that_is_met_late_has_a_gap() {
    scenario(script(&[WRITE.line]), |lab| {
        lab.configure(RULE);
        let (tracer, mut agent) = (Tracer::start(lab, &[]), None);
        tracer.frozen(|| {
            agent = Some(Held::start(&mut command(lab)));
            thread::sleep(Duration::from_millis(200));
        });
        wait_for_session(lab, |_| true);
        agent.unwrap().finish();

        assert!(tracer.finish().step("gap").problem.is_some());
    });
}

#[test]
fn a_run_whose_tracer_dies_goes_on_with_a_gap() {
    scenario(script(&[GATE, WRITE.line]), |lab| {
        let mut agent = Held::start(&mut with_flags(lab, KERNEL_ONLY, &command(lab)));
        agent.release();
        wait_for_session(lab, |session| session["model_calls"] == 1);
        let run_id = agent.pid().to_string();
        let tracer = run(lab.command("pgrep").args(["-P", &run_id, "-f", "wakeline trace"]));
        signal(lab, "KILL", tracer.trim().parse().unwrap());
        gate::open(lab);
        agent.finish();

        let recording = Recording::read(lab);
        assert!(recording.step("gap").problem.is_some());
        assert_eq!(recording.session.status, "succeeded");
    });
}

#[test]
fn an_agent_behind_a_traced_runs_script_counts_once_beside_trace() {
    scenario(script(&[WRITE.line]), |lab| {
        lab.configure(RULE);
        let tracer = Tracer::start(lab, &[]);
        record_from_kernel(lab, &lab.behind(&["sh", "-c", r#""$@"; true"#, "sh"], &command(lab)));

        audit(lab, &tracer.finish());
    });
}
