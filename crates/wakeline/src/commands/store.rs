use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use wakeline_engine::copy::{Copied, copy_store};
use wakeline_engine::{Damage, Home, back_up, check_store, rebuild_store};

use super::Context;
use crate::ui::{self, format};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Copy the store to a file, also while it is in use
    Backup {
        /// A new file; or a folder, which can then be a WAKELINE_HOME
        path: PathBuf,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Add all that this home's SQLite store has to another store, and check the totals
    Copy {
        /// A clickhouse:// address, or another WAKELINE_HOME [default: the `store` of the settings]
        to: Option<String>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Read all of the store, and exit with 1 if any of it is damaged
    Check {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Delete the records that are damaged, and work out all sessions again from the others
    Rebuild,
}

pub(super) fn execute(context: &Context, command: &Command) -> Result<()> {
    // A file that cannot be read may name another store.
    context.settings()?;
    match command {
        Command::Backup { path, json } => backup(context, path, *json),
        Command::Copy { to, json } => copy(&context.home, to.as_deref(), *json),
        Command::Check { json } => check(&context.home, *json),
        Command::Rebuild => rebuild(&context.home),
    }
}

fn backup(context: &Context, path: &Path, json: bool) -> Result<()> {
    let backup = back_up(&context.home, path)?;
    ui::note(format!("Wrote {} to {}.", format::size(backup.bytes), backup.path.display()));
    ui::note("It has no checkpoints, no settings and no digest.key: copy those apart.");
    if json { ui::print_json(&backup) } else { Ok(()) }
}

fn copy(home: &Home, to: Option<&str>, json: bool) -> Result<()> {
    ensure!(
        to.is_some() || home.is_on_clickhouse(),
        "name the store to copy to, or set `store` in your wakeline.toml"
    );
    let target = match to {
        Some(address) if address.contains("://") => home.with_store(Some(address.parse()?)),
        Some(folder) => Home::at(std::path::absolute(folder)?),
        None => home.clone(),
    };
    let bar = ProgressBar::new(100);
    let copied = copy_store(&home.with_store(None), &target, |share| {
        bar.set_position((share * 100.0) as u64)
    });
    bar.finish_and_clear();
    let copied = copied?;
    sum_up(&copied, &target)?;
    if json { ui::print_json(&copied) } else { Ok(()) }
}

fn sum_up(Copied { observations, verdict }: &Copied, target: &Home) -> Result<()> {
    ui::note(format!(
        "Sent {}. {} now has {} of this store, with {} and {}.",
        format::count(*observations, "record"),
        target.store_name(),
        format::count(verdict.sessions, "session"),
        format::count(verdict.model_calls, "model call"),
        format::count(verdict.tokens, "token"),
    ));
    if verdict.changed_sessions > 0 {
        let sessions = format::count(verdict.changed_sessions, "session");
        ui::note(format!("{sessions} went on meanwhile. Copy again to bring the rest."));
    }
    ensure!(
        verdict.incomplete_sessions.is_empty(),
        "it lacks all or part of {}; what was erased there stays so",
        ui::retention::listed(&verdict.incomplete_sessions)
    );
    Ok(())
}

fn check(home: &Home, json: bool) -> Result<()> {
    let (damage, store) = (check_store(home)?, home.store_name());
    if json {
        ui::print_json(&damage)?;
    } else if damage.is_none() {
        ui::print("The store is whole.\n")?;
    }
    ensure!(
        damage.file.is_empty(),
        "{store} is damaged:\n{}\nStop all that records. Then restore a backup, or move the file \
         away: a new one is made. `sqlite3 FILE .recover` may save part of it.",
        damage.file.join("\n")
    );
    ensure!(
        damage.is_none(),
        "{store} has {}. `wakeline store rebuild` deletes them, and keeps the rest.",
        damaged_rows(&damage)
    );
    Ok(())
}

fn rebuild(home: &Home) -> Result<()> {
    let damage = rebuild_store(home)?;
    if !damage.is_none() {
        ui::note(format!("Deleted {}.", damaged_rows(&damage)));
    }
    ui::note("The store is rebuilt.");
    Ok(())
}

fn damaged_rows(damage: &Damage) -> String {
    let counts = damage.rows.iter().map(|(table, ids)| format!("{} of {table}", ids.len()));
    format!("damaged rows: {}", Vec::from_iter(counts).join(", "))
}
