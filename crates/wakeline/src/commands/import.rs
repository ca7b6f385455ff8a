use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use wakeline_engine::read::SessionFilter;
use wakeline_engine::{BackgroundIndex, Intake};
use wakeline_sources::import::{Follower, Importer, Place};

use super::alert::Alerting;
use super::{Context, block_on};
use crate::args::{ForwardArgs, RecordArgs};
use crate::recording::forwarding::{Beside, Forwarding};
use crate::recording::janitor;
use crate::recording::stop::StopRequests;
use crate::ui;
use crate::ui::import::Narrator;

#[derive(clap::Args)]
#[command(after_help = FORMATS)]
pub(crate) struct Args {
    /// Files or folders; `-` is standard input [default: where the agents keep their logs]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Go on importing as the logs grow, until stopped
    #[arg(long)]
    watch: bool,
    /// Print what was imported as JSON
    #[arg(long, conflicts_with = "watch")]
    json: bool,
    #[command(flatten)]
    record: RecordArgs,
    #[command(flatten)]
    forward: ForwardArgs,
}

const FORMATS: &str = "\
Formats are known by content, compressed or not: the logs of Claude Code, Codex and Gemini CLI, \
opencode's database, OTLP JSON, ATIF, Wakeline's events, and rows of {id, messages} in OpenAI's \
chat form. Importing again adds only what is new.";

pub(super) fn execute(context: &Context, args: Args) -> Result<ExitCode> {
    let settings = context.settings()?.with_flags(args.record.settings());
    let intake = Intake::open(&context.home, &settings, args.record.labels())?;
    let _janitor = janitor::beside(&intake, context, &settings);
    let beside = if args.watch { Beside::Service } else { Beside::Import };
    let _forwarding = Forwarding::start(context, &settings, &args.forward, beside)?;
    let places = places(args.paths);
    if args.watch {
        let _index = BackgroundIndex::start(&context.home, &settings);
        let _alerting = Alerting::beside(&intake, context, &settings)?;
        return block_on(watch(intake, places)).map(|()| ExitCode::SUCCESS);
    }
    let mut narrator = Narrator::default();
    let tally =
        Importer::new(intake, places.clone()).import(&mut |notice| narrator.tell(notice))?;
    if tally.records > 0 {
        // Works out each session's sums now, so that the first report need not.
        context.reader()?.sessions(SessionFilter::default())?;
    }
    narrator.sum_up(&tally, &places);
    if args.record.is_any_given() && tally.unchanged_files > 0 {
        ui::note("--agent, --tag and --content do not change what was imported before.");
    }
    if args.json {
        ui::print_json(&tally)?;
    }
    Ok(if tally.failed_files == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

pub(super) fn places(paths: Vec<PathBuf>) -> Vec<Place> {
    if paths.is_empty() {
        Place::usual(|name| std::env::var_os(name))
    } else {
        paths.into_iter().map(Place::named).collect()
    }
}

pub(super) fn follow(intake: Intake, places: Vec<Place>) -> Follower {
    ui::note(format!("Following {}", ui::import::list(&places)));
    let mut narrator = Narrator::default();
    Follower::start(Importer::new(intake, places), move |notice| narrator.tell_live(notice))
}

async fn watch(intake: Intake, places: Vec<Place>) -> Result<()> {
    let mut stop = StopRequests::listen()?;
    let _follower = follow(intake, places);
    stop.next().await;
    Ok(())
}
