//! A tool that holds its agent until the scenario lets it go on.

use std::fs;

use crate::lab::{Lab, wait_until};

pub(super) const GATE: &str = "mkfifo ~/gate && cat ~/gate";

pub(super) fn wait_for_agent(lab: &Lab) {
    wait_until("the agent is at the gate", || lab.sandbox.home().join("gate").exists());
}

pub(super) fn open(lab: &Lab) {
    wait_for_agent(lab);
    fs::write(lab.sandbox.home().join("gate"), "open").unwrap();
}
