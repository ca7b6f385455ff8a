//! The current engine. Its makers publish it for Python as chDB, without a listener, so
//! `e2e/tools/chdb/listen.py` stands in for that.

use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Stdio};

use crate::Sandbox;

const LISTENER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tools/chdb/listen.py");

/// Ends when it is dropped, or with this process, and takes its data with it.
pub struct Engine {
    port: u16,
    process: Child,
    _sandbox: Sandbox,
}

impl Engine {
    /// `environment` is a virtual one of Python, with chDB in it.
    pub fn start(environment: &Path) -> io::Result<Self> {
        let sandbox = Sandbox::try_new()?;
        let mut command = sandbox.command(environment.join("bin/python"));
        command.arg(LISTENER).arg(sandbox.workspace());
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let said = process.stdout.take().and_then(|it| BufReader::new(it).lines().next());
        let port = said.transpose()?.and_then(|line| line.parse().ok());
        let port = port.ok_or_else(|| io::Error::other("chDB did not start"))?;
        Ok(Self { port, process, _sandbox: sandbox })
    }

    /// A store's address is this, a slash and the name of a database.
    pub fn address(&self) -> String {
        format!("clickhouse://127.0.0.1:{}", self.port)
    }

    /// The answer as tab-separated text.
    pub fn query(&self, sql: &str) -> io::Result<String> {
        super::query(self.port, sql)
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        // Waiting closes its input, which is its cue.
        let _ = self.process.wait();
    }
}
