//! Which processes `trace` follows, and which leave no trace.

use std::fs;
use std::process::Command;

use serde_json::Value;

use super::gate::{self, GATE};
use super::tracer::{Held, Tracer, only_child, trace, wait_for_session};
use super::{as_nobody, audit, has_stored};
use crate::agents::shell_agent::{RULE, command, script, shell, with_prompt};
use crate::lab::{Lab, run, scenario, wait_until};
use crate::provider::Turn;
use crate::recording::Recording;
use crate::task::{ANSWER, WRITE};

/// The prompt of an agent that is not to be recorded, and part of the command that it runs.
const OUTSIDER: &str = "outsider";
const NEW_NAMESPACE: [&str; 4] = ["unshare", "--pid", "--fork", "--mount-proc"];
/// Hides the system's libssl behind a copy named `$0`, which only this mount namespace has.
const OWN_LIBSSL: &str = r#"
    libssl=$(ldd /usr/bin/curl | grep -o '/.*/libssl\.so[.0-9]*')
    mkdir ~/image; mount -t tmpfs image ~/image
    cp "$libssl" ~/image/"$0"; mount --bind ~/image/"$0" "$libssl"
    exec "$@""#;

#[test]
fn a_process_outside_the_tree_leaves_no_trace() {
    with_outsider(|lab| {
        let agent = Held::start(&mut command(lab));
        let tracer = Tracer::follow(lab, &agent);

        assert_only_records(lab, tracer, agent, outsider(lab));
    });
}

#[test]
fn a_process_outside_the_pid_namespace_leaves_no_trace() {
    with_outsider(|lab| {
        let namespace = Held::start(&mut lab.behind(&NEW_NAMESPACE, &lab.command("cat")));
        let inside = only_child(lab, namespace.pid());
        let name = || fs::read_to_string(format!("/proc/{inside}/comm")).unwrap();
        wait_until("the namespace has its own /proc", || name() == "cat\n");
        let inside = inside.to_string();
        let enter = ["nsenter", "--target", &inside, "--pid", "--mount", "--wd"];
        let tracer =
            Tracer::spawn_under(lab, &mut lab.behind(&enter, &trace(lab, &["--all-users"])));
        let agent = Held::start(&mut lab.behind(&enter, &command(lab)));

        assert_only_records(lab, tracer, agent, outsider(lab));
    });
}

#[test]
fn another_users_agent_leaves_no_trace() {
    assert_selects(&[], |lab| as_nobody(lab, &outsider(lab)));
}

#[test]
fn an_excluded_command_leaves_no_trace() {
    assert_selects(&["--exclude-command", "* outsider"], outsider);
}

#[test]
fn a_command_that_is_not_included_leaves_no_trace() {
    assert_selects(&["--include-command", "*greeting*"], outsider);
}

#[test]
fn an_exclude_also_hides_an_agents_commands() {
    scenario(script(&[WRITE.line]), |lab| {
        lab.configure(RULE);
        let tracer = Tracer::start(lab, &["--exclude-command", "tee *"]);

        let recording = finish_when_found(lab, tracer, Held::start(&mut command(lab)));

        audit(lab, &recording);
        recording.assert_did(WRITE.line, &["tr: tr a-z A-Z"]);
        let is_of_tee = |deed: &String| deed.starts_with("tee") || deed.ends_with("/hello.txt");
        assert_eq!(recording.deeds().into_iter().find(is_of_tee), None);
    });
}

#[test]
fn another_users_agent_is_recorded_on_request() {
    scenario(script(&[WRITE.line]), |lab| {
        lab.configure(RULE);
        run(lab.command("chmod").arg("a+w").arg(lab.sandbox.workspace()));
        let tracer = Tracer::start(lab, &["--user", "nobody"]);

        let agent = Held::start(&mut as_nobody(lab, &command(lab)));
        let recording = finish_when_found(lab, tracer, agent);

        audit(lab, &recording);
        assert_eq!(recording.session.user.as_deref(), Some("nobody"));
    });
}

#[test]
fn an_agent_in_a_container_is_recorded() {
    scenario(script(&[WRITE.line]), |lab| {
        lab.configure(RULE);
        let tracer = Tracer::start(lab, &[]);

        let agent = start_in_container(lab, "libssl.so.3");

        audit(lab, &finish_when_found(lab, tracer, agent));
    });
}

