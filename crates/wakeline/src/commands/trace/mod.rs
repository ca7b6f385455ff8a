#[cfg(target_os = "linux")]
mod linux;

#[cfg(target_os = "linux")]
pub(super) use self::linux::{execute, hire_escort};
use crate::args::{ForwardArgs, RecordArgs, SelectionArgs};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Follow this process and all that it starts, until they have ended [default: every agent]
    #[arg(long, value_name = "N")]
    pid: Option<u32>,
    /// List what would be followed now, and record nothing
    #[arg(long)]
    dry_run: bool,
    /// Print that list as JSON
    #[arg(long, requires = "dry_run")]
    json: bool,
    /// Record as this user, into their store [default: the owner of $WAKELINE_HOME, else you]
    #[arg(long, value_name = "USER")]
    owner: Option<String>,
    /// The part to play for the process that started this one
    #[arg(long, hide = true)]
    part: Option<Part>,
    #[command(flatten)]
    record: RecordArgs,
    #[command(flatten)]
    selection: SelectionArgs,
    #[command(flatten)]
    forward: ForwardArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Part {
    Recorder,
    Escort,
}

#[cfg(not(target_os = "linux"))]
pub(super) fn execute(
    _: &wakeline_model::Project,
    _: &Args,
) -> anyhow::Result<std::process::ExitCode> {
    Err(wakeline_engine::doctor::needs_linux("trace"))
}

#[cfg(not(target_os = "linux"))]
pub(super) fn hire_escort() -> anyhow::Result<wakeline_engine::run::Escort> {
    Err(wakeline_engine::doctor::needs_linux("run --ebpf"))
}
