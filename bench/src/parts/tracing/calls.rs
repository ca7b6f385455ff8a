//! How much longer a call of OpenSSL takes when its bytes are copied.

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::{finish, median};
use crate::parts::Bench;
use crate::report::{Table, verdict};
use crate::servers::Tracer;
use crate::traffic::{ModelHost, host};

const CLIENT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tracing/timed_client.py");
const ROUNDS: usize = 200;
const REQUEST_BYTES: usize = 200_000;
const MOST_ADDED_MICROS: f64 = 10.0;
/// So that the storing of one call does not slow down the next, which is the other client's.
const PAUSE: Duration = Duration::from_millis(50);

struct Client {
    process: Child,
    said: Lines<BufReader<ChildStdout>>,
    /// Of its writes, and of its reads.
    micros: [Vec<f64>; 2],
}

pub(crate) fn measure(bench: &Bench, host: &ModelHost) -> Result<Table<8>> {
    eprintln!("tracing: TLS calls");
    let (rounds, request) = (bench.scaled(ROUNDS), host.request(REQUEST_BYTES)?);
    let mut clients = [Client::connect(host, &request)?, Client::connect(host, &request)?];
    let tracer = Tracer::follow(&bench.wakeline, &clients[1].process)?;
    for _ in 0..rounds {
        clients.iter_mut().try_for_each(Client::call)?;
    }
    let [untraced, traced] = clients.map(Client::finish);
    let recorded = tracer.stop()?.recorded(host::tally(rounds))?;

    let caption = format!(
        "Median microseconds for one call of OpenSSL with 4 KB of a model call. A traced and an \
         untraced client take turns for {rounds} model calls each. \
         Target: at most {MOST_ADDED_MICROS} µs added."
    );
    let header =
        ["Function", "Calls", "Untraced", "Traced", "To it", "Added", "Recorded", "Target"];
    let mut table = Table::new("Tracing: TLS calls", caption, header);
    for ((name, untraced), traced) in ["write", "read"].iter().zip(untraced?).zip(traced?) {
        let (calls, untraced, traced) = (traced.len(), median(untraced), median(traced));
        table.push([
            format!("`SSL_{name}_ex`"),
            calls.to_string(),
            format!("{untraced:.1}"),
            format!("{traced:.1}"),
            format!("{:.2}×", traced / untraced),
            format!("{:+.1}", traced - untraced),
            recorded.to_string(),
            verdict(recorded.is_whole() && traced - untraced <= MOST_ADDED_MICROS),
        ]);
    }
    Ok(table)
}

impl Client {
    fn connect(host: &ModelHost, request: &Path) -> Result<Self> {
        let mut python = host.client("python3");
        python.arg(CLIENT).arg(request).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = python.spawn().context("cannot start python3")?;
        let mut said = BufReader::new(process.stdout.take().context("no output")?).lines();
        ensure!(said.next().is_some(), "the client did not connect");
        Ok(Self { process, said, micros: Default::default() })
    }

    fn call(&mut self) -> Result<()> {
        writeln!(self.process.stdin.as_mut().context("no input")?)?;
        let line = self.said.next().context("the client has ended")??;
        for (micros, nanos) in
            self.micros.iter_mut().zip(serde_json::from_str::<[Vec<f64>; 2]>(&line)?)
        {
            micros.extend(nanos.iter().map(|nanos| nanos / 1e3));
        }
        sleep(PAUSE);
        Ok(())
    }

    fn finish(self) -> Result<[Vec<f64>; 2]> {
        finish(self.process).map(|_| self.micros)
    }
}
