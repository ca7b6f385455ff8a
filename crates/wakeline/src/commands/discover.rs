use anyhow::Result;
use wakeline_model::Project;

use crate::args::SelectionArgs;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    selection: SelectionArgs,
}

#[cfg(target_os = "linux")]
pub(super) fn execute(project: &Project, args: &Args) -> Result<()> {
    use wakeline_engine::trace::users::Account;
    use wakeline_engine::trace::{Selection, discover, known_agent};

    Account::behind_root()?.iter().try_for_each(Account::adopt_home)?;
    let settings = super::Context::new(project)?.settings()?.with_flags(args.selection.settings());
    let selection = Selection::new(args.selection.users()?, &settings.trace_rules(), known_agent)?;
    crate::ui::discovery::print(&discover(&selection, &settings, None)?, args.json)
}

#[cfg(not(target_os = "linux"))]
pub(super) fn execute(_: &Project, _: &Args) -> Result<()> {
    Err(wakeline_engine::doctor::needs_linux("discover"))
}
