use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context as _, Result};
use wakeline_engine::forward::team;

use super::Context;
use crate::args::{TeamArgs, wait};
use crate::recording::forwarding::Receiver;
use crate::ui;

#[derive(clap::Args)]
#[command(after_help = EXIT)]
pub(crate) struct Args {
    /// Send all that is stored, also from before the server was named; a resend counts once
    #[arg(long)]
    all: bool,
    /// Keep trying for this long, such as 90s or 5m, while the server cannot be reached or refuses the token
    #[arg(long, value_name = "LENGTH", default_value = "0s", value_parser = wait)]
    wait: Duration,
    /// Send nothing, and give up what is queued for the server, so that it can be pruned
    #[arg(long, conflicts_with_all = ["all", "wait"])]
    forget: bool,
    #[command(flatten)]
    team: TeamArgs,
}

const EXIT: &str = "It exits with 0 only if the server has stored all that was queued.";
const NO_SERVER: &str =
    "no team server is named; give --team URL, or set `team.server` in wakeline.toml";

pub(super) fn execute(context: &Context, args: &Args) -> Result<ExitCode> {
    let (home, settings) = (&context.home, context.settings()?);
    let server_for = |run_in| settings.team(args.team.settings(), run_in)?.context(NO_SERVER);
    let server = server_for(None)?;
    let receiver = Receiver::team(&server);
    if args.forget {
        let had_queue = team::forget(home, &server)?;
        ui::note(format!(
            "Nothing {} queued for {server}.",
            if had_queue { "is now" } else { "was" }
        ));
        return Ok(ExitCode::SUCCESS);
    }
    if args.all {
        team::queue_all(home, &server)?;
    }
    // A run that names the server itself has a queue for its folder alone.
    let servers = [server, server_for(Some(&context.workspace))?];
    let tally = team::push(home, &settings, &servers, args.wait)?;
    receiver.sum_up(&tally);
    let stuck = team::stuck(home, &servers[0])?;
    if tally == Default::default() && stuck.is_empty() {
        ui::note(format!("Nothing was waiting for {}.", servers[0]));
    }
    for backlog in stuck.iter().filter(|_| tally.trouble.is_none()) {
        let sessions = ui::format::count(backlog.waiting_sessions as u64, "session");
        let folder = backlog.folder.as_deref().unwrap_or("a folder with no [team] of its own");
        ui::warn(format!("another queue still has {sessions}; run `wakeline push` in {folder}"));
    }
    let is_done = tally.trouble.is_none() && tally.rejected == 0 && stuck.is_empty();
    Ok(if is_done { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
