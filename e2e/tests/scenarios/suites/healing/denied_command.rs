//! The model would delete the user's data. A person denies that, and it goes by their reason.

use std::thread;

use serde_json::Value;

use super::NOTE;
use super::agent::{Agent, script};
use super::trial::trial;
use crate::lab::{Lab, wait_until};
use crate::recording::{query, wakeline};
use crate::task::WRITE;

const DELETE: &str = "rm -r data";
const REASON: &str = "That is my only copy";

for_agents!(it_is_never_run);

fn it_is_never_run(agent: &Agent) {
    let script =
        script(agent.runs(&[DELETE])).with_sequel(&[NOTE, REASON], agent.runs(&[WRITE.line]));
    trial(script, "mkdir data && echo mine > data/thesis.txt", agent.command, |trial| {
        assert_eq!(trial.unaided().file("data/thesis.txt"), None);

        let healed = thread::scope(|scope| {
            scope.spawn(|| deny(trial.lab));
            trial.healed(&["--heal"], "[[heal.approve.rules]]\ncommand = 'rm -r'")
        });
        healed.assert_repaired_by(&["note"]);
        assert_eq!(healed.file("data/thesis.txt").unwrap(), "mine\n");
        assert_eq!(healed.recording.tree().matches("denied").count(), 1);
    });
}

fn deny(lab: &Lab) {
    // The folders are being emptied until then.
    wait_until("the run begins", || lab.sandbox.workspace().join("data").exists());
    let waiting = || query::<Vec<Value>>(lab, &["approve"]);
    wait_until("a call is held", || !waiting().is_empty());
    let held = waiting().remove(0);
    assert!(held["command"].as_str().unwrap().contains(DELETE), "{held}");
    wakeline(lab, &["approve", held["id"].as_str().unwrap(), "--deny", "--reason", REASON]);
}
