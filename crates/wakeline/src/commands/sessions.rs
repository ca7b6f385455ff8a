use anyhow::Result;
use wakeline_engine::read::SessionFilter;

use super::Context;
use crate::args::{FilterArgs, ListArgs, PeriodArgs};
use crate::ui;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    list: ListArgs,
    #[command(flatten)]
    filter: FilterArgs,
    #[command(flatten)]
    time: PeriodArgs,
}

pub(super) fn execute(context: &Context, args: &Args) -> Result<()> {
    let filter = args.filter.during(args.time.or_all_time()?)?;
    let filter = SessionFilter { limit: args.list.to_fetch(), ..filter };
    let reader = context.reader()?;
    let mut sessions = reader.sessions(filter)?;
    args.list.cut(&mut sessions);
    ui::notices::about_agent_names(sessions.iter().filter_map(|it| it.agent.as_deref()));
    if args.list.json {
        return ui::print_json(&sessions);
    }
    if sessions.is_empty() {
        ui::note(
            "No sessions match. `wakeline run -- AGENT` records one, and so does `wakeline demo`.",
        );
        return ui::notices::about_other_projects(&reader);
    }
    ui::print(&ui::sessions::render(&sessions))?;
    let totals = sessions.iter().map(|session| session.totals).sum();
    ui::notices::about_totals(&totals, sessions.iter().map(|session| session.dropped_calls).sum());
    Ok(())
}
