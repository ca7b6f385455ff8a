//! Whether anything is lost when many replies stream at once.

use anyhow::Result;

use super::{CURL, PROTOCOLS, finish, hold};
use crate::parts::Bench;
use crate::report::{Table, verdict};
use crate::servers::Tracer;
use crate::traffic::ModelHost;
use crate::traffic::host::{self, PACE, STREAMS};

const REQUEST_BYTES: usize = 200_000;

pub(crate) fn measure(bench: &Bench, host: &ModelHost) -> Result<Table<5>> {
    let caption = format!(
        "A traced curl holds {STREAMS} model calls open at once, each with a request of {} KB and \
         an event every {PACE:?}. With HTTP/2 they share one connection. \
         Target: every call is recorded, and no event is lost.",
        REQUEST_BYTES / 1000
    );
    let header = ["Protocol", "Received, MB", "Recorded", "Events lost", "Target"];
    let mut table = Table::new("Tracing: concurrent streams", caption, header);
    for (protocol, flag) in PROTOCOLS {
        eprintln!("tracing: streams over {protocol}");
        table.push(row(bench, host, protocol, flag)?);
    }
    Ok(table)
}

fn row(bench: &Bench, host: &ModelHost, protocol: &str, flag: &str) -> Result<[String; 5]> {
    let body = format!("@{}", host.request(REQUEST_BYTES)?.display());
    let (most, urls) = (STREAMS.to_string(), host::live_urls());
    let parallel = ["--parallel", "--parallel-max", &most, "--json", &body, &urls];
    let curl = hold(host.client("sh"), &[&CURL[..], &[flag], &parallel].concat())?;
    let tracer = Tracer::follow(&bench.wakeline, &curl)?;
    let received = finish(curl)?.len();

    let store = tracer.stop()?;
    let (recorded, lost) = (store.recorded(host::tally(STREAMS))?, store.lost_events()?);
    Ok([
        protocol.to_owned(),
        format!("{:.1}", received as f64 / 1e6),
        recorded.to_string(),
        lost.to_string(),
        verdict(recorded.is_whole() && lost == 0),
    ])
}
