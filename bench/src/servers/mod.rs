//! The servers that are measured, each a process in a sandbox of its own.

pub(crate) mod litellm;
pub(crate) mod models;
pub(crate) mod nginx;
mod phoenix;
mod tracer;
mod wakeline;

use std::fs::{self, File};
use std::net::{SocketAddr, TcpListener};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use rustix::process::{Pid, Signal, kill_process};
use tokio::time::sleep;
use wakeline_e2e::Sandbox;
use walkdir::WalkDir;

pub(crate) use self::phoenix::Phoenix;
pub(crate) use self::tracer::{Memory, Tracer};
pub(crate) use self::wakeline::{Outcome, Recorded, Wakeline, configure, query};
use crate::traffic::Client;

const PATIENCE: Duration = Duration::from_secs(180);

/// Killed when dropped.
pub(crate) struct Server {
    pub(crate) address: SocketAddr,
    child: Child,
    sandbox: Sandbox,
}

impl Server {
    /// Runs the command that `prepare` makes for a free address, until `health_path` answers.
    async fn start(
        health_path: &str,
        prepare: impl FnOnce(&Sandbox, SocketAddr) -> Result<Command>,
    ) -> Result<Self> {
        let sandbox = Sandbox::try_new()?;
        let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
        let log = File::create(sandbox.scratch().join("log"))?;
        let mut command = prepare(&sandbox, address)?;
        command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        let name = command.get_program().display().to_string();
        let child = command.spawn().with_context(|| format!("cannot start {name}"))?;

        let mut server = Self { address, child, sandbox };
        let (client, deadline) = (Client::new(address), Instant::now() + PATIENCE);
        while client.get(health_path).await.is_err() {
            let is_starting = server.child.try_wait()?.is_none() && Instant::now() < deadline;
            ensure!(is_starting, "{name} did not start:\n{}", server.log());
            sleep(Duration::from_millis(20)).await;
        }
        Ok(server)
    }

    pub(crate) fn peak_memory(&self) -> Result<f64> {
        peak_memory(&self.child)
    }

    /// Asks the process to exit and waits for it. Returns its peak memory up to the last moment.
    async fn stop(&mut self) -> Result<f64> {
        let mut peak = self.peak_memory().with_context(|| self.log())?;
        kill_process(Pid::from_child(&self.child), Signal::TERM)?;
        let deadline = Instant::now() + PATIENCE;
        while Instant::now() < deadline {
            if let Some(status) = self.child.try_wait()? {
                ensure!(status.success(), "the server ended with {status}:\n{}", self.log());
                return Ok(peak);
            }
            peak = self.peak_memory().unwrap_or(peak);
            sleep(Duration::from_millis(2)).await;
        }
        bail!("the server did not stop:\n{}", self.log())
    }

    fn log(&self) -> String {
        fs::read_to_string(self.sandbox.scratch().join("log")).unwrap_or_default()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Fails only if it has ended already.
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// The most that the process has had resident so far, in MiB.
pub(crate) fn peak_memory(child: &Child) -> Result<f64> {
    let status = fs::read_to_string(format!("/proc/{}/status", child.id()))?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    Ok(peak.context("the process has ended")?.trim().parse::<f64>()? / 1024.0)
}

pub(crate) fn folder_size(folder: &Path) -> walkdir::Result<u64> {
    let files = WalkDir::new(folder).into_iter().map(|entry| entry?.metadata());
    files.map(|file| file.map(|file| if file.is_file() { file.len() } else { 0 })).sum()
}
