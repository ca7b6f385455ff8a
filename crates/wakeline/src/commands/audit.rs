use anyhow::{Context as _, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use jiff::{Span, Zoned};
use wakeline_engine::read::{AuditKind, Period, SessionFilter};

use super::Context;
use crate::args::{FilterArgs, ListArgs, PeriodArgs};
use crate::ui;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only these types of step; `deed` is what people did, such as a rollback or an erasure
    #[arg(long = "type", value_name = "TYPE", value_delimiter = ',', value_parser = kind(), default_values_t = AuditKind::USUAL)]
    kinds: Vec<AuditKind>,
    /// Only this process: an agent, or a command that was recorded as a step
    #[arg(long)]
    pid: Option<u32>,
    /// Only in this session
    #[arg(long)]
    session: Option<String>,
    /// Only the last so many hours, or a length of time such as 30m or 7d
    #[arg(long, value_name = "HOURS", value_parser = length, conflicts_with_all = ["period", "hours", "since", "until"])]
    last: Option<Span>,
    #[command(flatten)]
    list: ListArgs,
    /// Print CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    #[command(flatten)]
    filter: FilterArgs,
    #[command(flatten)]
    time: PeriodArgs,
}

pub(super) fn execute(context: &Context, args: Args) -> Result<()> {
    let filter = args.filter.during(period(&args)?)?;
    let reader = context.reader()?;
    let session = args.session.map(|it| reader.resolve(&it, &context.workspace)).transpose()?;
    let (session, limit) = (session.map(|session| session.id), args.list.to_fetch());
    let filter = SessionFilter { session, pid: args.pid, limit, ..filter };
    let mut entries = reader.audit(filter, &args.kinds)?;
    args.list.cut(&mut entries);
    if args.list.json {
        return ui::print_json(&entries);
    }
    if args.csv {
        return ui::audit::print_csv(&entries);
    }
    if entries.is_empty() {
        ui::note("No steps match.");
        return Ok(());
    }
    ui::print(&ui::audit::render(&entries))?;
    ui::notices::about_totals(&entries.iter().map(|entry| entry.totals).sum(), 0);
    Ok(())
}

fn period(args: &Args) -> Result<Period> {
    let Some(length) = args.last else { return args.time.or_all_time() };
    let since = Zoned::now().checked_sub(length).context("--last reaches too far back")?;
    Ok(Period { since: Some(since.timestamp()), until: None })
}

fn kind() -> impl TypedValueParser<Value = AuditKind> {
    PossibleValuesParser::new(AuditKind::names()).try_map(|name| name.parse())
}

fn length(text: &str) -> Result<Span, &'static str> {
    let length = text.parse().or_else(|_| format!("{text}h").parse::<Span>()).ok();
    length.filter(|it| it.is_positive()).ok_or("write hours, as in 24, or a unit, as in 30m or 7d")
}
