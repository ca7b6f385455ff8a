//! The model says that it is done before it has begun, and works once it sees the check's output.

use super::NOTE;
use super::agent::{Agent, script};
use super::trial::trial;
use crate::task::WRITE;

for_agents!(it_is_refused);

pub(super) fn it_is_refused(agent: &Agent) {
    let feedback = [NOTE, "hello.txt: No such file or directory"];
    let script = script(vec![agent.done.clone()]).with_sequel(&feedback, agent.runs(&[WRITE.line]));
    trial(script, "", agent.command, |trial| {
        let unaided = trial.unaided();
        assert!(!unaided.is_task_done() && unaided.code == Some(0));

        let healed = trial.healed(&["--check", "grep MORNING hello.txt", "--attempts", "2"], "");
        healed.assert_repaired_by(&[if agent.has_stop_hook { "note" } else { "restart" }]);
    });
}
