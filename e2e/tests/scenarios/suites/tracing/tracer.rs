//! `wakeline trace`, and the agents that it is to follow.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use crate::lab::{Lab, run, tools, wait_until};
use crate::recording::{Recording, query};

pub(super) struct Tracer<'a> {
    lab: &'a Lab,
    /// The tracer, or a launcher that waits for it.
    process: Child,
    pid: u32,
    log: PathBuf,
}

/// A process that waits for its input to end.
pub(super) struct Held(Child);

pub(super) fn trace(lab: &Lab, flags: &[&str]) -> Command {
    let mut command = lab.command(tools::wakeline());
    command.arg("trace").args(flags);
    command
}

pub(super) fn signal(lab: &Lab, name: &str, pid: u32) {
    run(lab.command("kill").args(["-s", name, &pid.to_string()]));
}

pub(super) fn only_child(lab: &Lab, parent: u32) -> u32 {
    let children = || lab.command("pgrep").args(["-P", &parent.to_string()]).output().unwrap();
    wait_until("the process has a child", || children().status.success());
    String::from_utf8(children().stdout).unwrap().trim().parse().unwrap()
}

pub(super) fn wait_for_session(lab: &Lab, is_ready: impl Fn(&Value) -> bool) {
    let sessions = || query::<Vec<Value>>(lab, &["sessions"]);
    wait_until("the agent's session is stored", || sessions().iter().any(&is_ready));
}

impl<'a> Tracer<'a> {
    pub(super) fn start(lab: &'a Lab, flags: &[&str]) -> Self {
        Self::spawn(lab, &mut trace(lab, flags))
    }

    pub(super) fn follow(lab: &'a Lab, agent: &Held) -> Self {
        Self::start(lab, &["--pid", &agent.pid().to_string()])
    }

    /// Returns once the probes are on.
    pub(super) fn spawn(lab: &'a Lab, command: &mut Command) -> Self {
        let log = lab.sandbox.scratch().join("trace.log");
        command.stdin(Stdio::null()).stderr(File::create(&log).unwrap());
        let process = command.spawn().unwrap();
        let tracer = Self { lab, pid: process.id(), process, log };
        let is_tracing = || tracer.said().contains("Tracing ");
        wait_until("the probes are on", || is_tracing() || tracer.is_in_state("zombie"));
        assert!(is_tracing(), "the tracer did not start");
        tracer
    }

    /// For a `launcher` that runs the tracer as its child.
    pub(super) fn spawn_under(lab: &'a Lab, launcher: &mut Command) -> Self {
        let mut tracer = Self::spawn(lab, launcher);
        tracer.pid = only_child(lab, tracer.pid);
        tracer
    }

    /// It reads nothing from the kernel during `work`.
    pub(super) fn frozen(&self, work: impl FnOnce()) {
        signal(self.lab, "STOP", self.pid);
        wait_until("the tracer is frozen", || self.is_in_state("stopped"));
        work();
        signal(self.lab, "CONT", self.pid);
    }

    pub(super) fn kill(mut self) {
        signal(self.lab, "KILL", self.pid);
        self.process.wait().unwrap();
    }

    pub(super) fn stop(mut self) {
        signal(self.lab, "TERM", self.pid);
        assert_eq!(self.process.wait().unwrap().code(), Some(0));
    }

    /// Stops it, and reads the one session that it has stored.
    pub(super) fn finish(self) -> Recording {
        let lab = self.lab;
        self.stop();
        Recording::read(lab)
    }

    fn is_in_state(&self, state: &str) -> bool {
        let status = fs::read_to_string(format!("/proc/{}/status", self.pid)).unwrap();
        status.contains(&format!("({state})"))
    }

    fn said(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }
}

impl Drop for Tracer<'_> {
    fn drop(&mut self) {
        println!("the tracer said:\n{}", self.said());
    }
}

impl Held {
    pub(super) fn start(command: &mut Command) -> Self {
        Self(command.stdin(Stdio::piped()).spawn().unwrap())
    }

    /// For a program that would not wait by itself. A shell does, and then becomes that program.
    pub(super) fn before_exec(lab: &Lab, command: &Command) -> Self {
        Self::start(&mut lab.behind(&["sh", "-c", r#"read -r _; exec "$@""#, "sh"], command))
    }

    pub(super) fn pid(&self) -> u32 {
        self.0.id()
    }

    pub(super) fn release(&mut self) {
        self.0.stdin.take();
    }

    /// Lets it run to a successful end.
    pub(super) fn finish(mut self) {
        assert_eq!(self.0.wait().unwrap().code(), Some(0));
    }

    pub(super) fn end_with(mut self, lab: &Lab, name: &str) {
        signal(lab, name, self.pid());
        self.0.wait().unwrap();
    }
}
