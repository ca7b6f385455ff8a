//! An agent is killed in the middle of a tool, and resumed. Its model goes on with the task only
//! in a call that shows what came before.

use std::process::{Command, Stdio};

use serde_json::Value;

use crate::lab::{Lab, run, tools, wait_until};
use crate::provider::{Script, Turn};
use crate::recording::{Recording, query, under_wakeline};
use crate::task::{PROMPT, WRITE};

const PREPARE: &str = "echo step $((6 * 7)) of 50";
const HANG: &str = "touch ~/hanging; sleep 200";

/// Wakeline's note, and what only the agent's own history has.
pub(crate) const HISTORY: &[&str] = &["This session is being resumed", "step 42 of 50"];
pub(crate) const SUMMARY: &[&str] = &["started again without its history", PREPARE];

/// The model does the rest, and then `end`, for calls that hold all of `cues`.
pub(crate) fn script(shell: fn(&str) -> Turn, cues: &'static [&str], end: Turn) -> Script {
    Script::new(PROMPT, [shell(PREPARE), shell(HANG)]).with_sequel(cues, [shell(WRITE.line), end])
}

/// Returns the plan that it was resumed by.
pub(crate) fn kill_and_resume(lab: &Lab, agent: &Command) -> Value {
    kill(lab, agent);
    finish(lab, agent)
}

pub(crate) fn kill(lab: &Lab, agent: &Command) {
    let mut wakeline = under_wakeline(lab, agent).stdin(Stdio::null()).spawn().unwrap();
    kill_in_tool(lab, || wakeline.id().to_string());
    assert_eq!(wakeline.wait().unwrap().code(), Some(137));
    assert_eq!(Recording::read(lab).session.status, "crashed");
}

/// Kills all that the `wakeline run` of this process id has started.
pub(crate) fn kill_in_tool(lab: &Lab, wakeline: impl FnOnce() -> String) {
    wait_until("the agent's tool hangs", || lab.sandbox.home().join("hanging").exists());
    // Whoever's parent went first may be gone already.
    lab.command("kill").arg("-KILL").args(descendants(lab, &wakeline())).status().unwrap();
}

pub(crate) fn finish(lab: &Lab, agent: &Command) -> Value {
    let session = Recording::read(lab).session.id;
    let plan: Value = query(lab, &["resume", "last", "--dry-run"]);
    println!("{plan:#}\n{}", run(&mut resume(lab, agent)));
    let shown: Value = query(lab, &["show", &session]);
    assert_eq!(shown["session"]["id"], audit(lab).session.id);
    plan
}

/// From another folder than the session's.
pub(crate) fn resume(lab: &Lab, agent: &Command) -> Command {
    let mut resume = lab.wrap(tools::wakeline(), agent);
    resume.args(["resume", "last"]).current_dir(lab.sandbox.scratch());
    resume
}

pub(crate) fn audit(lab: &Lab) -> Recording {
    let recording = Recording::read(lab);
    recording.audit_outcome(lab);
    assert_eq!(recording.interruption_types(), ["agent_crash"]);
    recording
}

/// Parents first.
fn descendants(lab: &Lab, pid: &str) -> Vec<String> {
    let children = lab.command("pgrep").args(["-P", pid]).output().unwrap().stdout;
    let with_own = |child: &str| [vec![child.to_owned()], descendants(lab, child)].concat();
    String::from_utf8(children).unwrap().lines().flat_map(with_own).collect()
}
