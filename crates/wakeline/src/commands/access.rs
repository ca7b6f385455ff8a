use anyhow::Result;
use clap::Subcommand;
use serde::Serialize;
use wakeline_engine::access::{self, Role, Token};

use super::Context;
use crate::args::one_of;
use crate::ui;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Make a token for one project, and print it. It is shown only this once
    Create {
        /// Who or what it is for, such as ann or ci
        name: String,
        /// ingest only sends, read only reads, and admin does both and also tags, resolves and erases
        #[arg(long, value_parser = one_of::<Role>())]
        role: Role,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// List the tokens of all projects
    List {
        /// Also those that are revoked
        #[arg(long)]
        all: bool,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Revoke a token, also in the servers that are running
    Revoke { name: String },
}

#[derive(Serialize)]
struct Created {
    #[serde(flatten)]
    about: Token,
    token: String,
}

pub(super) fn execute(context: &Context, command: Command) -> Result<()> {
    // A file that cannot be read may name another store.
    context.settings()?;
    match command {
        Command::Create { name, role, json } => create(context, &name, role, json),
        Command::List { all, json } => list(context, all, json),
        Command::Revoke { name } => revoke(context, &name),
    }
}

fn create(context: &Context, name: &str, role: Role, json: bool) -> Result<()> {
    let is_first = role == Role::Ingest && !has_ingest_token(context)?;
    let (about, token) = access::create(&context.home, name, role)?;
    ui::note(format!(
        "Made the {role} token {name} for the project {}. It is shown only this once.",
        about.project
    ));
    if is_first {
        ui::note("From now on `serve` takes telemetry only with a token, also from this machine.");
    }
    if json { ui::print_json(&Created { about, token }) } else { ui::print(&format!("{token}\n")) }
}

fn revoke(context: &Context, name: &str) -> Result<()> {
    let Token { role, project, .. } = access::revoke(&context.home, name)?;
    ui::note(format!("Revoked the {role} token {name} of the project {project}."));
    if role == Role::Ingest && !has_ingest_token(context)? {
        ui::note("No ingest token is left, so programs on a server's own machine need none again.");
    }
    Ok(())
}

fn has_ingest_token(context: &Context) -> Result<bool> {
    Ok(access::list(&context.home)?.iter().any(|it| it.role == Role::Ingest && it.is_in_force()))
}

fn list(context: &Context, all: bool, json: bool) -> Result<()> {
    let mut tokens = access::list(&context.home)?;
    tokens.retain(|token| all || token.is_in_force());
    if json {
        return ui::print_json(&tokens);
    }
    if tokens.is_empty() {
        ui::note("No token is in force; `wakeline access create NAME --role ROLE` makes one.");
        return Ok(());
    }
    ui::print(&ui::access::render(tokens, all))
}
