//! The suites: what each needs, and which tests it holds.

use std::fmt;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result};
use clap::ValueEnum;
use wakeline_e2e::clickhouse::{Engine, SHARED_ENGINE};

use super::needs::Need;
use super::outcome::{Outcome, Tally};
use super::{browser, packaging};
use crate::install;
use crate::project::cargo;

/// In the path of each test that needs the shared engine.
const ON_CLICKHOUSE: &str = "on_clickhouse";

/// From `Agents` to `Cluster`, each is a module of the same name in `e2e/tests/scenarios/suites`.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Suite {
    /// Unit, contract and documentation tests
    Workspace,
    /// Recorded exchanges with real providers
    Corpus,
    /// The store's contract and the product, on the current engine of ClickHouse
    Clickhouse,
    /// The dashboard, in Chromium
    Browser,
    /// The five real agents
    Agents,
    /// The same requests with and without Wakeline
    Transparency,
    /// One run from three sources, in every order
    Sources,
    /// A rollback and a replay of what Claude Code did, its resume after a crash, and its false "done" refused
    Recovery,
    /// Off loopback, `serve` and `proxy` ask for a token
    Access,
    /// A full disk
    Disk,
    /// The agents in `examples/`
    Examples,
    /// Running agents are listed, and the machine is checked
    Discovery,
    /// Agents are recorded from the kernel; needs root
    Tracing,
    /// The providers' SDKs, and LangChain (--full)
    Sdks,
    /// Agent frameworks and tracing SDKs that report over OTLP (--full)
    Frameworks,
    /// Subscription logins (--full)
    Logins,
    /// Each real agent in a loop (--full)
    Loops,
    /// The other agents resume, also in a terminal (--full)
    Resuming,
    /// Each real agent and LangGraph are replayed, and one is forked (--full)
    Replay,
    /// Four real agents fail unaided, and are healed or stopped (--full)
    Healing,
    /// An existing proxy (--full)
    Proxies,
    /// An interactive agent (--full)
    Terminal,
    /// The reference MCP server and client (--full)
    Mcp,
    /// A real model server (--full)
    Ollama,
    /// A real receiver of OTLP (--full)
    Phoenix,
    /// ATIF's own validator, on real agents' runs and on the corpus (--full)
    Atif,
    /// Replicas and shards of ClickHouse, with servers killed under load (--full)
    Cluster,
    /// Ten times the size limit is written into one store (--full)
    Soak,
    /// 200 kills during ingest, import, pruning and migration (--full)
    Kills,
    /// The archive, the workflow and the services (--full)
    Packaging,
}

impl Suite {
    pub(super) fn is_default(self) -> bool {
        matches!(
            self,
            Self::Workspace
                | Self::Corpus
                | Self::Clickhouse
                | Self::Browser
                | Self::Agents
                | Self::Transparency
                | Self::Sources
                | Self::Recovery
                | Self::Access
                | Self::Disk
                | Self::Examples
                | Self::Discovery
                | Self::Tracing
        )
    }

    pub(super) fn run(self) -> Outcome {
        if self == Self::Corpus && wakeline_e2e::corpus("the whole suite").is_none() {
            return Outcome::Skipped("the corpus is absent (WAKELINE_CORPUS, or ../shared/corpus)");
        }
        println!("\n=== {self} ===");
        self.set_up_and_run().unwrap_or_else(Outcome::Broken)
    }

    fn set_up_and_run(self) -> Result<Outcome> {
        let meet_needs = self.needs().iter().try_for_each(|need| need.meet());
        meet_needs.with_context(|| format!("cannot run (leave it out with `--without {self}`)"))?;
        let start = Instant::now();
        let tally = match self {
            Self::Browser => browser::run()?,
            Self::Packaging => packaging::run(),
            Self::Clickhouse => {
                let engine = Engine::start(&install::chdb()?)?;
                tally_tests(self.cargo_test().env(SHARED_ENGINE, engine.address()))?
            }
            _ => tally_tests(&mut self.cargo_test())?,
        };
        Ok(Outcome::Ran(tally, start.elapsed()))
    }

    fn needs(self) -> &'static [Need] {
        use Need::{Namespaces, NodeTools, Ollama, PythonTools, Tmux};
        match self {
            Self::Workspace | Self::Corpus | Self::Soak | Self::Kills => &[],
            Self::Clickhouse => &[Need::Chdb],
            Self::Browser | Self::Access | Self::Disk | Self::Packaging => &[Namespaces],
            Self::Agents | Self::Loops | Self::Healing | Self::Sdks | Self::Discovery => {
                &[Namespaces, NodeTools, PythonTools]
            }
            Self::Transparency | Self::Sources | Self::Recovery | Self::Logins | Self::Proxies => {
                &[Namespaces, NodeTools]
            }
            Self::Frameworks => &[Namespaces, Need::Frameworks],
            Self::Replay => &[Namespaces, NodeTools, PythonTools, Need::Frameworks],
            Self::Examples => &[Namespaces, NodeTools, PythonTools, Need::TypeScript],
            Self::Tracing => &[Namespaces, Need::Probes, NodeTools, PythonTools],
            Self::Terminal => &[Namespaces, NodeTools, Tmux],
            Self::Resuming => &[Namespaces, NodeTools, PythonTools, Tmux],
            Self::Mcp => &[Namespaces, NodeTools, Need::Mcp],
            Self::Ollama => &[Namespaces, Ollama],
            Self::Phoenix => &[Namespaces, NodeTools, Need::Phoenix],
            Self::Atif => &[Namespaces, NodeTools, Need::AtifValidator],
            Self::Cluster => &[Namespaces, Need::Cluster],
        }
    }

    fn cargo_test(self) -> Command {
        let mut cargo = cargo();
        cargo.args(["test", "--workspace", "--no-fail-fast"]);
        match self {
            Self::Workspace => {
                cargo.args(["--quiet", "--", "--skip", "corpus", "--skip", ON_CLICKHOUSE])
            }
            Self::Corpus => {
                cargo.args(["--quiet", "--tests", "corpus", "--", "--skip", ON_CLICKHOUSE])
            }
            Self::Clickhouse => cargo.args(["--quiet", "--tests", ON_CLICKHOUSE]),
            Self::Soak => cargo.args(["--tests", "soak::", "--", "--ignored", "--nocapture"]),
            Self::Kills => cargo.args(["--tests", "kills::", "--", "--ignored", "--nocapture"]),
            _ => cargo.args(["--test", "scenarios", &format!("suites::{self}::")]),
        };
        cargo
    }
}

impl fmt::Display for Suite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}

/// Runs `cargo test`, passing its output on and adding up its results.
fn tally_tests(cargo: &mut Command) -> Result<Tally> {
    let mut child = cargo.stdout(Stdio::piped()).spawn()?;
    let mut tally = Tally::default();
    for line in BufReader::new(child.stdout.take().context("no pipe from Cargo")?).split(b'\n') {
        let line = String::from_utf8_lossy(&line?).into_owned();
        println!("{line}");
        tally = tally + Tally::parse(&line).unwrap_or_default();
    }
    tally.confirmed_by(child.wait()?)
}
