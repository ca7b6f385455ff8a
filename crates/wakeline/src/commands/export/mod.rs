//! One file for each format.

mod dataset;
mod events;
mod page;
mod spans;
mod suite;

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use wakeline_engine::config::Settings;
use wakeline_engine::read::{Reader, SessionFilter, Start};
use wakeline_model::{Keep, Session};

use super::Context;
use crate::args::{EndpointArgs, FilterArgs, PeriodArgs};
use crate::ui;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Each an id, the start of one, or `last` [default: all that the filters let through]
    #[arg(value_name = "SESSION")]
    sessions: Vec<String>,
    /// What to write
    #[arg(long, value_enum, default_value_t = Format::Jsonl)]
    format: Format,
    /// The folder for `atif` [default: standard output] or `suite` [default: wakeline-suite]
    #[arg(long, short, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Leave these files out of a suite, written as in .gitignore; can be repeated
    #[arg(long = "exclude", value_name = "PATTERN")]
    excluded: Vec<String>,
    /// Keep going, and write each step as it is recorded
    #[arg(long, short)]
    follow: bool,
    /// Only what has changed since the event that had this `cursor`, or since `now`
    #[arg(long, value_name = "CURSOR")]
    after: Option<Start>,
    #[command(flatten)]
    otlp: EndpointArgs,
    #[command(flatten)]
    filter: FilterArgs,
    #[command(flatten)]
    time: PeriodArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// Wakeline's events, with all content; `wakeline import` reads them back
    Jsonl,
    /// Spans in OpenTelemetry's GenAI conventions, as one OTLP JSON request a line
    Otlp,
    /// One session as one page that opens with no server, with all content
    Html,
    /// OpenAI's fine-tuning JSONL: one conversation a line, with no duplicates
    Openai,
    /// ATIF 1.8: one session a line, or a file each with --output, with no duplicates
    Atif,
    /// A folder of regression tests, which `wakeline replay --suite` runs
    Suite,
}

/// What every format works from.
struct Export<'a> {
    context: &'a Context,
    args: &'a Args,
    settings: Settings,
    reader: Reader,
    filter: SessionFilter,
}

pub(super) fn execute(context: &Context, args: &Args) -> Result<()> {
    let filter = args.filter.during(args.time.or_all_time()?)?;
    args.ensure_fit()?;
    let settings = context.settings()?;
    let reader = context.reader_with(&settings)?;
    let export = Export { context, args, settings, reader, filter };
    let mut out = BufWriter::new(io::stdout().lock());
    match args.format {
        Format::Jsonl if args.is_stream() => events::follow(export, &mut out),
        Format::Jsonl => events::write(&export, &mut out),
        Format::Otlp => spans::write(&export, &mut out),
        Format::Openai => dataset::write_examples(&export, &mut out),
        Format::Atif => dataset::write_trajectories(&export, &mut out),
        Format::Html => page::write(&export, &mut out),
        Format::Suite => suite::write(&export, &mut out),
    }?;
    Ok(out.flush()?)
}

impl Args {
    fn is_stream(&self) -> bool {
        self.follow || self.after.is_some()
    }

    /// Refuses the flags that belong to another format.
    fn ensure_fit(&self) -> Result<()> {
        let (otlp, is_suite) = (self.otlp.settings()?, self.format == Format::Suite);
        let takes_folder = is_suite || self.format == Format::Atif;
        ensure!(
            takes_folder || self.output.is_none(),
            "`--output` needs `--format atif` or `suite`; redirect any other, as in `> FILE`"
        );
        ensure!(is_suite || self.excluded.is_empty(), "`--exclude` needs `--format suite`");
        if self.format == Format::Otlp {
            ensure!(
                !self.is_stream(),
                "only `jsonl` can be followed; for OTLP, use `wakeline serve --forward URL`"
            );
            return Ok(());
        }
        ensure!(otlp.endpoint.is_none(), "`--endpoint` needs `--format otlp`");
        ensure!(
            otlp.content != Some(Keep::Metadata),
            "the other formats always have the content; `--format otlp` leaves it out"
        );
        ensure!(self.format == Format::Jsonl || !self.is_stream(), "only `jsonl` can be followed");
        Ok(())
    }
}

impl Export<'_> {
    /// Those that are named, in that order, or else the first to start first.
    fn sessions(&self) -> Result<Vec<Session>> {
        let Self { context, args, reader, filter, .. } = self;
        let mut sessions = Vec::new();
        for reference in &args.sessions {
            let session = Some(reader.resolve(reference, &context.workspace)?.id);
            let found = reader.matching(SessionFilter { session, ..filter.clone() })?.pop();
            sessions.extend(found.filter(|found| !sessions.contains(found)));
        }
        if args.sessions.is_empty() {
            sessions = reader.matching(filter.clone())?;
            sessions.reverse();
        }
        if sessions.is_empty() {
            ui::note("No sessions match.");
        }
        ui::retention::about_pruned(&sessions);
        Ok(sessions)
    }
}

fn write_line(out: &mut impl Write, json: &str) -> Result<()> {
    Ok(writeln!(out, "{}", ui::text::json(json))?)
}
