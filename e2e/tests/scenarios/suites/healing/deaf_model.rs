//! The model repeats a failing call whatever it is told.

use super::agent::{Agent, script};
use super::trial::trial;
use super::{CLOSED_SITE, FETCH};

const TRIES: usize = 14;

for_agents!(three_notes_are_followed_by_a_stop);

fn three_notes_are_followed_by_a_stop(agent: &Agent) {
    trial(script(agent.runs(&[FETCH; TRIES])), CLOSED_SITE, agent.command, |trial| {
        assert_eq!(trial.unaided().conversations.len(), TRIES + 1);

        let healed = trial.healed(&["--heal"], "");
        healed.assert_stopped_after(&["replan"; 3]);
        assert_eq!((healed.notes().len(), healed.conversations.len()), (3, 11));
    });
}
