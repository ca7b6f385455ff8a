//! How long an agent waits for one of Wakeline's hooks.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use wakeline_e2e::Sandbox;

use super::Bench;
use crate::report::{Table, verdict};

const CALLS: usize = 300;
const MOST_MILLIS: f64 = 10.0;
/// It tells the run's folder, and lives until its input ends.
const AGENT: &str = r#"echo "$WAKELINE_RUN"; cat"#;

pub(crate) fn measure(bench: &Bench) -> Result<Table<3>> {
    let sandbox = Sandbox::try_new()?;
    let mut run = sandbox.command(&bench.wakeline);
    run.args(["run", "--check", "false", "--", "sh", "-c", AGENT]).stderr(Stdio::null());
    let mut run = run.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let mut said = BufReader::new(run.stdout.take().context("no output")?).lines();
    let mut hook = sandbox.command(&bench.wakeline);
    hook.args(["hook", &said.next().context("the run did not start")??]);
    // A hook is as silent if it cannot reach the run.
    ensure!(!call(&mut hook, "Stop")?.is_empty(), "the run did not answer its hook");

    let time = |_| {
        let started = Instant::now();
        call(&mut hook, "SessionStart").map(|_| started.elapsed().as_secs_f64() * 1e3)
    };
    let mut millis = (0..bench.scaled(CALLS)).map(time).collect::<Result<Vec<_>>>()?;
    run.wait()?;
    millis.sort_by(f64::total_cmp);
    let median = millis[millis.len() / 2];

    let caption = format!(
        "Milliseconds from the start of `wakeline hook` to its exit, with the run's answer and no \
         check to wait for. Target: at most {MOST_MILLIS} ms."
    );
    let mut table = Table::new("Hooks", caption, ["Calls", "Median", "Target"]);
    table.push([millis.len().to_string(), format!("{median:.2}"), verdict(median <= MOST_MILLIS)]);
    Ok(table)
}

fn call(hook: &mut Command, event: &str) -> Result<Vec<u8>> {
    let mut hook = hook.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let input = json!({"hook_event_name": event}).to_string();
    hook.stdin.take().context("no input")?.write_all(input.as_bytes())?;
    Ok(hook.wait_with_output()?.stdout)
}
