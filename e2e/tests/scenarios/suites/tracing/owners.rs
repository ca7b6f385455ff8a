//! Under `sudo`, the store and the agent stay the calling user's.

use super::tracer::{Held, Tracer, trace};
use super::{KERNEL_ONLY, NOBODY, as_nobody, audit, give_to_nobody};
use crate::agents::shell_agent::{command, script};
use crate::lab::{Lab, run, scenario};
use crate::recording::{Recording, with_flags};
use crate::task::WRITE;

#[test]
fn trace_stores_as_the_calling_user() {
    scenario(script(&[WRITE.line]), |lab| {
        let agent = Held::start(&mut as_nobody(lab, &command(lab)));
        give_to_nobody(lab);
        let mut trace = trace(lab, &["--pid", &agent.pid().to_string()]);
        let tracer = Tracer::spawn(lab, trace.env("SUDO_UID", NOBODY.to_string()));

        agent.finish();
        tracer.stop();

        assert_store_is_nobodys(lab);
        audit(lab, &Recording::read(lab));
    });
}

#[test]
fn run_starts_the_agent_as_the_calling_user() {
    let identify = "echo $(id -u) $(id -G) $(grep CapEff /proc/self/status)";
    scenario(script(&[WRITE.line, identify]), |lab| {
        let agent = command(lab);
        give_to_nobody(lab);

        run(with_flags(lab, KERNEL_ONLY, &agent).env("SUDO_UID", NOBODY.to_string()));

        assert_store_is_nobodys(lab);
        let recording = Recording::read(lab);
        audit(lab, &recording);
        recording.assert_tool_result("id -u", &format!("{NOBODY} {NOBODY} CapEff: {:016}", 0));
    });
}

/// To be called before root reads the store.
fn assert_store_is_nobodys(lab: &Lab) {
    let mut find = lab.command("find");
    find.arg(lab.sandbox.wakeline_home()).args(["-not", "-uid", &NOBODY.to_string()]);
    assert_eq!(run(&mut find), "");
}
