//! The memory and time that an export of many sessions takes.

use std::io::Read;
use std::process::Stdio;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::dashboard::{SESSION_STEPS, Store, Stores};
use crate::report::{Table, verdict};
use crate::servers::peak_memory;

const SESSIONS: usize = 10_000;
const MOST_MEMORY: f64 = 150.0;
const CHUNK_BYTES: usize = 64 * 1024;

#[derive(Default)]
struct Outcome {
    lines: usize,
    bytes: usize,
    seconds: f64,
    /// In MiB.
    peak_memory: f64,
}

pub(crate) async fn measure(stores: &Stores<'_>) -> Result<Table<7>> {
    let sessions = stores.scaled(SESSIONS);
    let store = stores.of_many_sessions(sessions * SESSION_STEPS).await?;
    let caption = format!(
        "{sessions} sessions of {SESSION_STEPS} steps, exported into a pipe. Target: at most \
         {MOST_MEMORY} MiB."
    );
    let header = ["Format", "Lines", "MB", "Seconds", "ms a session", "Peak MiB", "Target"];
    let mut table = Table::new("Export", caption, header);
    for format in ["openai", "atif", "jsonl"] {
        eprintln!("export: {format}");
        let Outcome { lines, bytes, seconds, peak_memory } = export(&store, format)?;
        ensure!(lines >= sessions, "`{format}` gave {lines} lines for {sessions} sessions");
        table.push([
            format!("`{format}`"),
            lines.to_string(),
            (bytes / 1_000_000).to_string(),
            format!("{seconds:.1}"),
            format!("{:.1}", seconds * 1e3 / sessions as f64),
            format!("{peak_memory:.0}"),
            verdict(peak_memory <= MOST_MEMORY),
        ]);
    }
    Ok(table)
}

/// The pipe holds the process back, so the last sample is of all but its last few lines.
fn export(store: &Store<'_>, format: &str) -> Result<Outcome> {
    let (started, mut outcome) = (Instant::now(), Outcome::default());
    let mut child =
        store.command(&["export", "--format", format]).stdout(Stdio::piped()).spawn()?;
    let mut output = child.stdout.take().context("no pipe")?;
    let mut chunk = vec![0; CHUNK_BYTES];
    while let length @ 1.. = output.read(&mut chunk)? {
        outcome.bytes += length;
        outcome.lines += chunk[..length].iter().filter(|byte| **byte == b'\n').count();
        outcome.peak_memory = peak_memory(&child).unwrap_or(outcome.peak_memory);
    }
    ensure!(child.wait()?.success(), "the export as `{format}` failed");
    Ok(Outcome { seconds: started.elapsed().as_secs_f64(), ..outcome })
}