#[test]
fn a_library_of_any_name_is_found_once_it_connects() {
    scenario(script(&[GATE, WRITE.line]), |lab| {
        lab.configure(RULE);
        let tracer = Tracer::start(lab, &[]);

        assert_records_from_gate_on(lab, tracer, start_in_container(lab, "tls"));
    });
}

#[test]
fn an_unknown_program_is_found_by_its_model_host() {
    scenario(script(&[GATE, WRITE.line]), |lab| {
        let tracer = Tracer::start(lab, &[]);

        assert_records_from_gate_on(lab, tracer, Held::start(&mut command(lab)));
    });
}

#[test]
fn a_dry_run_lists_what_would_be_followed_and_stores_nothing() {
    scenario(script(&[GATE]), |lab| {
        lab.configure(RULE);
        let mut agent = Held::start(&mut command(lab));
        agent.release();
        gate::wait_for_agent(lab);
        let listed = |flags: &[&str]| {
            let json = run(trace(lab, flags).args(["--dry-run", "--json"]));
            let found: Vec<Value> = serde_json::from_str(&json).unwrap();
            Vec::from_iter(found.iter().map(|it| it["pid"].clone()))
        };

        assert_eq!(listed(&[]), [agent.pid()]);
        assert_eq!(listed(&["--pid", &agent.pid().to_string()]), [agent.pid()]);
        assert_eq!(listed(&["--include-cgroup", "*"]), [agent.pid()]);
        assert!(listed(&["--include-cgroup", "/elsewhere/*"]).is_empty());
        assert!(listed(&["--exclude-cgroup", "*"]).is_empty());
        assert_eq!(run(lab.command("ls").arg(lab.sandbox.wakeline_home())), "wakeline.toml\n");
    });
}

/// There is a script for both agents, and a rule that fits both.
fn with_outsider(body: impl FnOnce(&Lab)) {
    let turns = [shell(&format!("basename {OUTSIDER}")), Turn::say(ANSWER)];
    let script = script(&[WRITE.line]).with_sequel(&[OUTSIDER], turns);
    scenario(script, |lab| {
        lab.configure(RULE);
        body(lab);
    });
}

fn outsider(lab: &Lab) -> Command {
    with_prompt(lab, OUTSIDER)
}

fn assert_selects(flags: &[&str], outsider: fn(&Lab) -> Command) {
    with_outsider(|lab| {
        let tracer = Tracer::start(lab, flags);
        assert_only_records(lab, tracer, Held::start(&mut command(lab)), outsider(lab));
    });
}

fn assert_only_records(lab: &Lab, tracer: Tracer<'_>, agent: Held, mut outsider: Command) {
    lab.provider.off_the_books(|| {
        run(&mut outsider);
        assert_eq!(lab.provider.bills().len(), 2);
    });

    audit(lab, &finish_when_found(lab, tracer, agent));
    assert!(has_stored(lab, "good morning") && !has_stored(lab, OUTSIDER));
}

fn finish_when_found(lab: &Lab, tracer: Tracer<'_>, agent: Held) -> Recording {
    wait_for_session(lab, |_| true);
    agent.finish();
    tracer.finish()
}

fn start_in_container(lab: &Lab, library: &str) -> Held {
    let agent = lab.behind(&["sh", "-ec", OWN_LIBSSL, library], &command(lab));
    Held::start(&mut lab.behind(&NEW_NAMESPACE, &agent))
}

/// The first call gives the agent away, and so races with the probes.
fn assert_records_from_gate_on(lab: &Lab, tracer: Tracer<'_>, mut agent: Held) {
    agent.release();
    gate::wait_for_agent(lab);
    wait_for_session(lab, |session| session["vitals"]["processes"].as_u64() > Some(1));
    gate::open(lab);
    agent.finish();

    let recording = tracer.finish();
    let billed = Vec::from_iter(lab.provider.bills().iter().map(|bill| bill.usage));
    assert!(recording.usages().ends_with(&billed[1..]), "{:#?}", recording.usages());
    recording.assert_did(WRITE.line, &["tee: tee hello.txt"]);
}
