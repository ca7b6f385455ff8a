//! `cargo xtask test`: sets up and runs the suites, all from one debug build.

mod browser;
mod needs;
mod outcome;
mod packaging;
mod suite;

use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use self::outcome::{Outcome, Summary};
use self::suite::Suite;
use crate::project::{self, cargo};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Run every suite, not only the default ones
    #[arg(long)]
    full: bool,
    /// Leave a suite out
    #[arg(long, value_name = "SUITE")]
    without: Vec<Suite>,
    /// Run just this suite
    #[arg(long, value_name = "SUITE", conflicts_with_all = ["full", "without"])]
    only: Vec<Suite>,
}

impl Args {
    /// Why `suite` is not to run, if it is not.
    fn exclusion(&self, suite: Suite) -> Option<&'static str> {
        if !self.only.is_empty() {
            (!self.only.contains(&suite)).then_some("not named by --only")
        } else if self.without.contains(&suite) {
            Some("named by --without")
        } else {
            (!self.full && !suite.is_default()).then_some("needs --full")
        }
    }
}

pub(crate) fn run(args: &Args) -> Result<ExitCode> {
    let suites = Suite::value_variants();
    ensure!(suites.iter().any(|&suite| args.exclusion(suite).is_none()), "no suite is left to run");
    // With the tests, so that the binary gets the same features and no dependency builds twice.
    project::run(cargo().args(["build", "--workspace", "--bins", "--tests"]))
        .context("the workspace does not build")?;

    let outcome = |suite| args.exclusion(suite).map_or_else(|| suite.run(), Outcome::LeftOut);
    let summary = Summary(suites.iter().map(|&suite| (suite, outcome(suite))).collect());
    println!("\n{summary}");
    Ok(ExitCode::from(u8::from(summary.has_failure())))
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;
    use crate::Chore;

    fn selected(flags: &[&str]) -> Vec<String> {
        let Chore::Test(args) = Chore::parse_from([&["xtask", "test"], flags].concat()) else {
            panic!("not the test chore");
        };
        let suites = Suite::value_variants().iter();
        suites.filter(|&&suite| args.exclusion(suite).is_none()).map(Suite::to_string).collect()
    }

    #[test]
    fn without_takes_a_suite_from_the_default_ones() {
        assert_eq!(
            selected(&["--without", "corpus"]),
            [
                "workspace",
                "clickhouse",
                "browser",
                "agents",
                "transparency",
                "sources",
                "recovery",
                "access",
                "disk",
                "examples",
                "discovery",
                "tracing"
            ]
        );
    }

    #[test]
    fn only_reaches_beyond_the_default_ones() {
        assert_eq!(selected(&["--only", "ollama"]), ["ollama"]);
    }

    #[test]
    fn full_leaves_nothing_out() {
        assert_eq!(selected(&["--full"]).len(), Suite::value_variants().len());
    }
}
