//! The tracer's memory while a traced process downloads a large file.

use std::io::{self, Read};

use anyhow::{Context, Result, ensure};

use super::{CURL, PROTOCOLS, finish, hold};
use crate::parts::Bench;
use crate::report::{Table, verdict};
use crate::servers::{Memory, Tracer};
use crate::traffic::{ModelHost, host};

const MEGABYTES: usize = 2000;
const SAMPLES: usize = 20;
const MOST_MIB: f64 = 100.0;
/// From the middle to the end. Before that, buffers are touched for the first time.
const MOST_GROWTH_MIB: f64 = 2.0;

pub(crate) fn measure(bench: &Bench, host: &ModelHost) -> Result<Table<7>> {
    let caption = format!(
        "MiB of the tracer and its recorder together, as RSS / PSS, while a traced curl downloads \
         {} MB over TLS. RSS counts the ring buffer twice, as it is mapped twice. Target: an RSS \
         under {MOST_MIB} MiB, which grows by at most {MOST_GROWTH_MIB} MiB from the middle on.",
        bench.scaled(MEGABYTES)
    );
    let header = ["Protocol", "Start", "Middle", "End", "Highest RSS", "Events lost", "Target"];
    let mut table = Table::new("Tracing: memory", caption, header);
    for (protocol, flag) in PROTOCOLS {
        eprintln!("tracing: a download over {protocol}");
        let (samples, lost) = download(bench, host, flag)?;
        table.push(row(protocol, &samples, lost));
    }
    Ok(table)
}

/// The memory before it and after each part of it, and the events that were lost.
fn download(bench: &Bench, host: &ModelHost, flag: &str) -> Result<(Vec<Memory>, u64)> {
    let megabytes = bench.scaled(MEGABYTES);
    // The megabyte that is left unread keeps curl, and so the tracer, there for the last sample.
    let url = host::download_url(megabytes + 1);
    let mut curl = hold(host.client("sh"), &[&CURL[..], &[flag, &url]].concat())?;
    let tracer = Tracer::follow(&bench.wakeline, &curl)?;
    let mut samples = vec![tracer.memory()?];

    drop(curl.stdin.take());
    let file = curl.stdout.as_mut().context("no output")?;
    let part = (megabytes * 1_000_000 / SAMPLES) as u64;
    for _ in 0..SAMPLES {
        ensure!(io::copy(&mut file.take(part), &mut io::sink())? == part, "the download broke off");
        samples.push(tracer.memory()?);
    }
    finish(curl)?;
    Ok((samples, tracer.stop()?.lost_events()?))
}

fn row(protocol: &str, samples: &[Memory], lost: u64) -> [String; 7] {
    let [start, middle, end] = [0, SAMPLES / 2, SAMPLES].map(|index| samples[index]);
    let highest = samples.iter().map(|sample| sample.resident).fold(0.0, f64::max);
    let both = |it: Memory| format!("{:.0} / {:.0}", it.resident, it.proportional);
    [
        protocol.to_owned(),
        both(start),
        both(middle),
        both(end),
        format!("{highest:.0}"),
        lost.to_string(),
        verdict(highest < MOST_MIB && end.resident - middle.resident <= MOST_GROWTH_MIB),
    ]
}
