mod junit;
mod step;
mod suite;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context as _, Result, ensure};
use clap::ArgGroup;
use clap::builder::NonEmptyStringValueParser;
use wakeline_engine::checkpoints::{Checkpoints, RelPath};
use wakeline_engine::config::{Settings, read_text};
use wakeline_engine::replay::{Case, Fork, Origin, Scratch, Tolerance};
use wakeline_engine::run::Finished;

use super::{Context, run};
use crate::ui;

const EXIT_CODES: &str = "Exits with the agent's code, 123 if the replay diverges or is stopped or \
    a hard check fails, or 125 if it could not be started. A suite exits with 1 if any case fails, and \
    --step if the call does.";

#[derive(clap::Args)]
#[command(after_help = EXIT_CODES)]
#[command(group = ArgGroup::new("goes_live"), group = ArgGroup::new("what").required(true))]
pub(crate) struct Args {
    /// An id, a unique prefix of one, or `last`
    #[arg(value_name = "SESSION", group = "what")]
    session: Option<String>,
    /// The agent, where the recorded command will not do
    #[arg(value_name = "CMD", last = true)]
    command: Vec<OsString>,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
    /// Keep the copy of the workspace [default: after a fork or a divergence]
    #[arg(long)]
    keep: bool,
    /// Copy this from the workspace as it is now, such as an ignored folder; can be repeated
    #[arg(long = "include", value_name = "PATH", value_parser = inside_workspace)]
    included: Vec<RelPath>,
    #[command(flatten)]
    tolerance: ToleranceArgs,
    #[command(flatten)]
    live: LiveArgs,
    #[command(flatten)]
    suite: suite::Args,
    #[command(flatten, next_help_heading = "Recording")]
    flags: run::Flags,
}

#[derive(clap::Args)]
struct ToleranceArgs {
    /// Let tools write here, outside the copy; can be repeated
    #[arg(long, value_name = "PATH")]
    allow: Vec<PathBuf>,
    /// Take what this matches for something that always varies; can be repeated
    #[arg(long, value_name = "REGEX")]
    ignore: Vec<regex::Regex>,
    /// Compare only the conversation: not the model, the system prompt or the tools
    #[arg(long)]
    ignore_setup: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "With the live model")]
struct LiveArgs {
    /// Fork: ask the provider from this step on. A number or an id
    #[arg(long, value_name = "N", group = "goes_live", conflicts_with = "suite")]
    live_from: Option<String>,
    /// Ask the provider from the start
    #[arg(long, group = "goes_live")]
    live: bool,
    /// Send only this model call again, run no tool, and show both answers. A number or an id
    #[arg(long, value_name = "N", group = "goes_live")]
    #[arg(conflicts_with_all = ["suite", "command", "keep", "included", "ToleranceArgs", "checks"])]
    step: Option<String>,
    /// With --step: print JSON
    #[arg(long, requires = "step", conflicts_with_all = ["live", "live_from"])]
    json: bool,
    /// Ask this model instead
    #[arg(long, value_name = "NAME", requires = "goes_live", value_parser = NonEmptyStringValueParser::new())]
    model: Option<String>,
    /// Send this system prompt instead
    #[arg(long, value_name = "FILE", requires = "goes_live")]
    system_prompt: Option<PathBuf>,
}

pub(super) fn execute(context: &Context, args: &Args) -> Result<ExitCode> {
    match (&args.session, &args.live.step) {
        (Some(session), Some(step)) => step::execute(context, args, session, step),
        (Some(session), None) => replay(context, args, session),
        (None, _) => suite::execute(context, args),
    }
}

