use std::time::Duration;

use anyhow::Result;
use indicatif::ProgressBar;
use wakeline_engine::read::{Reader, Search, SessionFilter, TextKind};

use super::Context;
use crate::args::{FilterArgs, ListArgs, PeriodArgs, one_of};
use crate::ui::{self, format};

/// With less to index, the wait is too short to explain.
const LONG_BACKLOG: u64 = 4_000;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// What to find, as it is written: case and line breaks aside, no character is special
    #[arg(required = true)]
    text: Vec<String>,
    /// Only in these kinds of text
    #[arg(long = "in", value_name = "KIND", value_delimiter = ',', value_parser = one_of::<TextKind>())]
    kinds: Vec<TextKind>,
    /// Only in this session
    #[arg(long)]
    session: Option<String>,
    #[command(flatten)]
    list: ListArgs,
    #[command(flatten)]
    filter: FilterArgs,
    #[command(flatten)]
    time: PeriodArgs,
}

pub(super) fn execute(context: &Context, args: Args) -> Result<()> {
    let filter = args.filter.during(args.time.or_all_time()?)?;
    let mut reader = context.reader()?;
    let session = args.session.map(|it| reader.resolve(&it, &context.workspace)).transpose()?;
    let (session, limit) = (session.map(|session| session.id), args.list.to_fetch());
    let filter = SessionFilter { session, limit, ..filter };
    catch_up(&mut reader)?;
    let mut hits =
        reader.search(&Search { text: args.text.join(" "), kinds: args.kinds, filter })?;
    args.list.cut(&mut hits);
    if args.list.json {
        return ui::print_json(&hits);
    }
    if hits.is_empty() {
        ui::note("Nothing matches.");
    }
    ui::print(&hits.iter().map(ui::search::render).collect::<String>())
}

fn catch_up(reader: &mut Reader) -> Result<()> {
    let spinner = ProgressBar::new_spinner();
    let caught_up = reader.catch_up_index(|left| {
        if left >= LONG_BACKLOG || !spinner.message().is_empty() {
            spinner.set_message(format!("Indexing, {} to go", format::count(left, "record")));
            spinner.enable_steady_tick(Duration::from_millis(100));
        }
    });
    spinner.finish_and_clear();
    caught_up?;
    if let left @ LONG_BACKLOG.. = reader.unindexed()? {
        ui::warn(format!("the latest {} cannot be searched yet", format::count(left, "record")));
    }
    Ok(())
}
