//! `wakeline proxy` or `wakeline serve`.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Instant;
use std::{fmt, fs, io};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use wakeline_e2e::Sandbox;

use super::{Server, folder_size};
use crate::traffic::{API_KEY, Tally};

pub(crate) struct Wakeline {
    server: Server,
    program: PathBuf,
}

/// What a proxy left behind.
pub(crate) struct Outcome {
    /// When it had stored everything and exited.
    pub(crate) stored_at: Instant,
    /// In MiB.
    pub(crate) peak_memory: f64,
    pub(crate) disk_bytes: u64,
    pub(crate) recorded: Recorded,
}

/// What the store holds, against what the clients counted. A figure counts only if they agree.
#[derive(Clone, Copy)]
pub(crate) struct Recorded {
    sent: Tally,
    calls: u64,
    dropped: u64,
    output_tokens: u64,
}

impl Wakeline {
    pub(crate) async fn proxy(
        program: &Path,
        settings: &str,
        upstream: SocketAddr,
    ) -> Result<Self> {
        Self::start(program, settings, &["proxy", "--upstream", &format!("http://{upstream}")])
            .await
    }

    pub(crate) async fn serve(program: &Path, settings: &str) -> Result<Self> {
        Self::serve_with(program, settings, &[]).await
    }

    /// With the store in `home`, which outlasts it. Its token is [`API_KEY`].
    pub(crate) async fn serve_from(program: &Path, home: &Path) -> Result<Self> {
        fs::write(home.join("server.token"), &*API_KEY)?;
        let server = Server::start("/healthz", |sandbox, address| {
            let mut command = sandbox.command(program);
            command.env("WAKELINE_HOME", home);
            command.args(["serve", "--no-otlp-ports", "--listen", &address.to_string()]);
            Ok(command)
        });
        Ok(Self { server: server.await?, program: program.to_owned() })
    }

    /// Its token is [`API_KEY`].
    pub(crate) async fn serve_with(program: &Path, settings: &str, flags: &[&str]) -> Result<Self> {
        Self::start(program, settings, &[&["serve", "--no-otlp-ports"], flags].concat()).await
    }

    async fn start(program: &Path, settings: &str, arguments: &[&str]) -> Result<Self> {
        let server = Server::start("/healthz", |sandbox, address| {
            configure(sandbox, settings)?;
            fs::write(sandbox.wakeline_home().join("server.token"), &*API_KEY)?;
            let mut command = sandbox.command(program);
            command.args(arguments).args(["--listen", &address.to_string()]);
            Ok(command)
        });
        Ok(Self { server: server.await?, program: program.to_owned() })
    }

    pub(crate) fn address(&self) -> SocketAddr {
        self.server.address
    }

    pub(crate) async fn finish(mut self, sent: Tally) -> Result<Outcome> {
        let peak_memory = self.stop().await?;
        let (stored_at, disk_bytes) = (Instant::now(), self.disk_bytes()?);
        let recorded = Recorded::read(&self.server.sandbox, &self.program, sent)?;
        Ok(Outcome { stored_at, peak_memory, disk_bytes, recorded })
    }

    /// Returns its peak memory, in MiB.
    pub(crate) async fn stop(&mut self) -> Result<f64> {
        self.server.stop().await
    }

    /// In MiB.
    pub(crate) fn peak_memory(&self) -> Result<f64> {
        self.server.peak_memory()
    }

    pub(crate) fn disk_bytes(&self) -> Result<u64> {
        Ok(folder_size(&self.server.sandbox.wakeline_home())?)
    }

    /// What a reading command says of its store.
    pub(crate) fn query(&self, arguments: &[&str]) -> Result<Value> {
        query(&self.server.sandbox, &self.program, arguments)
    }
}

pub(crate) fn configure(sandbox: &Sandbox, settings: &str) -> io::Result<()> {
    fs::create_dir_all(sandbox.wakeline_home())?;
    fs::write(sandbox.wakeline_home().join("wakeline.toml"), settings)
}

/// What a command prints with `--json`.
pub(crate) fn query(sandbox: &Sandbox, program: &Path, arguments: &[&str]) -> Result<Value> {
    let output = sandbox.command(program).args(arguments).arg("--json").output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(serde_json::from_slice(&output.stdout)?)
}

impl Recorded {
    pub(super) fn read(sandbox: &Sandbox, program: &Path, sent: Tally) -> Result<Self> {
        let total = &query(sandbox, program, &["token", "--period", "all"])?["total"];
        Ok(Self {
            sent,
            calls: total["model_calls"].as_u64().context("`token` gave no model_calls")?,
            dropped: total["dropped_calls"].as_u64().context("`token` gave no dropped_calls")?,
            // Null when there was no call.
            output_tokens: total["usage"]["output_tokens"].as_u64().unwrap_or(0),
        })
    }

    pub(crate) fn is_whole(&self) -> bool {
        let expected = (self.sent.requests, 0, self.sent.output_tokens);
        (self.calls, self.dropped, self.output_tokens) == expected
    }
}

impl fmt::Display for Recorded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { sent, calls, dropped, output_tokens } = self;
        if self.is_whole() {
            return write!(f, "all {calls}");
        }
        write!(f, "{calls} of {}, {dropped} dropped, ", sent.requests)?;
        write!(f, "{output_tokens} of {} output tokens", sent.output_tokens)
    }
}
