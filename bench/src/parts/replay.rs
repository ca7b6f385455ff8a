//! How much longer an agent waits for a recording than for a model that answers at once.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use wakeline_e2e::Sandbox;

use super::Bench;
use crate::report::{Table, verdict};
use crate::servers::query;
use crate::traffic::{Client, Habit, converse};

const CALLS: usize = 1_000;
const MOST_ADDED_MILLIS: f64 = 2.0;
/// It tells its base URL, and lives until its input ends.
const AGENT: &str = r#"echo "$ANTHROPIC_BASE_URL"; cat"#;

struct Timing {
    /// Until the agent was started.
    start: Duration,
    waited: Duration,
}

pub(crate) async fn measure(bench: &Bench) -> Result<Table<7>> {
    let calls = bench.scaled(CALLS);
    let caption = format!(
        "Mean milliseconds to a reply's last byte in one conversation of {calls} calls, straight to \
         the scripted model and under `replay`. \"Start\" is the time until the agent runs, and is \
         shared out among the calls in \"Added\". Target: at most {MOST_ADDED_MILLIS} ms added."
    );
    let header = ["History", "Mean request", "Direct", "Replayed", "Start", "Added", "Target"];
    let mut table = Table::new("Replay", caption, header);
    for habit in [Habit::Plain, Habit::MovingCacheMarker] {
        eprintln!("replay: {habit}");
        table.push(row(bench, habit, calls).await?);
    }
    Ok(table)
}

async fn row(bench: &Bench, habit: Habit, calls: usize) -> Result<[String; 7]> {
    let (sandbox, mut client) = (Sandbox::try_new()?, Client::new(bench.upstream));
    time(bench, &sandbox, &["run", "--", "sh", "-c", AGENT], habit, calls).await?;
    let direct = converse(&mut client, habit, calls).await?;
    let replay = time(bench, &sandbox, &["replay", "last", "--yes"], habit, calls).await?;
    let served = query(&sandbox, &bench.wakeline, &["sessions"])?[0]["replayed_calls"].take();
    ensure!(served == calls, "the replay's session has {served} of {calls} calls");

    let each = |time: Duration| time.as_secs_f64() * 1e3 / calls as f64;
    let added = each(replay.waited + replay.start) - each(direct);
    Ok([
        habit.to_string(),
        format!("{} KB", client.tally.request_bytes / client.tally.requests / 1000),
        format!("{:.2}", each(direct)),
        format!("{:.2}", each(replay.waited)),
        format!("{}", replay.start.as_millis()),
        format!("{added:+.2}"),
        verdict(added <= MOST_ADDED_MILLIS),
    ])
}

async fn time(
    bench: &Bench,
    sandbox: &Sandbox,
    arguments: &[&str],
    habit: Habit,
    calls: usize,
) -> Result<Timing> {
    let (mut command, started) = (sandbox.command(&bench.wakeline), Instant::now());
    command.args(arguments).env("ANTHROPIC_BASE_URL", format!("http://{}", bench.upstream));
    let mut run =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let mut said = BufReader::new(run.stdout.take().context("no output")?).lines();
    let (url, start) = (said.next().context("the agent did not start")??, started.elapsed());
    let mut client = Client::new(url.trim_start_matches("http://").parse()?);
    let waited = converse(&mut client, habit, calls).await?;
    ensure!(run.wait()?.success(), "`wakeline {}` failed", arguments[0]);
    Ok(Timing { start, waited })
}
