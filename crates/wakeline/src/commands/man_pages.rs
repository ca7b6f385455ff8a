use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::help;

#[derive(clap::Args)]
pub(crate) struct Args {
    folder: PathBuf,
}

pub(super) fn execute(Args { folder }: &Args) -> Result<()> {
    clap_mangen::generate_to(help::command(), folder)
        .with_context(|| format!("cannot write to {}", folder.display()))
}
