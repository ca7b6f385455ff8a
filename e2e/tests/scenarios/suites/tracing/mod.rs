//! Agents are recorded from the kernel, and nothing else is.

mod agents;
mod deeds;
mod endings;
mod gate;
mod mishaps;
mod owners;
mod reach;
mod tracer;
mod traffic;

use std::process::Command;

use crate::lab::{Lab, run};
use crate::recording::{Recording, wakeline, with_flags};

const KERNEL_ONLY: &[&str] = &["--ebpf", "--no-proxy"];
/// The user and the group `nobody`.
const NOBODY: u32 = 65534;

/// Runs `command` to a successful end under `wakeline run --ebpf --no-proxy`.
fn record_from_kernel(lab: &Lab, command: &Command) -> Recording {
    print!("{}", run(&mut with_flags(lab, KERNEL_ONLY, command)));
    Recording::read(lab)
}

/// The task is done and recorded whole, from the kernel alone.
fn audit(lab: &Lab, recording: &Recording) {
    recording.audit(lab);
    recording.assert_sources_are(&["ebpf"]);
}

/// Whether any observation in the store holds `words`.
fn has_stored(lab: &Lab, words: &str) -> bool {
    wakeline(lab, &["export", "last", "--format", "jsonl"]).contains(words)
}

/// All of the lab's folders, and what is in them by now.
fn give_to_nobody(lab: &Lab) {
    let home = lab.sandbox.home();
    run(lab.command("chown").args(["-R", &NOBODY.to_string()]).arg(home.parent().unwrap()));
}

fn as_nobody(lab: &Lab, command: &Command) -> Command {
    let id = NOBODY.to_string();
    lab.behind(&["setpriv", "--reuid", &id, "--regid", &id, "--clear-groups"], command)
}