fn replay(context: &Context, args: &Args, session: &str) -> Result<ExitCode> {
    let (case, fork) = read(context, args, session)?;
    // The folder's own settings were trusted for that folder, and not for a copy of it.
    let folder = case.workspace.clone().unwrap_or_else(|| context.workspace.clone());
    let settings = Context { home: context.home.clone(), workspace: folder }.settings()?;
    let copy = Scratch::of(&case, &args.included)?;
    ui::replay::about_plan(&case, &copy, &args.words(&case), fork.as_ref());
    args.ask()?;

    let (origin, is_fork) = (case.setup.session.as_str().into(), fork.is_some());
    let finished = args.perform(context, settings, case, &copy, fork)?;
    let code = run::conclude(&finished);
    ui::replay::about_end(&finished, &origin);
    if args.keep || is_fork || finished.divergence().is_some() {
        ui::replay::about_kept(copy);
    }
    Ok(code)
}

fn read(context: &Context, args: &Args, session: &str) -> Result<(Case, Option<Fork>)> {
    let settings = Settings::load(&context.home, &context.workspace)?;
    let reader = context.reader_with(&settings)?;
    let origin = Origin::find(&reader, reader.resolve(session, &context.workspace)?)?;
    let mut case = origin.case(&reader, &Checkpoints::open(&context.home, &settings)?)?;
    if args.command.is_empty() {
        case.setup.command = origin.command()?;
        ensure!(
            case.has_files(),
            "session {} has no checkpoint to start from; to start in an empty folder, give the \
             command, as in `wakeline replay SESSION -- CMD`",
            case.setup.session
        );
    }
    origin.warnings().iter().for_each(ui::warn);
    let step = args.live.live_from.as_deref().map(|it| origin.step_number(it)).transpose()?;
    Ok((case, args.live.fork(step)?))
}

impl Args {
    fn words(&self, case: &Case) -> Vec<OsString> {
        match self.command.as_slice() {
            [] => case.setup.command.iter().map(OsString::from).collect(),
            given => given.to_vec(),
        }
    }

    fn ask(&self) -> Result<()> {
        ui::note(ui::replay::NO_SANDBOX);
        if self.yes { Ok(()) } else { ui::ask("nothing was run") }
    }

    fn perform(
        &self,
        context: &Context,
        settings: Settings,
        mut case: Case,
        copy: &Scratch,
        fork: Option<Fork>,
    ) -> Result<Finished> {
        let words = self.words(&case);
        ensure!(!words.is_empty(), "it has no command; give one after `--`");
        let context = &Context { home: context.home.clone(), workspace: copy.folder().clone() };
        let settings = case.settings(settings, self.flags.settings(), copy, fork.is_some())?;
        let mut run = self.flags.run(context, words);
        run.is_attended &= self.session.is_some();
        case.setup.tolerate.extend(self.tolerance.tolerance()?);
        case.stage(&mut run, copy, !self.command.is_empty(), fork);
        run::supervise(context, &settings, &self.flags, run)
    }
}

impl ToleranceArgs {
    fn tolerance(&self) -> Result<Tolerance> {
        Ok(Tolerance {
            ignore: self.ignore.iter().map(ToString::to_string).collect(),
            ignore_setup: self.ignore_setup,
            allow: self.allow.iter().map(std::path::absolute).collect::<Result<_, _>>()?,
        })
    }
}

impl LiveArgs {
    fn fork(&self, step: Option<usize>) -> Result<Option<Fork>> {
        let Some(step) = step.or(self.live.then_some(1)) else { return Ok(None) };
        Ok(Some(Fork { step, model: self.model.clone(), system_prompt: self.system_prompt()? }))
    }

    fn system_prompt(&self) -> Result<Option<String>> {
        let Some(path) = &self.system_prompt else { return Ok(None) };
        let text = read_text(path).with_context(|| format!("cannot read {}", path.display()))?;
        let text = text.replace("\r\n", "\n").trim_end().to_owned();
        ensure!(!text.is_empty(), "the system prompt in {} is empty", path.display());
        Ok(Some(text))
    }
}

fn inside_workspace(path: &str) -> Result<RelPath, &'static str> {
    let path = path.trim_start_matches("./").trim_end_matches('/');
    RelPath::new(path).map_err(|_| "give a path inside the workspace, such as node_modules")
}
