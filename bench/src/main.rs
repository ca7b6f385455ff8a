//! Measures Wakeline beside its peers, in one run on loopback, and prints Markdown.
//!
//! `cargo xtask bench` builds and installs what it needs, and starts it in the sandbox.

mod gain;
mod parts;
mod report;
mod servers;
mod traffic;

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};

use crate::parts::{
    Bench, Peers, checkpoint, dashboard, detection, disk, export, healing, hook, import, latency,
    otlp, replay, scaling, stores, throughput, tracing,
};

#[derive(Parser)]
#[command(bin_name = "cargo xtask bench")]
struct Args {
    #[command(subcommand)]
    apart: Option<Apart>,
    /// The parts to run [default: all]
    parts: Vec<Part>,
    /// The `wakeline` program
    #[arg(long)]
    wakeline: PathBuf,
    /// The `litellm` program
    #[arg(long)]
    litellm: Option<PathBuf>,
    /// The `phoenix` program
    #[arg(long)]
    phoenix: Option<PathBuf>,
    /// The `ccusage` program
    #[arg(long)]
    ccusage: Option<PathBuf>,
    /// The recorded data
    #[arg(long)]
    corpus: Option<PathBuf>,
    /// A word of the command that measures the dashboard in a browser; repeated
    #[arg(long, value_name = "WORD", allow_hyphen_values = true)]
    playwright: Vec<OsString>,
    /// Where the dashboard's stores are kept, and used again
    #[arg(long)]
    stores: Option<PathBuf>,
    /// Send only enough requests to see that everything works
    #[arg(long)]
    quick: bool,
}

#[derive(clap::Subcommand)]
enum Apart {
    /// What healing gains with a real model
    Heal(gain::Args),
    /// SQLite beside ClickHouse
    Stores(stores::Args),
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Latency,
    /// Throughput, and memory under that load
    Throughput,
    Disk,
    /// Spans a second, with memory and disk
    Otlp,
    Import,
    /// What is flagged in the corpus, and what detection costs
    Detection,
    /// Its API on large stores, a long session in a browser, and the size of its bundle
    Dashboard,
    /// Memory and time for 10,000 sessions, in three formats
    Export,
    /// A large tree with one changed file, beside git
    Checkpoint,
    /// What healing adds to a call's latency
    Healing,
    /// What tracing adds to a TLS call and to a build, what it loses, and its memory
    Tracing,
    /// What serving a long recording adds to a call
    Replay,
    /// Whether ten times the input takes ten times as long
    Scaling,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let args = Args::parse();
    if let Some(Apart::Heal(heal)) = &args.apart {
        return gain::measure(heal, &args.wakeline, args.quick).await;
    }
    ensure!(wakeline_e2e::is_isolated(), "not in the sandbox; run `cargo xtask bench`");
    let wants = |part| args.parts.is_empty() || args.parts.contains(&part);
    let upstream = traffic::start_upstream()?;
    let bench =
        Bench { upstream, wakeline: args.wakeline.clone(), settings: "", quick: args.quick };

    println!("{}", report::preamble(args.quick)?);
    if let Some(Apart::Stores(sizes)) = &args.apart {
        return stores::measure(&bench, sizes).await;
    }
    if wants(Part::Latency) || wants(Part::Throughput) {
        let peers = Peers::start(upstream, args.litellm.as_ref().context("no --litellm")?).await?;
        if wants(Part::Latency) {
            println!("{}", latency::measure(&bench, &peers).await?);
        }
        if wants(Part::Throughput) {
            let (throughput, memory) = throughput::measure(&bench, &peers).await?;
            println!("{throughput}\n{memory}");
        }
    }
    if wants(Part::Disk) {
        println!("{}", disk::measure(&bench).await?);
    }
    if wants(Part::Otlp) {
        let phoenix = args.phoenix.as_ref().context("no --phoenix")?;
        println!("{}", otlp::measure(&bench, phoenix).await?);
    }
    if wants(Part::Import) {
        println!("{}", import::measure(&bench, args.ccusage.as_ref().context("no --ccusage")?)?);
    }
    if wants(Part::Detection) {
        if let Some(corpus) = &args.corpus {
            println!("{}", detection::accuracy(&bench, corpus)?);
        }
        println!("{}", detection::cost(&bench).await?);
    }
    let stores = dashboard::Stores::new(&bench, args.stores.clone())?;
    if wants(Part::Dashboard) {
        println!("{}", dashboard::api::measure(&stores).await?);
        println!("{}", dashboard::browser::measure(&stores, &args.playwright).await?);
    }
    if wants(Part::Export) {
        println!("{}", export::measure(&stores).await?);
    }
    if wants(Part::Checkpoint) {
        let [later, first] = checkpoint::measure(&bench)?;
        println!("{later}\n{first}");
    }
    if wants(Part::Healing) {
        println!("{}", healing::measure(&bench).await?);
        println!("{}", hook::measure(&bench)?);
    }
    if wants(Part::Tracing) {
        let host = traffic::ModelHost::start()?;
        println!("{}", tracing::calls::measure(&bench, &host)?);
        println!("{}", tracing::build::measure(&bench)?);
        println!("{}", tracing::streams::measure(&bench, &host)?);
        println!("{}", tracing::download::measure(&bench, &host)?);
    }
    if wants(Part::Replay) {
        println!("{}", replay::measure(&bench).await?);
    }
    if wants(Part::Scaling) {
        println!("{}", scaling::measure(&bench).await?);
    }
    Ok(())
}
