//! The provider is overloaded for longer than the agent keeps trying.

use super::agent::{Agent, script};
use super::trial::trial;
use crate::task::WRITE;

for_agents!(an_outage_is_waited_out);

fn an_outage_is_waited_out(agent: &Agent) {
    trial(script(agent.runs(&[WRITE.line])).with_outage(4), "", agent.without_retries, |trial| {
        let unaided = trial.unaided();
        assert!(!unaided.is_task_done() && unaided.code != Some(0));

        let healed = trial.healed(&["--heal"], "heal.retry.first_wait = '20ms'");
        healed.assert_repaired_by(&["retry"; 4]);
        assert!(healed.notes().is_empty());
    });
}
