use anyhow::{Result, ensure};
use wakeline_engine::config::Settings;
use wakeline_engine::read::{
    InterruptionFilter, InterruptionGrouping, InterruptionView, Reader, SessionFilter, StepView,
};
use wakeline_model::{InterruptionKind, Ruling, Severity};

use super::Context;
use crate::args::{ListArgs, PeriodArgs, one_of};
use crate::ui::{self, format, interruptions};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// List interruptions, the latest first
    List {
        #[command(flatten)]
        list: ListArgs,
        #[command(flatten)]
        filter: Filter,
    },
    /// Show one interruption, with the steps that it rests on
    Get {
        /// An id, or the start of one
        id: String,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Count interruptions, and the tokens that they wasted
    Stats {
        /// What to group by
        #[arg(long, default_value = "type", value_parser = one_of::<InterruptionGrouping>())]
        by: InterruptionGrouping,
        /// Print JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        filter: Filter,
    },
    /// Mark interruptions as dealt with. One that happens again is open again
    Resolve(Resolve),
}

#[derive(clap::Args)]
pub(crate) struct Resolve {
    /// Their ids, or the starts of those
    #[arg(value_name = "ID", required_unless_present = "all")]
    ids: Vec<String>,
    /// All that the filters select
    #[arg(long, conflicts_with = "ids")]
    all: bool,
    /// Nothing went wrong, so they stay closed for good
    #[arg(long)]
    false_alarm: bool,
    /// Why
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
    /// Take a resolution back
    #[arg(long, conflicts_with_all = ["false_alarm", "note"])]
    reopen: bool,
    /// Print them as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    filter: Filter,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Filters")]
pub(crate) struct Filter {
    /// Only these types
    #[arg(long = "type", value_name = "TYPE", value_delimiter = ',', value_parser = one_of::<InterruptionKind>())]
    kinds: Vec<InterruptionKind>,
    /// Only these severities
    #[arg(long = "severity", value_name = "SEVERITY", value_delimiter = ',', value_parser = one_of::<Severity>())]
    severities: Vec<Severity>,
    /// Only in this session
    #[arg(long)]
    session: Option<String>,
    /// Only of this agent
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Only those that are not resolved
    #[arg(long)]
    open: bool,
    /// Only those that are resolved, or were false alarms
    #[arg(long, conflicts_with = "open")]
    resolved: bool,
    #[command(flatten)]
    time: PeriodArgs,
}

#[derive(serde::Serialize)]
struct Explained {
    #[serde(flatten)]
    found: InterruptionView,
    evidence: Vec<StepView>,
}

pub(super) fn execute(context: &Context, command: Command) -> Result<()> {
    let settings = context.settings()?;
    let mut reader = context.reader_with(&settings)?;
    match command {
        Command::List { list: args, filter } => {
            list(&reader, filter.read(context, &reader)?, &args)
        }
        Command::Get { id, json } => get(&reader, &id, json),
        Command::Stats { by, json, filter } => {
            let stats = reader.interruption_stats(&filter.read(context, &reader)?, by)?;
            if json { ui::print_json(&stats) } else { ui::print(&interruptions::stats(&stats)) }
        }
        Command::Resolve(args) => resolve(context, &settings, &mut reader, args),
    }
}

fn list(reader: &Reader, filter: InterruptionFilter, args: &ListArgs) -> Result<()> {
    let mut found =
        reader.interruptions(&InterruptionFilter { limit: args.to_fetch(), ..filter })?;
    args.cut(&mut found);
    if args.json {
        return ui::print_json(&found);
    }
    if found.is_empty() {
        ui::note("No interruptions match.");
        return Ok(());
    }
    ui::print(&interruptions::list(&found))
}

fn get(reader: &Reader, id: &str, json: bool) -> Result<()> {
    let found = reader.interruption(id)?;
    let evidence = reader.evidence(&found)?;
    match json {
        true => ui::print_json(&Explained { found, evidence }),
        false => ui::print(&interruptions::one(&found, &evidence)),
    }
}

fn resolve(
    context: &Context,
    settings: &Settings,
    reader: &mut Reader,
    args: Resolve,
) -> Result<()> {
    let mut filter = args.filter.read(context, reader)?;
    ensure!(
        args.all
            || filter == InterruptionFilter { scripted: filter.scripted, ..Default::default() },
        "filters go with --all, and not with ids"
    );
    filter.is_open.get_or_insert(!args.reopen);
    let mut found = match args.all {
        true => reader.interruptions(&filter)?,
        false => args.ids.iter().map(|id| reader.interruption(id)).collect::<Result<_>>()?,
    };
    let (ruling, done) = match args {
        Resolve { reopen: true, .. } => (None, "Reopened"),
        Resolve { false_alarm: true, .. } => (Some(Ruling::FalseAlarm), "Dismissed"),
        _ => (Some(Ruling::Resolved), "Resolved"),
    };
    let redact = |note: String| wakeline_engine::redact(&context.home, settings, &note);
    reader.rule_on(&mut found, ruling, args.note.map(redact).transpose()?)?;
    ui::note(format!("{done} {}.", format::count(found.len() as u64, "interruption")));
    if args.json { ui::print_json(&found) } else { Ok(()) }
}

impl Filter {
    fn read(&self, context: &Context, reader: &Reader) -> Result<InterruptionFilter> {
        let session = self.session.as_ref().map(|it| reader.resolve(it, &context.workspace));
        let own = SessionFilter { scripted: Some(false), limit: Some(1), ..Default::default() };
        let hides_demo = session.is_none() && !reader.matching(own)?.is_empty();
        Ok(InterruptionFilter {
            scripted: hides_demo.then_some(false),
            session: session.transpose()?.map(|session| session.id),
            agent: self.agent.clone(),
            kinds: self.kinds.clone(),
            severities: self.severities.clone(),
            is_open: (self.open || self.resolved).then_some(self.open),
            period: self.time.or_all_time()?,
            ..InterruptionFilter::default()
        })
    }
}
