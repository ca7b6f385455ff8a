use std::collections::BTreeMap;

use anyhow::Result;

use crate::args::ListArgs;
use crate::commands::Context;
use crate::ui;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only those that their destination has not taken
    #[arg(long)]
    undelivered: bool,
    #[command(flatten)]
    list: ListArgs,
}

pub(super) fn execute(context: &Context, args: &Args) -> Result<()> {
    let mut alerts = context.reader()?.alerts(args.undelivered, args.list.to_fetch())?;
    args.list.cut(&mut alerts);
    if args.list.json {
        return ui::print_json(&alerts);
    }
    if alerts.is_empty() {
        ui::note(if args.undelivered { "No alert is undelivered." } else { "No alert has fired." });
        return Ok(());
    }
    ui::print(&ui::alerts::render(&alerts))?;
    let errors = alerts.iter().rev().filter_map(|it| Some((&it.to, it.error.as_ref()?)));
    for (destination, error) in BTreeMap::from_iter(errors) {
        ui::warn(format!("{destination} last failed with: {error}"));
    }
    Ok(())
}
