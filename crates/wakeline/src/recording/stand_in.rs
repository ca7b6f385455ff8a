//! What `exec` and `mcp` share. They stand in for a tool or a server, often under `run`.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::Result;
use wakeline_decode::{Membership, Setup};
use wakeline_engine::config::Layer;
use wakeline_engine::{Courier, new_session_id, run};
use wakeline_model::{Exit, Labels};
use wakeline_sources::Destination;
use wakeline_sources::exec::failure_code;

use crate::args::{ModeArg, RecordArgs, session_name};
use crate::commands::Context;
use crate::ui;

pub(crate) const EXIT_CODES: &str = "Exits with the command's code: 127 if it was not found, 126 if \
    it could not be started, and 125 for a fault of Wakeline's own.";
const HEAL_HELP: &str = "Try a tool again that fails in passing, as [heal.retry] allows \
    [default: as the enclosing run]";

#[derive(clap::Args)]
#[command(mut_arg("heal", |arg| arg.help(HEAL_HELP)))]
pub(crate) struct StandInArgs {
    /// The session to add to [default: that of the enclosing run, else a new one]
    #[arg(long, value_name = "ID", env = "WAKELINE_SESSION", value_parser = session_name)]
    session: Option<String>,
    #[command(flatten)]
    record: RecordArgs,
    #[command(flatten)]
    heal: ModeArg,
}

impl StandInArgs {
    pub(crate) fn open(&self, context: &Context) -> Result<(Setup, Destination)> {
        let flags = Layer { heal: self.heal.settings(), ..self.record.settings() };
        let settings = context.settings()?.with_flags(flags);
        let courier = Courier::open(&context.home, &settings, self.record.labels());
        let membership = match self.session.as_deref().map(str::trim).filter(|it| !it.is_empty()) {
            Some(name) => Membership::Named(name.into()),
            None if courier.run().is_some() => Membership::Run,
            None => Membership::Own,
        };
        let labels = match courier.run() {
            Some(_) => Labels::default(),
            None => run::workspace_labels(&context.workspace),
        };
        let setup = Setup { id: new_session_id(), membership, labels };
        Ok((setup, Destination { courier, warn: ui::warn }))
    }
}

/// `words` is not empty.
pub(crate) fn command(words: &[OsString]) -> Command {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    command
}

pub(crate) fn program_name(words: &[OsString]) -> String {
    Path::new(&words[0]).file_name().unwrap_or(&words[0]).display().to_string()
}

pub(crate) fn exit_code(exit: Exit) -> ExitCode {
    exit.code().map_or(ExitCode::FAILURE, |code| ExitCode::from(code as u8))
}

pub(crate) fn not_started(words: &[OsString], error: io::Error) -> ExitCode {
    let code = failure_code(&error);
    let environment = run::Environment::inherited();
    ui::error(&run::not_started(&words[0], &environment, Path::new("."), error));
    code.into()
}
