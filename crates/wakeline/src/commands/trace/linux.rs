use std::env;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

use anyhow::{Context as _, Result};
use wakeline_engine::config::{Layer, Settings};
use wakeline_engine::trace::users::Account;
use wakeline_engine::trace::{self, Escort, Notice, Recorder, Selection, Target, known_agent};
use wakeline_model::Project;

use super::{Args, Part};
use crate::commands::alert::{Alerting, Terminal};
use crate::commands::{Context, block_on};
use crate::recording::forwarding::{Beside, Forwarding};
use crate::recording::{health, janitor};
use crate::ui;

pub(in crate::commands) fn execute(project: &Project, args: &Args) -> Result<ExitCode> {
    match args.part {
        Some(Part::Recorder) => record(project, args),
        Some(Part::Escort) => Escort::serve(),
        None if args.dry_run => list(project, args),
        None => return trace(args),
    }?;
    Ok(ExitCode::SUCCESS)
}

pub(in crate::commands) fn hire_escort() -> Result<Escort> {
    let mut tracer = this_program();
    tracer.args(["trace", "--part", "escort"]);
    Escort::hire(tracer)
}

fn trace(args: &Args) -> Result<ExitCode> {
    let mut recorder = this_program();
    recorder.args(env::args_os().skip(1)).args(["--part", "recorder"]);
    let target = args.pid.map_or(Target::Agents, Target::Tree);
    let ending = trace::trace(args.selection.users()?, target, recorder)?;
    let code = ending.code().with_context(|| format!("the recorder ended with {ending}"))?;
    Ok(u8::try_from(code)?.into())
}

fn record(project: &Project, args: &Args) -> Result<()> {
    Account::store_owner(args.owner.as_deref())?.assume()?;
    let context = Context::new(project)?;
    let settings = settings(&context, args)?;
    let _janitor = janitor::start(&context, &settings);
    let _forwarding = Forwarding::start(&context, &settings, &args.forward, Beside::Service)?;
    let alerting = Alerting::start(&context, &settings, Terminal::Own)?;
    let (labels, journal) = (args.record.labels(), alerting.journal());
    block_on(async {
        let recorder = Recorder::start(&context.home, &settings, labels, journal, tell)?;
        let look = recorder.health();
        tokio::select! {
            ended = recorder.finish() => ended.map(|health| health::report_end(&health)),
            never = health::report_trouble(look) => match never {},
        }
    })
}

fn list(project: &Project, args: &Args) -> Result<()> {
    Account::store_owner(args.owner.as_deref())?.adopt_home()?;
    let settings = settings(&Context::new(project)?, args)?;
    let selection = Selection::new(args.selection.users()?, &settings.trace_rules(), known_agent)?;
    ui::discovery::print(&trace::discover(&selection, &settings, args.pid)?, args.json)
}

fn settings(context: &Context, args: &Args) -> Result<Settings> {
    let flags = Layer { content: args.record.settings().content, ..args.selection.settings() };
    Ok(context.settings()?.with_flags(flags))
}

fn tell(notice: Notice) {
    match notice {
        Notice::Ready => ui::note("Tracing from the kernel. Press Ctrl-C to stop."),
        Notice::Following { session, agent, pid } => ui::note(format!(
            "Following {} (process {pid}) as session {}",
            ui::text::line(&agent),
            ui::format::short_id(&session)
        )),
        Notice::Warning(warning) => ui::warn(warning),
        Notice::Released => {}
    }
}

/// This very file, even if it has been replaced since.
fn this_program() -> Command {
    let mut command = Command::new("/proc/self/exe");
    command.arg0("wakeline");
    command
}
