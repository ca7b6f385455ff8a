//! `cargo xtask bench stores`.

use std::path::Path;

use anyhow::Result;
use wakeline_e2e::Sandbox;

use crate::{install, project};

#[derive(clap::Args)]
pub(super) struct Args {
    /// How many steps each store is filled with [default: a million, and ten million]
    steps: Vec<usize>,
}

pub(super) fn run(args: &Args, wakeline: &Path, quick: bool) -> Result<()> {
    let (sandbox, chdb) = (Sandbox::try_new()?, install::chdb()?);
    let mut bench = sandbox.isolated_command(super::build("wakeline-bench", quick)?)?;
    bench.arg("--wakeline").arg(wakeline).args(quick.then_some("--quick"));
    bench.args(["stores", "--chdb"]).arg(chdb).args(args.steps.iter().map(usize::to_string));
    project::run(&mut bench)
}
