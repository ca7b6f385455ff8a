//! What healing gains with a real model: the same tasks unaided, started again blindly, and healed.

mod arms;
mod results;
mod task;

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use wakeline_e2e::{DUMMY_KEY, is_isolated};

use self::arms::Arms;
use self::results::Results;
use self::task::Task;
use crate::servers::{Server, models};

/// The agent, its tasks, and its confinement.
pub(crate) const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/heal");

/// What the scripted model brings about in its tasks, by arm.
const SCRIPTED: [[bool; 3]; 4] =
    [[true, true, true], [false, true, true], [false, false, true], [false, false, true]];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The base URL of an OpenAI-compatible API, whose key is in $ENDPOINT_API_KEY
    #[arg(long)]
    endpoint: Option<String>,
    #[arg(long)]
    model: String,
    /// The `ollama` program
    #[arg(long, requires = "weights")]
    ollama: Option<PathBuf>,
    /// The model's folder, for Ollama to import
    #[arg(long)]
    weights: Option<PathBuf>,
    /// The file that gets a line for each finished task
    #[arg(long)]
    results: PathBuf,
}

pub(crate) async fn measure(args: &Args, wakeline: &Path, quick: bool) -> Result<()> {
    let mut tasks = Task::all()?;
    if quick {
        tasks.truncate(SCRIPTED.len());
    }
    let mut results = Results::open(&args.results, &args.model)?;
    tasks.retain(|task| !results.has(task));
    if !tasks.is_empty() {
        let (endpoint, _server) = endpoint(args, quick).await?;
        let key = env::var("ENDPOINT_API_KEY").unwrap_or_else(|_| DUMMY_KEY.to_owned());
        let arms = Arms { wakeline, endpoint: &endpoint, key: &key, model: &args.model };
        for (index, task) in tasks.iter().enumerate() {
            eprintln!("{} ({} of {} to do)", task.name, index + 1, tasks.len());
            results
                .add(arms.compare(task).with_context(|| format!("in the task {}", task.name))?)?;
        }
    }
    println!("{}\n{}", results.totals(), results.by_task());
    ensure!(!quick || results.solved() == SCRIPTED, "the arms did not end as scripted");
    Ok(())
}

async fn endpoint(args: &Args, quick: bool) -> Result<(String, Option<Server>)> {
    if let Some(endpoint) = &args.endpoint {
        return Ok((endpoint.clone(), None));
    }
    ensure!(is_isolated(), "not in the sandbox; run `cargo xtask bench heal`");
    let server = if quick {
        models::scripted().await?
    } else {
        let (ollama, weights) =
            args.ollama.as_ref().zip(args.weights.as_ref()).context("no --ollama")?;
        models::ollama(ollama, weights, &args.model).await?
    };
    Ok((format!("http://{}/v1", server.address), Some(server)))
}
