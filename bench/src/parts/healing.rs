//! How much later a reply ends when the proxy heals.

use anyhow::Result;

use super::Bench;
use super::latency::{Path, REQUESTS_PER_ROUND, ROUNDS};
use crate::report::{Table, verdict};
use crate::servers::Wakeline;
use crate::traffic::{WORKLOADS, Workload};

const MOST_ADDED_MILLIS: f64 = 2.0;
/// What `--heal` sets, and limits that are counted and never reached.
const HEALING: &str = "heal.mode = 'on'\nheal.limits = { max_cost = 1e9, max_tokens = 1e14 }";

pub(crate) async fn measure(bench: &Bench) -> Result<Table<6>> {
    let caption = format!(
        "Median milliseconds to a reply's last byte through `proxy`, and through `proxy --heal` \
         with limits on cost and tokens. They take turns for {} rounds. \
         Target: healing adds at most {MOST_ADDED_MILLIS} ms.",
        bench.scaled(ROUNDS)
    );
    let header = ["Requests", "Watching", "Healing", "Added", "Recorded", "Target"];
    let mut table = Table::new("Healing", caption, header);
    for workload in WORKLOADS {
        eprintln!("healing: {workload}");
        table.push(row(bench, workload).await?);
    }
    Ok(table)
}

async fn row(bench: &Bench, workload: Workload) -> Result<[String; 6]> {
    let watcher = bench.start_wakeline().await?;
    let healer = Wakeline::proxy(&bench.wakeline, HEALING, bench.upstream).await?;
    let mut paths =
        [&watcher, &healer].map(|proxy| Path::new(proxy.address(), workload, REQUESTS_PER_ROUND));
    Path::take_turns(&mut paths, bench).await?;
    let recorded = healer.finish(paths[1].agent.client.tally).await?.recorded;

    let [watching, healing] = paths.map(Path::median_millis);
    Ok([
        workload.to_string(),
        format!("{watching:.3}"),
        format!("{healing:.3}"),
        format!("{:+.3}", healing - watching),
        recorded.to_string(),
        verdict(recorded.is_whole() && healing - watching <= MOST_ADDED_MILLIS),
    ])
}
