use std::collections::HashSet;

use anyhow::Result;
use jiff::Zoned;
use wakeline_engine::read::{Grouping, Spending};

use super::Context;
use crate::args::{FilterArgs, PeriodArgs, Preset, Window, one_of};
use crate::ui::{self, format};

#[derive(clap::Args)]
#[command(after_help = "Covers today, unless given a time. Costs are list prices, in US dollars.")]
pub(crate) struct Args {
    /// What to group by
    #[arg(long, default_value = "model", value_parser = one_of::<Grouping>())]
    by: Grouping,
    /// Compare with the period before
    #[arg(long)]
    compare: bool,
    /// List at most this many groups, the costliest or the latest days; 0 lists all
    #[arg(long, value_name = "N", default_value_t = 0)]
    limit: usize,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    time: PeriodArgs,
    #[command(flatten)]
    filter: FilterArgs,
}

pub(super) fn execute(context: &Context, args: &Args) -> Result<()> {
    let now = Zoned::now();
    let window = args.time.window(Preset::Today, &now)?;
    let reader = context.reader()?;
    let spent_in = |window: &Window| {
        reader.spending(args.filter.during(window.period())?, args.by, now.time_zone())
    };
    let mut spending = spent_in(&window)?;
    if args.compare {
        spending.previous = Some(Box::new(spent_in(&window.previous()?)?));
    }
    if (1..spending.groups.len()).contains(&args.limit) {
        cut(&mut spending, args.limit);
    }
    if args.json {
        return ui::print_json(&spending);
    }
    ui::print(&ui::spending::render(&spending))?;
    ui::stats::about_billing(&spending.total.billing);
    ui::notices::about_totals(&spending.total.totals, spending.total.dropped_calls);
    Ok(())
}

/// The totals stay whole.
fn cut(spending: &mut Spending, limit: usize) {
    let more = spending.groups.len() - limit;
    let first = if spending.by == Grouping::Day { 0 } else { limit };
    let left_out: HashSet<_> =
        spending.groups.drain(first..first + more).map(|group| group.key).collect();
    // Or they would seem to be gone since then.
    if let Some(previous) = &mut spending.previous {
        previous.groups.retain(|group| !left_out.contains(&group.key));
    }
    let more = format::count(more as u64, "more group");
    ui::note(format!("Left out {more}; --limit 0 lists all."));
}
