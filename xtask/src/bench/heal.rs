//! `cargo xtask bench heal`: finds a model for the measure of what healing gains.

use std::env;
use std::path::{self, Path, PathBuf};

use anyhow::Result;
use wakeline_e2e::Sandbox;

use super::build;
use crate::{install, project};

const REPOSITORY: &str = "HuggingFaceTB/SmolLM2-1.7B-Instruct";
const MODEL: &str = "smollm2-1.7b-instruct";
const KEY_VARIABLE: &str = "ENDPOINT_API_KEY";

#[derive(clap::Args)]
pub(super) struct Args {
    /// An OpenAI-compatible API, with its /v1 and any key in $ENDPOINT_API_KEY [default: SmolLM2-1.7B-Instruct under Ollama]
    #[arg(long, value_name = "URL", requires = "model", conflicts_with = "quick")]
    endpoint: Option<String>,
    /// The model to ask there
    #[arg(long, requires = "endpoint")]
    model: Option<String>,
    /// Add each task's result to this file, and skip those that it has [default: target/heal.jsonl]
    #[arg(long, value_name = "FILE", conflicts_with = "quick")]
    results: Option<PathBuf>,
}

pub(super) fn run(args: &Args, wakeline: &Path, quick: bool) -> Result<()> {
    // It only starts programs and waits for them, so a debug build is as good.
    let (sandbox, program) = (Sandbox::try_new()?, build("wakeline-bench", true)?);
    let mut bench = match args.endpoint {
        Some(_) => sandbox.command(program),
        None => sandbox.isolated_command(program)?,
    };
    let results = match &args.results {
        Some(file) => path::absolute(file)?,
        None if quick => sandbox.scratch().join("heal.jsonl"),
        None => project::target()?.join("heal.jsonl"),
    };
    bench.arg("--wakeline").arg(wakeline).args(quick.then_some("--quick"));
    bench.args(["heal", "--results"]).arg(results);
    match args.endpoint.as_ref().zip(args.model.as_ref()) {
        Some((endpoint, model)) => bench
            .args(["--endpoint", endpoint, "--model", model])
            .envs(env::var_os(KEY_VARIABLE).map(|key| (KEY_VARIABLE, key))),
        None if quick => bench.args(["--model", "scripted"]),
        None => bench
            .args(["--model", MODEL, "--ollama"])
            .arg(install::ollama()?)
            .arg("--weights")
            .arg(install::model(MODEL, REPOSITORY)?),
    };
    project::run(&mut bench)
}
