//! A run that needs no help, though one of its commands fails, gets none.

use super::agent::{Agent, script};
use super::trial::trial;
use crate::likeness::assert_alike;
use crate::task::{COUNT, FAIL, WRITE};

for_agents!(the_model_gets_the_same_bytes);

fn the_model_gets_the_same_bytes(agent: &Agent) {
    trial(script(agent.runs(&[FAIL.line, WRITE.line, COUNT.line])), "", agent.command, |trial| {
        trial.unaided();
        let unaided = trial.lab.provider.model_requests();

        trial.healed(&["--heal"], "").assert_repaired_by(&[]);
        assert_alike(&unaided, &trial.lab.provider.model_requests());
    });
}
