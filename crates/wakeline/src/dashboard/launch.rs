//! Starts a server that outlives the command.

use std::fs::{self, File};
use std::os::unix::fs::OpenOptionsExt;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use wakeline_engine::Home;

use super::Link;
use super::roster::Roster;

const LOG: &str = "server.log";
/// Wakeline's other variables, such as a tag or where to forward, may be meant for one project.
const PASSED_ON: [&str; 5] = ["STORE", "SERVE_LISTEN", "ALLOW_HOST", "CONTENT", "LOG"];
const OWNER_ONLY: u32 = 0o600;
const LOOK_EVERY: Duration = Duration::from_millis(10);

/// Returns once it listens. That has no time limit, as a large store may first be rebuilt.
pub(super) fn in_background(home: &Home, roster: &Roster) -> Result<Link> {
    let path = home.path().join(LOG);
    let log = File::options().create(true).write(true).truncate(true).mode(OWNER_ONLY).open(&path);
    let log = log.with_context(|| format!("cannot write {}", path.display()))?;
    let mut server = Command::new(env::current_exe()?)
        .args(["serve", "--in-background", "--no-otlp-ports"])
        // It serves every folder, so it takes the settings of none.
        .current_dir(home.path())
        .env_clear()
        .envs(env::vars_os().filter(|(name, _)| is_passed_on(&name.to_string_lossy())))
        .env("WAKELINE_HOME", home.path())
        .stdin(Stdio::null())
        .stdout(log.try_clone()?)
        .stderr(log)
        .spawn()
        .context("cannot start a server")?;
    loop {
        if let Some(link) = roster.link()? {
            return Ok(link);
        }
        ensure!(
            server.try_wait()?.is_none(),
            "the server did not start, and said:\n{}",
            fs::read_to_string(&path)?
        );
        thread::sleep(LOOK_EVERY);
    }
}

fn is_passed_on(variable: &str) -> bool {
    variable.strip_prefix("WAKELINE_").is_none_or(|name| PASSED_ON.contains(&name))
}
