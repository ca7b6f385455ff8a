//! Wakeline's chores, run as `cargo xtask CHORE`.

mod bench;
mod dist;
mod fuzz;
mod install;
mod lint;
mod probes;
mod project;
mod sandbox;
mod test;
mod web;

use std::process::ExitCode;

use clap::Parser;

/// Wakeline's chores.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Chore {
    /// Set up and run the tests
    Test(test::Args),
    /// Check the formatting and lints of every language
    Lint,
    /// Fuzz the parsers, with libFuzzer
    Fuzz(fuzz::Args),
    /// Compile the eBPF probes, with clang 19
    Probes,
    /// Measure speed, memory and disk, beside nginx, LiteLLM, Phoenix and ccusage
    Bench(bench::Args),
    /// Build the archive of a release: the binary, completions, the manual and service files
    Dist(dist::Args),
    /// Run a command with an empty environment, temporary homes and only loopback
    Sandbox(sandbox::Args),
}

fn main() -> anyhow::Result<ExitCode> {
    match Chore::parse() {
        Chore::Test(args) => test::run(&args),
        Chore::Lint => Ok(lint::run()),
        Chore::Fuzz(args) => fuzz::run(&args).map(|()| ExitCode::SUCCESS),
        Chore::Probes => probes::build().map(|()| ExitCode::SUCCESS),
        Chore::Bench(args) => bench::run(&args),
        Chore::Dist(args) => dist::run(&args).map(|()| ExitCode::SUCCESS),
        Chore::Sandbox(args) => sandbox::run(&args),
    }
}
