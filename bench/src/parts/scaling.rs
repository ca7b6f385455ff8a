//! Whether ten times the input takes about ten times as long to store, for each shape of input.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::Value;
use wakeline_e2e::Sandbox;

use super::Bench;
use crate::report::{Table, verdict};
use crate::servers::{Wakeline, configure, query};
use crate::traffic::growing::{self, Call, LAST_WORDS, Trace};
use crate::traffic::{Client, Logs};

/// Each with its smaller size. Ten times that stays within the proxy's budget, and the server's.
const SHAPES: [(&str, Shape, usize); 8] = [
    ("Bytes of one message", Shape::Call(Call::with_long_message), 2_500_000),
    ("Messages of one request", Shape::Call(Call::with_many_messages), 10_000),
    ("Events of one stream", Shape::Call(Call::for_long_stream), 20_000),
    ("Spans of a flat trace", Shape::Spans(Trace::Flat), 3_000),
    ("Spans of a deep chain", Shape::Spans(Trace::Chain), 3_000),
    ("Spans in reverse order", Shape::Spans(Trace::Reversed), 1_000),
    ("Calls in a Claude Code log", Shape::Log, 300),
    ("Events of one session", Shape::Events, 3_000),
];
const GROWTH: usize = 10;
const MOST_TIMES_LONGER: f64 = 15.0;
const ROUNDS: usize = 3;
/// For the rounds of one figure. A slow one has little noise.
const ENOUGH: Duration = Duration::from_secs(3);

#[derive(Clone, Copy)]
enum Shape {
    Call(fn(usize) -> Call),
    Spans(Trace),
    Log,
    Events,
}

pub(crate) async fn measure(bench: &Bench) -> Result<Table<6>> {
    let caption = format!(
        "Milliseconds until input of size n, and of {GROWTH} n, is stored: the best of up to \
         {ROUNDS} rounds, less the time for size 1. Spans come in batches of 512. Target: at most \
         {MOST_TIMES_LONGER}×."
    );
    let header = ["Input", "n", "For n", "For 10 n", "Ratio", "Target"];
    let mut table = Table::new("Scaling", caption, header);
    for (name, shape, size) in SHAPES {
        eprintln!("scaling: {name}");
        // A debug build would take minutes for a tenth.
        let size = bench.scaled(bench.scaled(size));
        let start_up = shape.best(bench, 1).await?;
        let small = shape.best(bench, size).await?.saturating_sub(start_up);
        let large = shape.best(bench, GROWTH * size).await?.saturating_sub(start_up);
        let ratio = large.div_duration_f64(small);
        table.push([
            name.to_owned(),
            size.to_string(),
            small.as_millis().to_string(),
            large.as_millis().to_string(),
            format!("{ratio:.1}×"),
            verdict(ratio <= MOST_TIMES_LONGER),
        ]);
    }
    Ok(table)
}

impl Shape {
    async fn best(self, bench: &Bench, size: usize) -> Result<Duration> {
        let (start, mut best) = (Instant::now(), Duration::MAX);
        for _ in 0..ROUNDS {
            best = best.min(match self {
                Self::Call(call) => of_call(bench, call(size)).await?,
                Self::Spans(trace) => of_spans(bench, trace, size).await?,
                Self::Log => of_log(bench, size)?,
                Self::Events => of_events(bench, size).await?,
            });
            if bench.quick || start.elapsed() > ENOUGH {
                break;
            }
        }
        Ok(best)
    }
}

async fn of_call(bench: &Bench, call: Call) -> Result<Duration> {
    let proxy = bench.start_wakeline().await?;
    let start = Instant::now();
    call.send(&mut Client::new(proxy.address())).await?;
    // A reading command waits until the proxy has stored what it holds.
    let sessions = proxy.query(&["sessions"])?;
    let time = start.elapsed();
    check(&sessions, "model_calls", 1)?;
    let step = proxy.query(&["show", "last", "--step", "1"])?;
    ensure!(step.to_string().contains(LAST_WORDS), "the end of the call is not stored");
    Ok(time)
}

async fn of_spans(bench: &Bench, trace: Trace, spans: usize) -> Result<Duration> {
    let server = Wakeline::serve(&bench.wakeline, bench.settings).await?;
    let (client, batches) = (Client::new(server.address()), trace.batches(spans));
    let start = Instant::now();
    for batch in batches {
        client.export(batch).await?;
    }
    let time = start.elapsed();
    check(&server.query(&["sessions"])?, "tool_calls", spans).map(|()| time)
}

async fn of_events(bench: &Bench, count: usize) -> Result<Duration> {
    let server = Wakeline::serve(&bench.wakeline, bench.settings).await?;
    let (client, events) = (Client::new(server.address()), growing::events(count));
    let start = Instant::now();
    client.report(events).await?;
    let time = start.elapsed();
    check(&server.query(&["sessions"])?, "model_calls", count).map(|()| time)
}

fn of_log(bench: &Bench, calls: usize) -> Result<Duration> {
    let sandbox = Sandbox::try_new()?;
    configure(&sandbox, bench.settings)?;
    Logs::write_one(&sandbox.workspace(), calls as u64)?;
    let start = Instant::now();
    query(&sandbox, &bench.wakeline, &["import", "."])?;
    let time = start.elapsed();
    check(&query(&sandbox, &bench.wakeline, &["sessions"])?, "model_calls", calls).map(|()| time)
}

fn check(sessions: &Value, steps: &str, sent: usize) -> Result<()> {
    let is_whole = sessions[0][steps] == sent && sessions[1].is_null();
    ensure!(is_whole, "of one session with {sent} {steps}, Wakeline shows {sessions}");
    Ok(())
}
