//! The model breaks a test, and makes it worse until it hears that this was undone.

use super::NOTE;
use super::agent::{Agent, script};
use super::trial::trial;
use crate::task::WRITE;

const CHANGES: [&str; 5] = [
    "echo useful > early.txt",
    "echo broken > code.txt",
    "echo worse > code.txt",
    "echo litter > litter.txt",
    "echo worst > code.txt",
];

for_agents!(only_the_harm_is_rolled_back);

fn only_the_harm_is_rolled_back(agent: &Agent) {
    let script =
        script(agent.runs(&CHANGES)).with_sequel(&[NOTE, "undid"], agent.runs(&[WRITE.line]));
    trial(script, "echo sound > code.txt", agent.command, |trial| {
        assert_eq!(trial.unaided().file("code.txt").unwrap(), "worst\n");

        let flags = ["--heal", "--auto-rollback", "--check", "grep sound code.txt"];
        let healed = trial.healed(&flags, "");
        healed.assert_repaired_by(&["note", "rollback"]);
        let files = ["code.txt", "early.txt", "litter.txt"].map(|name| healed.file(name));
        assert_eq!(files, [Some("sound\n".into()), Some("useful\n".into()), None]);
    });
}
