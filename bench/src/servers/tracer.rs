//! `wakeline trace --pid`, with a store of its own.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use wakeline_e2e::Sandbox;

use super::{PATIENCE, Recorded, query};
use crate::traffic::Tally;

/// Ends with the sandbox's PID namespace, if it is not stopped.
pub(crate) struct Tracer {
    child: Child,
    store: Store,
}

/// What a tracer left behind.
pub(crate) struct Store {
    sandbox: Sandbox,
    program: PathBuf,
}

/// In MiB.
#[derive(Clone, Copy)]
pub(crate) struct Memory {
    pub(crate) resident: f64,
    /// A page that is mapped more than once is shared out among its mappings.
    pub(crate) proportional: f64,
}

impl Tracer {
    /// Returns once the probes are on.
    pub(crate) fn follow(program: &Path, root: &Child) -> Result<Self> {
        let store = Store { sandbox: Sandbox::try_new()?, program: program.to_owned() };
        let mut command = store.sandbox.command(program);
        command.args(["trace", "--pid", &root.id().to_string()]).stdin(Stdio::null());
        let mut child = command.stderr(File::create(store.log())?).spawn()?;
        let deadline = Instant::now() + PATIENCE;
        while !store.said()?.contains("Tracing ") {
            let is_starting = child.try_wait()?.is_none() && Instant::now() < deadline;
            ensure!(is_starting, "the tracer did not start:\n{}", store.said()?);
            sleep(Duration::from_millis(20));
        }
        Ok(Self { child, store })
    }

    /// Of the tracer and its recorder together.
    pub(crate) fn memory(&self) -> Result<Memory> {
        let tracer = self.child.id().to_string();
        let children = self.store.sandbox.command("pgrep").args(["-P", &tracer]).output()?;
        ensure!(children.status.success(), "the tracer has no recorder:\n{}", self.store.said()?);
        let pids = str::from_utf8(&children.stdout)?.lines().chain([tracer.as_str()]);
        let maps = pids.map(|pid| fs::read_to_string(format!("/proc/{pid}/smaps_rollup")));
        let maps = maps.collect::<Result<String, _>>()?;
        let sum = |field| -> Result<f64> {
            let sizes = maps.lines().filter_map(|it| it.strip_prefix(field)?.strip_suffix("kB"));
            Ok(sizes.map(|size| size.trim().parse::<f64>()).sum::<Result<f64, _>>()? / 1024.0)
        };
        Ok(Memory { resident: sum("Rss:")?, proportional: sum("Pss:")? })
    }

    /// Waits until it has stored everything.
    pub(crate) fn stop(mut self) -> Result<Store> {
        kill_process(Pid::from_child(&self.child), Signal::TERM)?;
        let status = self.child.wait()?;
        ensure!(status.success(), "the tracer ended with {status}:\n{}", self.store.said()?);
        Ok(self.store)
    }
}

impl Store {
    pub(crate) fn recorded(&self, sent: Tally) -> Result<Recorded> {
        Recorded::read(&self.sandbox, &self.program, sent)
    }

    pub(crate) fn lost_events(&self) -> Result<u64> {
        let lost = self.show()?["session"]["vitals"]["lost_events"].as_u64();
        lost.context("`show` gave no lost_events")
    }

    pub(crate) fn steps(&self) -> Result<Vec<Value>> {
        Ok(serde_json::from_value(self.show()?["steps"].take())?)
    }

    fn show(&self) -> Result<Value> {
        query(&self.sandbox, &self.program, &["show", "last"])
    }

    fn log(&self) -> PathBuf {
        self.sandbox.scratch().join("log")
    }

    fn said(&self) -> Result<String> {
        Ok(fs::read_to_string(self.log())?)
    }
}
