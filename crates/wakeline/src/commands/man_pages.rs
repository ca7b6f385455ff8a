use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Command;
use clap_mangen::Man;

use crate::help;

const SOURCE: &str = concat!("wakeline ", env!("CARGO_PKG_VERSION"));

#[derive(clap::Args)]
pub(crate) struct Args {
    folder: PathBuf,
}

pub(super) fn execute(Args { folder }: &Args) -> Result<()> {
    let mut root = help::command().disable_help_subcommand(true);
    root.build();
    write_pages(root, folder).with_context(|| format!("cannot write to {}", folder.display()))
}

fn write_pages(mut command: Command, folder: &Path) -> Result<()> {
    for subcommand in command.get_subcommands().filter(|it| !it.is_hide_set()) {
        write_pages(subcommand.clone(), folder)?;
    }
    // The synopsis would otherwise list every flag, and none of their values.
    let usage = command.render_usage().to_string().replacen("Usage: ", "", 1);
    // An empty date is left out, and the source then takes its place.
    let man = Man::new(command.override_usage(usage)).date(" ").source(SOURCE);
    let mut page = Vec::new();
    man.render(&mut page)?;
    Ok(fs::write(folder.join(man.get_filename()), name_sections(&String::from_utf8(page)?))?)
}

/// All that follows the options in `--help` comes as one section, in which lines are reflowed.
fn name_sections(page: &str) -> String {
    page.replace("\nExamples:\n", "\n.SH EXAMPLES\n.nf\n")
        .replace(".SH EXTRA\n.SH ", ".SH ")
        .replace(".SH EXTRA\n", ".SH NOTES\n")
}
