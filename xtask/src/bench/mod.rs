//! `cargo xtask bench`: builds the benchmark and Wakeline, installs the peers, and runs them all in
//! the sandbox.

mod heal;
mod stores;

use std::env;
use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{self, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use wakeline_e2e::Sandbox;

use crate::project::{self, Profile};
use crate::web::WebApp;
use crate::{install, sandbox};

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub(crate) struct Args {
    #[command(subcommand)]
    apart: Option<Apart>,
    /// The parts to run; throughput includes memory [default: all]
    #[arg(value_parser = ["latency", "throughput", "disk", "otlp", "import", "detection", "dashboard", "export", "checkpoint", "healing", "tracing", "replay", "scaling"])]
    parts: Vec<String>,
    /// Measure this program instead of building Wakeline
    #[arg(long, global = true, value_name = "PATH")]
    wakeline: Option<PathBuf>,
    /// Keep the dashboard's stores in this folder, each a WAKELINE_HOME, and use those that are there
    #[arg(long, value_name = "FOLDER")]
    stores: Option<PathBuf>,
    /// Only see that everything works: debug builds and few requests
    #[arg(long, global = true)]
    quick: bool,
}

#[derive(clap::Subcommand)]
enum Apart {
    /// What healing gains with a real model; takes about an hour, and is no part of the others
    Heal(heal::Args),
    /// Ingest and pages on SQLite and on ClickHouse; no part of the others
    Stores(stores::Args),
}

impl Args {
    fn wakeline(&self) -> Result<PathBuf> {
        match &self.wakeline {
            Some(program) => Ok(path::absolute(program)?),
            None => build("wakeline", self.quick),
        }
    }
}

pub(crate) fn run(args: &Args) -> Result<ExitCode> {
    match &args.apart {
        Some(Apart::Heal(heal)) => heal::run(heal, &args.wakeline()?, args.quick),
        Some(Apart::Stores(stores)) => stores::run(stores, &args.wakeline()?, args.quick),
        None => run_parts(args),
    }?;
    Ok(ExitCode::SUCCESS)
}

fn run_parts(args: &Args) -> Result<()> {
    let sandbox = Sandbox::try_new()?;
    let wants = |part| args.parts.is_empty() || args.parts.iter().any(|it| it == part);
    let mut peers: Vec<OsString> = Vec::new();
    if wants("latency") || wants("throughput") {
        project::read(sandbox.command("nginx").arg("-v"))
            .context("the package `nginx` is missing")?;
        let litellm = install::pip("litellm", "bench/requirements.txt")?.join("bin/litellm");
        peers.extend(["--litellm".into(), litellm.into()]);
    }
    if wants("tracing") {
        sandbox::check_tracing()?;
    }
    if wants("otlp") {
        peers.extend(["--phoenix".into(), install::phoenix()?.into()]);
    }
    if wants("import") {
        peers.extend(["--ccusage".into(), ccusage()?.into()]);
    }
    if wants("detection")
        && let Some(corpus) = wakeline_e2e::corpus("the table of detection")
    {
        peers.extend(["--corpus".into(), path::absolute(corpus)?.into()]);
    }
    if wants("dashboard") {
        peers.extend(playwright()?.into_iter().flat_map(|word| ["--playwright".into(), word]));
    }
    if let Some(stores) = &args.stores {
        peers.extend(["--stores".into(), path::absolute(stores)?.into()]);
    }
    let wakeline = args.wakeline()?;

    let mut bench = sandbox.isolated_command(build("wakeline-bench", args.quick)?)?;
    bench.arg("--wakeline").arg(wakeline).args(peers);
    bench.envs(env::var_os("CHROMIUM").map(|path| ("CHROMIUM", path)));
    project::run(bench.args(args.quick.then_some("--quick")).args(&args.parts))
}

/// The command that measures the dashboard in a browser.
fn playwright() -> Result<[OsString; 5]> {
    let app = WebApp::prepare()?;
    let (program, folder) = (app.tool("playwright"), app.folder().join("bench"));
    Ok([app.node().into(), program.into(), "test".into(), "--config".into(), folder.into()])
}

fn ccusage() -> Result<PathBuf> {
    let packages = install::npm("ccusage", "bench/ccusage")?;
    let program = packages.join("node_modules/@ccusage/ccusage-linux-x64/bin/ccusage");
    fs::set_permissions(&program, Permissions::from_mode(0o755))?;
    Ok(program)
}

fn build(package: &str, quick: bool) -> Result<PathBuf> {
    project::build(package, if quick { Profile::Debug } else { Profile::Release })
}
