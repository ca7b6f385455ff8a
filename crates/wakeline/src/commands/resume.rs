use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::{Value, json};
use wakeline_engine::checkpoints::{Aim, Checkpoints, Preview, Recap};
use wakeline_engine::config::Settings;
use wakeline_engine::read::Reader;
use wakeline_engine::resume::{Plan, Resumable, Resumption, Way};
use wakeline_engine::run::{Environment, Run};
use wakeline_model::{Keep, Session, SessionId};

use super::rollback::Consent;
use super::{Context, run};
use crate::ui::{self, format, text};

#[derive(clap::Args)]
#[command(after_help = run::EXIT_CODES)]
pub(crate) struct Args {
    /// An id, a unique prefix of one, or `last`
    #[arg(value_name = "SESSION")]
    session: String,
    /// First roll the files back to after this step. A number or an id
    #[arg(long, value_name = "N")]
    step: Option<String>,
    #[command(flatten)]
    consent: Consent,
    /// Print the dry run as JSON
    #[arg(long, requires = "dry_run")]
    json: bool,
    /// The command as it was first run, where the recorded one will not do
    #[arg(value_name = "CMD", last = true)]
    command: Vec<OsString>,
    #[command(flatten)]
    flags: run::Flags,
}

/// What is known before anything is changed.
struct Outset<'a> {
    args: &'a Args,
    /// In the session's folder.
    context: Context,
    settings: Settings,
    reader: Reader,
    session: Session,
    resumable: Resumable,
    environment: Environment,
}

pub(super) fn execute(context: &Context, args: &Args) -> Result<ExitCode> {
    let outset = Outset::new(context, args)?;
    let plan = match &args.step {
        Some(step) => outset.roll_back(step, context)?,
        None => outset.leave_files()?,
    };
    if args.consent.dry_run { Ok(ExitCode::SUCCESS) } else { outset.run(plan) }
}

impl<'a> Outset<'a> {
    fn new(context: &Context, args: &'a Args) -> Result<Self> {
        // The settings to warn of are those of the session's folder, which is not known yet.
        let reader = context.reader_with(&Settings::load(&context.home, &context.workspace)?)?;
        let session = reader.resolve(&args.session, &context.workspace)?;
        let resumable = Resumable::find(&context.home, &reader, session.clone())?;
        let context = Context { home: context.home.clone(), workspace: resumable.folder().into() };
        let (settings, mut flags) = (context.settings()?, args.flags.settings());
        if flags.content.is_none() && resumable.was_stricter_than(&settings) {
            ui::note("Only metadata is kept, as in the last run; --content full keeps everything.");
            flags.content = Some(Keep::Metadata);
        }
        let (settings, mut environment) = (settings.with_flags(flags), Environment::inherited());
        environment.set("PWD", resumable.folder());
        Ok(Self { args, context, settings, reader, session, resumable, environment })
    }

    fn leave_files(&self) -> Result<Plan> {
        let read = || {
            let checkpoints = Checkpoints::open(&self.context.home, &self.settings)?;
            let history = checkpoints.history_if_any(&self.reader, self.session.clone())?;
            let Some(history) = history else { return Ok(Default::default()) };
            let now = checkpoints.noted(&self.environment)?;
            anyhow::Ok((history.recap()?, differences(history.environment(), &now)))
        };
        let (recap, warnings) = read().unwrap_or_else(|error| {
            (Recap::default(), vec![format!("cannot read the checkpoints: {error:#}")])
        });
        self.announce(&recap, warnings, None)
    }

    /// Touches no file unless there is a command to go on with.
    fn roll_back(&self, step: &str, caller: &Context) -> Result<Plan> {
        let (consent, checkpoints) =
            (&self.args.consent, Checkpoints::open(&self.context.home, &self.settings)?);
        let history = checkpoints.history(&self.reader, self.session.clone())?;
        let aim = Aim::Session { session: self.session.clone(), step: Some(step.to_owned()) };
        let rollback = checkpoints.rollback(&self.reader, aim, consent.choices())?;
        let preview = rollback.preview()?;
        let warnings = differences(history.environment(), &checkpoints.noted(&self.environment)?);
        let plan =
            self.announce(&history.recap_after(step, &preview)?, warnings, Some(&preview))?;
        if let Some(done) = consent.carry_out(&rollback, &preview)? {
            ui::rollback::about_done(&done, &caller.workspace, false);
        }
        Ok(plan)
    }

    /// Standard output is the agent's, except in a dry run.
    fn announce(
        &self,
        recap: &Recap,
        warnings: Vec<String>,
        preview: Option<&Preview>,
    ) -> Result<Plan> {
        let Args { command, consent, json, .. } = self.args;
        let mut plan = self.resumable.plan(&self.reader, command, &self.environment, recap)?;
        plan.warnings.extend(warnings);
        plan.warnings.iter().for_each(ui::warn);
        let shown =
            preview.map(|it| ui::rollback::preview(it, consent.choices())).unwrap_or_default();
        let (id, folder) = (&self.session.id, self.context.workspace.to_string_lossy());
        match (consent.dry_run, json) {
            (true, true) => ui::print_json(&as_json(id, &folder, &plan, preview))?,
            (true, false) => ui::print(&(shown + &text::block(&as_text(id, &folder, &plan)?)))?,
            (false, _) => ui::aside(&shown),
        }
        Ok(plan)
    }

    fn run(self, plan: Plan) -> Result<ExitCode> {
        let Self { args, context, settings, reader, session, resumable, environment } = self;
        let (id, way) = (format::short_id(&session.id), way(plan.resumption.way));
        ui::note(format!("Resuming session {id} {way}."));
        let mut run = args.flags.run(&context, plan.command);
        run.labels.agent = run.labels.agent.or(resumable.labels().agent);
        drop((reader, resumable));
        let run = Run { environment, resumption: Some(plan.resumption), ..run };
        run::record(&context, &settings, &args.flags, run)
    }
}

fn differences(then: &BTreeMap<String, String>, now: &BTreeMap<String, String>) -> Vec<String> {
    let names = BTreeSet::from_iter(then.keys().chain(now.keys()));
    let changed = names.into_iter().filter(|name| then.get(*name) != now.get(*name));
    let warning = |name: &String| {
        let value = then.get(name).map_or("not set", String::as_str);
        format!("{name} has changed since the last run, where it was {value}")
    };
    changed.map(warning).collect()
}

fn as_json(id: &SessionId, folder: &str, plan: &Plan, rollback: Option<&Preview>) -> Value {
    let Plan { conversation, note, warnings, resumption: Resumption { way, .. }, .. } = plan;
    json!({
        "session_id": id, "folder": folder, "command": words(plan), "method": way,
        "conversation_id": conversation, "note": note, "warnings": warnings, "rollback": rollback,
    })
}

fn as_text(id: &SessionId, folder: &str, plan: &Plan) -> Result<String> {
    let command = shlex::try_join(words(plan).iter().map(String::as_str))?;
    let (id, way, note) = (format::short_id(id), way(plan.resumption.way), &plan.note);
    Ok(format!(
        "Would resume session {id} {way}.\n\nFolder   {folder}\nCommand  {command}\n\n{note}\n"
    ))
}

fn words(plan: &Plan) -> Vec<String> {
    plan.command.iter().map(|word| word.to_string_lossy().into_owned()).collect()
}

fn way(way: Way) -> &'static str {
    match way {
        Way::Conversation => "from the agent's own conversation",
        Way::Summary => "by starting it again with a summary",
    }
}
