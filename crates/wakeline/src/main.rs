//! The `wakeline` command.

mod allocator;
mod args;
mod assistant;
mod commands;
mod dashboard;
mod demo;
mod help;
mod recording;
mod snapshot;
mod ui;

use std::io;
use std::process::ExitCode;

use clap::{FromArgMatches, Parser};
use tracing::Level;
use wakeline_model::Project;

use crate::commands::{COULD_NOT_START, Command};

/// A flight recorder for AI agents: every model call and tool call, with no change to the agent.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Record and read in this project
    #[arg(long, global = true, value_name = "NAME", env = "WAKELINE_PROJECT", value_parser = args::project, display_order = 900)]
    project: Option<Project>,
}

fn main() -> ExitCode {
    allocator::return_freed_memory_soon();
    let mut words = std::env::args_os().skip(1);
    if words.next().is_some_and(|word| word == "hook") {
        commands::hook::execute(words.next());
        return ExitCode::SUCCESS;
    }
    let parsed = help::command().try_get_matches().and_then(|it| Cli::from_arg_matches(&it));
    let Cli { command, project } = match parsed {
        Ok(cli) => cli,
        // Any other code could be the agent's own.
        Err(misuse) if misuse.use_stderr() && starts_a_command() => {
            let _ = misuse.print();
            return COULD_NOT_START.into();
        }
        Err(misuse) => misuse.exit(),
    };
    if let Some(level) = std::env::var("WAKELINE_LOG").ok().and_then(|it| it.parse::<Level>().ok())
    {
        tracing_subscriber::fmt().with_max_level(level).with_writer(io::stderr).init();
    }
    let on_failure = command.failure_code();
    command.execute(&project.unwrap_or_default()).unwrap_or_else(|error| {
        let kind = error.downcast_ref::<io::Error>().map(io::Error::kind);
        // The reader of a pipe, `head` say, has all that it wanted.
        if kind == Some(io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        ui::error(&error);
        if kind == Some(io::ErrorKind::AddrInUse) {
            ui::note("Stop what has that address, or choose another with --listen.");
        }
        on_failure
    })
}

/// For a command line that does not parse, so [`Command::failure_code`] cannot be asked.
fn starts_a_command() -> bool {
    let mut words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    match next_name(&mut words).as_deref() {
        Some("run" | "resume" | "replay" | "exec") => true,
        Some("mcp") => next_name(&mut words).as_deref() == Some("wrap"),
        _ => false,
    }
}

/// Passes over the flags that come before a command's name.
fn next_name(words: &mut impl Iterator<Item = String>) -> Option<String> {
    loop {
        let word = words.next()?;
        if word == "--project" {
            words.next();
        } else if !word.starts_with('-') {
            return Some(word);
        }
    }
}
