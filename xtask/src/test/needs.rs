//! What suites need beyond the build: installed where that is possible, and checked where not.

use anyhow::{Context, Result};
use wakeline_e2e::Sandbox;
use wakeline_e2e::clickhouse::Cluster;

use crate::project::{command, read, run};
use crate::{install, sandbox};

const MODEL: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";

#[derive(Clone, Copy)]
pub(super) enum Need {
    Namespaces,
    /// The right to load eBPF programs, and the tools that go with tracing.
    Probes,
    NodeTools,
    PythonTools,
    /// Two Python environments, and the Vercel AI SDK.
    Frameworks,
    TypeScript,
    Tmux,
    Mcp,
    /// The server, its Python client and a model.
    Ollama,
    Phoenix,
    AtifValidator,
    /// The current engine of ClickHouse.
    Chdb,
    /// Debian's ClickHouse and ZooKeeper.
    Cluster,
}

impl Need {
    pub(super) fn meet(self) -> Result<()> {
        match self {
            Self::Namespaces => run(&mut Sandbox::try_new()?.isolated_command("true")?),
            Self::Probes => sandbox::check_tracing(),
            Self::NodeTools => install::npm("node", "e2e/tools/node").map(drop),
            Self::PythonTools => install::python_tools().map(drop),
            Self::Frameworks => frameworks(),
            Self::TypeScript => install::typescript().map(drop),
            Self::Tmux => read(command("tmux").arg("-V")).map(drop).context("tmux is missing"),
            Self::Mcp => install::npm("mcp", "e2e/tools/mcp").map(drop),
            Self::Ollama => {
                install::ollama().and_then(|_| install::model("model", MODEL)).map(drop)
            }
            Self::Phoenix => install::phoenix().map(drop),
            Self::AtifValidator => install::atif_validator().map(drop),
            Self::Chdb => install::chdb().map(drop),
            Self::Cluster => Ok(Cluster::check_installed()?),
        }
    }
}

fn frameworks() -> Result<()> {
    for name in ["frameworks", "crewai"] {
        install::pip(name, &format!("e2e/tools/{name}/requirements.txt"))?;
    }
    install::npm("vercel", "e2e/tools/vercel").map(drop)
}
