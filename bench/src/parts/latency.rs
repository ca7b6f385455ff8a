//! How much later a reply ends when it comes through a proxy.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::Result;

use super::{Bench, Peers};
use crate::report::{Table, verdict};
use crate::traffic::{Agent, WORKLOADS, Workload};

const MOST_TIMES_NGINX: f64 = 3.0;
pub(super) const ROUNDS: usize = 60;
pub(super) const REQUESTS_PER_ROUND: usize = 50;
const LITELLM_REQUESTS_PER_ROUND: usize = 2;
/// Keeps one proxy's background work out of the next one's round.
const PAUSE_AFTER_ROUND: Duration = Duration::from_millis(60);

pub(crate) async fn measure(bench: &Bench, peers: &Peers) -> Result<Table<8>> {
    let rounds = bench.scaled(ROUNDS);
    let caption = format!(
        "Median milliseconds to a reply's last byte, and what each proxy adds to that. One client \
         sends requests back to back, and the paths take turns for {rounds} rounds. \
         Target: at most {MOST_TIMES_NGINX}× what nginx adds."
    );
    let header =
        ["Requests", "Direct", "nginx", "LiteLLM", "Wakeline", "To nginx", "Recorded", "Target"];
    let mut table = Table::new("Latency", caption, header);
    for workload in WORKLOADS {
        eprintln!("latency: {workload}");
        table.push(row(bench, peers, workload).await?);
    }
    Ok(table)
}

async fn row(bench: &Bench, peers: &Peers, workload: Workload) -> Result<[String; 8]> {
    let proxy = bench.start_wakeline().await?;
    let mut paths = [
        Path::new(bench.upstream, workload, REQUESTS_PER_ROUND),
        Path::new(peers.nginx.address, workload, REQUESTS_PER_ROUND),
        Path::new(peers.litellm.address, workload, LITELLM_REQUESTS_PER_ROUND),
        Path::new(proxy.address(), workload, REQUESTS_PER_ROUND),
    ];
    Path::take_turns(&mut paths, bench).await?;
    let [.., through_wakeline] = &paths;
    let recorded = proxy.finish(through_wakeline.agent.client.tally).await?.recorded;

    let [direct, proxied @ ..] = paths.map(Path::median_millis);
    let [nginx, litellm, wakeline] = proxied.map(|median| median - direct);
    Ok([
        workload.to_string(),
        format!("{direct:.3}"),
        format!("{nginx:+.3}"),
        format!("{litellm:+.1}"),
        format!("{wakeline:+.3}"),
        format!("{:.1}×", wakeline / nginx),
        recorded.to_string(),
        verdict(recorded.is_whole() && wakeline <= MOST_TIMES_NGINX * nginx),
    ])
}

/// One way to the upstream, and the latencies seen on it.
pub(super) struct Path {
    pub(super) agent: Agent,
    requests_per_round: usize,
    samples: Vec<Duration>,
}

impl Path {
    pub(super) fn new(address: SocketAddr, workload: Workload, requests_per_round: usize) -> Self {
        Self { agent: Agent::new(address, workload), requests_per_round, samples: Vec::new() }
    }

    pub(super) async fn take_turns(paths: &mut [Self], bench: &Bench) -> Result<()> {
        for _ in 0..=bench.scaled(ROUNDS) {
            for path in &mut *paths {
                path.run_round().await?;
            }
        }
        Ok(())
    }

    async fn run_round(&mut self) -> Result<()> {
        for _ in 0..self.requests_per_round {
            self.samples.push(self.agent.step().await?);
        }
        tokio::time::sleep(PAUSE_AFTER_ROUND).await;
        Ok(())
    }

    /// Leaves out the first round, which warms up.
    pub(super) fn median_millis(mut self) -> f64 {
        let warm = &mut self.samples[self.requests_per_round..];
        warm.sort_unstable();
        warm[warm.len() / 2].as_secs_f64() * 1e3
    }
}
