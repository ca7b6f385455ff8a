use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use clap::builder::{NonEmptyStringValueParser, TypedValueParser};
use wakeline_engine::config::Retrying;
use wakeline_heal::Mode;
use wakeline_heal::retry::{Retries, ToolPolicy};
use wakeline_sources::exec::Exec;

use super::Context;
use crate::recording::stand_in::{self, StandInArgs};

#[derive(clap::Args)]
#[command(after_help = stand_in::EXIT_CODES)]
pub(crate) struct Args {
    /// The tool's name [default: the program's]
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    tool: Option<String>,
    /// If it fails, start it again up to this many times
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(i64).try_map(Retries::try_from))]
    retries: Option<Retries>,
    /// Start it again only after these exit codes [default: 1 to 125]
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = clap::value_parser!(u8).range(1..))]
    retry_on: Vec<u8>,
    #[command(flatten)]
    stand_in: StandInArgs,
    /// The command and its arguments
    #[arg(value_name = "CMD", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

pub(super) fn execute(context: &Context, args: Args) -> Result<ExitCode> {
    let (setup, destination) = args.stand_in.open(context)?;
    let tool = args.tool.clone().unwrap_or_else(|| stand_in::program_name(&args.command));
    let retry = args.retry(&tool, destination.courier.retrying());
    let exec = Exec { tool, command: || stand_in::command(&args.command), retry };
    Ok(match exec.run(setup, destination) {
        Ok(ending) => {
            ending.repeat_signal();
            stand_in::exit_code(ending.exit)
        }
        Err(error) => stand_in::not_started(&args.command, error),
    })
}

impl Args {
    /// Its own flags need no `--heal`, and no rule.
    fn retry(&self, tool: &str, retrying: &Retrying) -> Option<(ToolPolicy, Mode)> {
        let Retrying { mode, settings } = retrying;
        let rule = settings.rule_for(tool).cloned();
        let is_asked = self.retries.is_some() || !self.retry_on.is_empty();
        (is_asked || (retrying.is_on() && rule.is_some())).then(|| {
            let rule = rule.unwrap_or_default().overridden(self.retries, &self.retry_on);
            (settings.policy(&rule), *mode)
        })
    }
}
