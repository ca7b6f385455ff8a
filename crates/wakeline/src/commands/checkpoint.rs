use std::io::{self, IsTerminal};

use anyhow::{Context as _, Result};
use clap::Subcommand;
use serde_json::json;
use wakeline_engine::checkpoints::{Checkpoint, Checkpoints, Comparison};

use super::Context;
use crate::args::ListArgs;
use crate::ui;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Take a checkpoint of this folder, and print its id
    Create {
        /// What to remember it by
        #[arg(long, short)]
        message: Option<String>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// List the checkpoints of this folder or of a session, the latest first
    List {
        /// An id, the start of one, or `last`
        session: Option<String>,
        #[command(flatten)]
        list: ListArgs,
    },
    /// Show what a checkpoint holds beside its files: git position, environment and progress
    Show {
        /// An id, or the start of one
        checkpoint: String,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Show how files differ between two checkpoints, or between one and now
    Diff(DiffArgs),
}

#[derive(clap::Args)]
pub(crate) struct DiffArgs {
    /// An id, or the start of one [default: this folder's latest]
    from: Option<String>,
    /// [default: the files as they are now]
    to: Option<String>,
    /// From the start to the end of this session
    #[arg(long, conflicts_with = "from")]
    session: Option<String>,
    /// Print a patch that `git apply` takes
    #[arg(long, group = "form")]
    patch: bool,
    /// Only list the files
    #[arg(long, group = "form")]
    stat: bool,
    /// Print JSON
    #[arg(long, group = "form")]
    json: bool,
}

pub(super) fn execute(context: &Context, command: Command) -> Result<()> {
    let settings = context.settings()?;
    let checkpoints = Checkpoints::open(&context.home, &settings)?;
    let reader = || context.reader_with(&settings);
    match command {
        Command::Create { message, json } => {
            let create = || checkpoints.create(&context.workspace, message);
            let created = ui::checkpoints::patiently(create)?;
            ui::checkpoints::about_skipped(&created.skipped);
            if json { ui::print_json(&created) } else { ui::print(&format!("{}\n", created.id)) }
        }
        Command::List { session, list } => {
            let reader = reader()?;
            let mut listed = match (session, checkpoints.latest_around(&context.workspace)?) {
                (Some(session), _) => {
                    let session = reader.resolve(&session, &context.workspace)?;
                    checkpoints.history(&reader, session)?.listing()?
                }
                (None, Some(it)) => checkpoints.in_folder(&reader, &it.folder, list.to_fetch())?,
                (None, None) => Vec::new(),
            };
            list.cut(&mut listed);
            if list.json { ui::print_json(&listed) } else { ui::checkpoints::list(&listed) }
        }
        Command::Show { checkpoint, json } => {
            let contents = checkpoints.contents(&reader()?, &checkpoints.resolve(&checkpoint)?)?;
            if json { ui::print_json(&contents) } else { ui::checkpoints::show(&contents) }
        }
        Command::Diff(args) => {
            let (from, to) = match &args.session {
                Some(session) => {
                    let reader = reader()?;
                    let session = reader.resolve(session, &context.workspace)?;
                    let history = checkpoints.history(&reader, session)?;
                    (history.first().clone(), Some(history.outcome().clone()))
                }
                None => args.ends(context, &checkpoints)?,
            };
            args.print(checkpoints.compare(&from, to.as_ref())?)
        }
    }
}

impl DiffArgs {
    fn ends(
        &self,
        context: &Context,
        all: &Checkpoints,
    ) -> Result<(Checkpoint, Option<Checkpoint>)> {
        let from = match &self.from {
            Some(from) => all.resolve(from)?,
            None => all.latest_around(&context.workspace)?.context(ui::checkpoints::NONE_HERE)?,
        };
        Ok((from, self.to.as_deref().map(|to| all.resolve(to)).transpose()?))
    }

    fn print(&self, comparison: Comparison) -> Result<()> {
        if self.json {
            let files = comparison.files_with_diffs().collect::<Result<Vec<_>>>()?;
            return ui::print_json(&json!({ "files": files }));
        }
        if comparison.files().len() == 0 {
            ui::note("No file differs.");
        }
        if self.patch {
            return print_patch(comparison);
        }
        let render = if self.stat { ui::files::heading } else { ui::files::with_diff };
        comparison.files_with_diffs().try_for_each(|file| ui::print(&render(&file?)))
    }
}

fn print_patch(comparison: Comparison) -> Result<()> {
    let left_out = if io::stdout().is_terminal() {
        let mut patch = Vec::new();
        let left_out = comparison.write_patch(&mut patch)?;
        ui::print(&ui::text::block(&String::from_utf8_lossy(&patch)))?;
        left_out
    } else {
        comparison.write_patch(&mut io::stdout().lock())?
    };
    left_out.iter().for_each(|path| ui::warn(format!("a patch cannot hold the change to {path}")));
    Ok(())
}
