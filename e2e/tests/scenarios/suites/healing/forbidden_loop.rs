//! The model asks a site that answers 403 again and again, until it is told so.

use super::agent::{Agent, script};
use super::trial::trial;
use super::{CLOSED_SITE, FETCH, NOTE};
use crate::task::WRITE;

for_agents!(a_note_ends_the_loop);

fn a_note_ends_the_loop(agent: &Agent) {
    let script = script(agent.runs(&[FETCH; 4])).with_sequel(&[NOTE], agent.runs(&[WRITE.line]));
    trial(script, CLOSED_SITE, agent.command, |trial| {
        assert!(!trial.unaided().is_task_done());

        let healed = trial.healed(&["--heal"], "");
        healed.assert_repaired_by(&["replan"]);
        assert!(healed.notes()[0].mentions("403: Forbidden"));
        assert_eq!(healed.conversations.len(), 4, "two tries, the other way, and the answer");
    });
}
