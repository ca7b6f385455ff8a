use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::json;
use wakeline_engine::resume::{Files, Plan, Resumable, Resumption, Way};
use wakeline_engine::run::{Environment, Run};
use wakeline_model::{Keep, SessionId};

use super::{Context, run};
use crate::ui::{self, format, text};

#[derive(clap::Args)]
#[command(after_help = run::EXIT_CODES)]
pub(crate) struct Args {
    /// An id, a unique prefix of one, or `last`
    #[arg(value_name = "SESSION")]
    session: String,
    /// Print the command, its folder and what the model is told, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Print that as JSON
    #[arg(long, requires = "dry_run")]
    json: bool,
    /// The command as it was first run, where the recorded one will not do
    #[arg(value_name = "CMD", last = true)]
    command: Vec<OsString>,
    #[command(flatten)]
    flags: run::Flags,
}

pub(super) fn execute(context: &Context, args: Args) -> Result<ExitCode> {
    let reader = context.reader()?;
    let session = reader.resolve(&args.session, &context.workspace)?;
    let id = session.id.clone();
    let resumable = Resumable::find(&context.home, &reader, session)?;
    let context = Context { home: context.home.clone(), workspace: resumable.folder().into() };
    let (settings, mut flags) = (context.settings()?, args.flags.settings());
    if flags.content.is_none() && resumable.was_stricter_than(&settings) {
        ui::note("Only metadata is kept, as in the last run; --content full keeps everything.");
        flags.content = Some(Keep::Metadata);
    }
    let settings = settings.with_flags(flags);
    let mut environment = Environment::inherited();
    environment.set("PWD", resumable.folder());

    let plan = resumable.plan(&reader, &args.command, &environment, &Files::default())?;
    plan.warnings.iter().for_each(ui::warn);
    if args.dry_run {
        return describe(&context, &id, &plan, args.json).map(|()| ExitCode::SUCCESS);
    }
    drop(reader);
    ui::note(format!("Resuming session {} {}.", format::short_id(&id), way(plan.resumption.way)));
    let mut run = args.flags.run(&context, plan.command);
    run.labels.agent = run.labels.agent.or(resumable.labels().agent);
    let run = Run { environment, resumption: Some(plan.resumption), ..run };
    run::record(&context, &settings, &args.flags, run)
}

fn describe(context: &Context, session: &SessionId, plan: &Plan, as_json: bool) -> Result<()> {
    let Plan { conversation, note, warnings, resumption: Resumption { way, .. }, .. } = plan;
    let words = Vec::from_iter(plan.command.iter().map(|word| word.to_string_lossy()));
    let folder = context.workspace.to_string_lossy();
    if as_json {
        return ui::print_json(&json!({
            "session": session, "folder": folder, "command": words, "way": way,
            "conversation": conversation, "note": note, "warnings": warnings,
        }));
    }
    let command = shlex::try_join(words.iter().map(AsRef::as_ref))?;
    let (id, way) = (format::short_id(session), self::way(*way));
    ui::print(&text::block(&format!(
        "Would resume session {id} {way}.\n\nFolder   {folder}\nCommand  {command}\n\n{note}\n"
    )))
}

fn way(way: Way) -> &'static str {
    match way {
        Way::Conversation => "from the agent's own conversation",
        Way::Summary => "by starting it again with a summary",
    }
}
