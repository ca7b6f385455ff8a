use anyhow::Result;
use clap_complete::Shell;

use crate::{help, ui};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The shell that is to read it
    shell: Shell,
}

pub(super) fn execute(args: &Args) -> Result<()> {
    // Not straight to standard output, where the generator would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut help::command(), "wakeline", &mut script);
    ui::print(&String::from_utf8(script)?)
}
