use anyhow::Result;
use serde_json::json;
use wakeline_engine::config::{SettingsFile, trust_workspace};

use super::Context;
use crate::ui::{self, text};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Show where data is kept, and the settings files that apply here
    Show {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Accept this folder's wakeline.toml as it is now, so that all of it applies
    Trust,
}

pub(super) fn execute(context: &Context, command: &Command) -> Result<()> {
    match command {
        Command::Show { json } => show(context, *json),
        Command::Trust => {
            ui::print(&render(&trust_workspace(&context.home, &context.workspace)?)?)?;
            ui::note("Trusted, until the file changes.");
            Ok(())
        }
    }
}

fn show(context: &Context, json: bool) -> Result<()> {
    let (settings, home) = (context.settings()?, context.home.path().to_string_lossy());
    let store = context.home.store_name();
    if let Err(error) = settings.alerts(false) {
        ui::warn(format!("{error:#}"));
    }
    if json {
        return ui::print_json(&json!({ "home": home, "store": store, "files": settings.files() }));
    }
    ui::print(&format!("# Data is kept in {}\n", text::line(&home)))?;
    if context.home.is_on_clickhouse() {
        ui::print(&format!("# The store is {}\n", text::line(&store)))?;
    }
    if settings.files().is_empty() {
        ui::note(format!("No settings yet. Yours go in {home}/wakeline.toml."));
    }
    settings.files().iter().try_for_each(|file| ui::print(&format!("\n{}", render(file)?)))
}

fn render(file: &SettingsFile) -> Result<String> {
    Ok(text::block(&format!("# {}\n{}", file.path.display(), file.to_toml()?)))
}
