use anyhow::Result;
use wakeline_engine::checkpoints::Checkpoints;

use super::Context;
use crate::ui;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The session to compare with: an id, the start of one, or `last`
    a: String,
    /// The other session. Changes are from A to B
    b: String,
    /// List every step, tool, file and check, and fold nothing
    #[arg(long)]
    all: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn execute(context: &Context, args: &Args) -> Result<()> {
    let settings = context.settings()?;
    let reader = context.reader_with(&settings)?;
    let resolve = |reference| reader.resolve(reference, &context.workspace);
    let sessions = [resolve(&args.a)?, resolve(&args.b)?];
    ui::retention::about_pruned(&sessions);
    let diff = reader.diff(sessions, Some(&Checkpoints::open(&context.home, &settings)?))?;
    if args.json { ui::print_json(&diff) } else { ui::print(&ui::diff::render(&diff, args.all)) }
}
