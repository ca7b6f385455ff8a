//! A program of the user's, as the reviewer.

use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, Result, anyhow, ensure};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;
use wakeline_heal::replan::Program;

use crate::alert::Running;

const LONGEST_ANSWER: u64 = 64 << 10;

/// Returns what it writes to standard output.
pub(super) async fn ask(program: &Program, folder: Option<&Path>, summary: &str) -> Result<String> {
    let (name, arguments) = program.command.split_first().context("the command is empty")?;
    let mut command = Command::new(name);
    command.args(arguments).current_dir(folder.unwrap_or(Path::new(".")));
    // The terminal may be the agent's.
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).process_group(0);
    let running = command.spawn().map(Running).with_context(|| format!("cannot start {name}"))?;
    let answer = tokio::time::timeout(program.timeout.into(), converse(running, summary)).await;
    answer
        .unwrap_or_else(|_| Err(anyhow!("it timed out")))
        .with_context(|| format!("{name} failed"))
}

async fn converse(mut running: Running, summary: &str) -> Result<String> {
    let pipes = running.0.stdin.take().zip(running.0.stdout.take());
    let (mut input, output) = pipes.context("it has no pipes")?;
    let line = format!("{summary}\n");
    // It need not read it.
    tokio::spawn(async move { input.write_all(line.as_bytes()).await });
    let mut answer = Vec::new();
    output.take(LONGEST_ANSWER).read_to_end(&mut answer).await?;
    let status = running.0.wait().await?;
    ensure!(status.success(), "{status}");
    Ok(String::from_utf8_lossy(&answer).into_owned())
}
