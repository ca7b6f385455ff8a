use anyhow::Result;
use wakeline_engine::read::SessionFilter;

use super::Context;
use crate::args::{FilterArgs, PeriodArgs};
use crate::ui::insights::Scope;
use crate::ui::{self, insights};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// An id, the start of one, or `last` [default: all sessions that pass the filters]
    #[arg(conflicts_with_all = ["FilterArgs", "PeriodArgs"])]
    session: Option<String>,
    /// Explain this model call: its context, what changed in it, and its cache. A number or an id
    #[arg(long, value_name = "N", requires = "session")]
    step: Option<String>,
    /// List at most this many of each insight; 0 lists all
    #[arg(long, value_name = "N", default_value_t = 10)]
    limit: usize,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    filter: FilterArgs,
    #[command(flatten)]
    time: PeriodArgs,
}

pub(super) fn execute(context: &Context, args: &Args) -> Result<()> {
    let limit = Some(args.limit).filter(|limit| *limit > 0);
    let Some(session) = &args.session else { return across_sessions(context, args, limit) };
    let reader = context.reader()?;
    let session = reader.resolve(session, &context.workspace)?;
    ui::retention::about_pruned([&session]);
    let session = session.id;
    if let Some(step) = &args.step {
        let call = reader.call_insight(&session, step)?;
        return if args.json { ui::print_json(&call) } else { insights::call::print(&call) };
    }
    let found = reader.session_insights(session, limit)?;
    if args.json {
        return ui::print_json(&found);
    }
    insights::print(&found.insights, Scope::Session(&found.session_id))
}

fn across_sessions(context: &Context, args: &Args, limit: Option<usize>) -> Result<()> {
    let filter = args.filter.during(args.time.or_all_time()?)?;
    let found = context.reader()?.insights(SessionFilter { limit, ..filter })?;
    if args.json {
        return ui::print_json(&found);
    }
    if found.insights.sessions == 0 {
        ui::note("No sessions match. Those of `wakeline demo` count only when they are named.");
        return Ok(());
    }
    insights::print(&found.insights, Scope::Sessions)
}
