use anyhow::{Context as _, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use jiff::{Span, Zoned};
use serde_json::Value;
use wakeline_engine::read::gist::gist;
use wakeline_engine::read::{AuditEntry, AuditKind, Period, SessionFilter};
use wakeline_model::StepKind;

use super::Context;
use crate::args::{FilterArgs, ListArgs, PeriodArgs};
use crate::ui::table::{Cell, Column, Table};
use crate::ui::{self, format, processes, style, tree};

/// Each heading, and where its value is in an entry's JSON.
const CSV_COLUMNS: &[(&str, &str)] = &[
    ("at", "/at"),
    ("user", "/user"),
    ("host", "/host"),
    ("agent", "/agent"),
    ("agent_id", "/agent_id"),
    ("pid", "/pid"),
    ("folder", "/folder"),
    ("session_id", "/session_id"),
    ("step_id", "/step_id"),
    ("step_number", "/step_number"),
    ("type", "/type"),
    ("name", "/name"),
    ("status", "/status"),
    ("duration_ms", "/duration_ms"),
    ("input", "/input"),
    ("input_tokens", "/usage/input_tokens"),
    ("output_tokens", "/usage/output_tokens"),
    ("cache_read_tokens", "/usage/cache_read_tokens"),
    ("cache_write_tokens", "/usage/cache_write_tokens"),
    ("reasoning_tokens", "/usage/reasoning_tokens"),
    ("cost_usd", "/cost_usd"),
    ("unit", "/unit"),
    ("container", "/container"),
    ("pod", "/pod"),
    ("deed", "/process/deed"),
    ("exit_code", "/process/exit_code"),
    ("signal", "/process/signal"),
];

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
        return print_csv(&entries);
    }
    if entries.is_empty() {
        ui::note("No steps match.");
        return Ok(());
    }
    ui::print(&table(&entries).render())?;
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

fn print_csv(entries: &[AuditEntry]) -> Result<()> {
    let mut sheet = ui::sheet::Sheet::new(CSV_COLUMNS.iter().map(|(heading, _)| *heading))?;
    for entry in entries {
        let entry = serde_json::to_value(entry)?;
        sheet.row(CSV_COLUMNS.iter().map(|(_, at)| entry.pointer(at).unwrap_or(&Value::Null)))?;
    }
    sheet.print()
}

fn table(entries: &[AuditEntry]) -> Table {
    let has_places = entries.iter().any(|entry| processes::place(&entry.place).is_some());
    let columns = [
        Column::left("TIME"),
        Column::flexible("USER").optional(),
        Column::flexible("AGENT"),
        Column::left("SESSION").optional(),
        Column::right("STEP").optional(),
        Column::right("PID").optional(),
        Column::left("TYPE").optional(),
        Column::flexible("NAME"),
        Column::right("TOKENS").optional(),
        Column::right("COST"),
        Column::flexible("WITH"),
    ];
    let of_place = has_places.then(|| Column::flexible("WHERE").optional());
    let mut table = Table::new(columns.into_iter().chain(of_place));
    for entry in entries {
        let name = tree::marked(
            entry.name.clone(),
            [processes::ending(entry.process.as_ref(), entry.status)],
        );
        let is_call = entry.kind == AuditKind::Step(StepKind::Model);
        let spent = |figure: String| Cell::new(if is_call { &figure } else { "" });
        let cells = [
            Cell::new(format::time_in_seconds(entry.at)),
            Cell::new(entry.user.as_deref().unwrap_or(format::UNKNOWN)),
            Cell::new(entry.agent.as_deref().unwrap_or(format::UNKNOWN)),
            Cell::new(entry.session_id.as_ref().map(format::short_id).unwrap_or_default()),
            Cell::new(entry.step_number.map(|it| it.to_string()).unwrap_or_default()),
            Cell::new(entry.pid.map_or(format::UNKNOWN.to_owned(), |pid| pid.to_string())),
            Cell::new(entry.kind),
            Cell::new(name).styled(style::of_step(entry.status)),
            spent(format::tokens(&entry.totals, |usage| usage.total_tokens())),
            spent(format::cost(&entry.totals)),
            Cell::new(gist(&entry.input).unwrap_or_default()),
        ];
        table.row(cells.into_iter().chain(processes::place(&entry.place).map(Cell::new)));
    }
    table
}
