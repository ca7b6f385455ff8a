use std::net::TcpListener;
use std::process::ExitCode;
use std::{env, fs, io};

use anyhow::Result;
use wakeline_engine::Home;
use wakeline_engine::config::nearest;
use wakeline_engine::doctor::{self, Check, Status};
use wakeline_model::Project;
use wakeline_server::OTLP_PORTS;
use wakeline_sources::import::Place;

use super::{Context, import, serve};
use crate::args::TeamArgs;
use crate::dashboard::{self, roster};
use crate::ui::doctor::Area;
use crate::ui::{self, format};

const PREFIX: &str = "WAKELINE_";
/// The variables that stand for no flag.
const FLAGLESS: [&str; 5] = ["HOME", "LOG", "RUN", "STORE", "TEAM_TOKEN"];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    team: TeamArgs,
}

pub(super) fn execute(project: &Project, args: &Args) -> Result<ExitCode> {
    // As with `trace`, root is for the kernel alone.
    let tracing = doctor::tracing();
    #[cfg(target_os = "linux")]
    if let Some(owner) = wakeline_engine::trace::users::Account::behind_root()? {
        owner.assume()?;
    }
    let Context { home, workspace } = Context::new(project)?;
    let areas = [
        Area { name: "data", checks: doctor::storage(&home) },
        Area {
            name: "settings",
            checks: [doctor::settings(&home, &workspace), variables()].concat(),
        },
        Area { name: "team", checks: doctor::team(&home, &workspace, args.team.settings()) },
        Area { name: "proxy", checks: doctor::proxy() },
        Area { name: "serve", checks: serving(&home) },
        Area { name: "import", checks: logs() },
        Area { name: "mcp", checks: vec![doctor::mcp()] },
        Area { name: "trace", checks: tracing },
    ];
    ui::doctor::print(&areas, args.json)?;
    let is_broken = areas.iter().flat_map(|it| &it.checks).any(|it| it.status == Status::Broken);
    Ok(if is_broken { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// Only near misses, as a user's own scripts may use the prefix too.
fn variables() -> Vec<Check> {
    let root = crate::help::command();
    let known = [variables_of(&root), FLAGLESS.to_vec()].concat();
    let check = |variable: &str| {
        let name = variable.strip_prefix(PREFIX).filter(|name| !known.contains(name))?;
        let fix = format!("Did you mean {PREFIX}{}?", nearest(name, known.iter().copied())?);
        Some(Check::warning("variable", format!("{variable} has no effect"), fix))
    };
    env::vars_os().filter_map(|(name, _)| check(name.to_str()?)).collect()
}

/// Without their prefix.
fn variables_of(command: &clap::Command) -> Vec<&str> {
    let own = command.get_arguments().filter_map(|it| it.get_env()?.to_str()?.strip_prefix(PREFIX));
    own.chain(command.get_subcommands().flat_map(variables_of)).collect()
}

fn serving(home: &Home) -> Vec<Check> {
    let mut checks = vec![match dashboard::ensure_is_built() {
        Ok(()) => Check::ok("dashboard", "built in"),
        Err(_) => {
            Check::absent("dashboard", "not in this build", "Build with the default features.")
        }
    }];
    if roster::has_server(home) {
        checks.push(Check::ok("server", "running"));
        return checks;
    }
    checks.push(port(serve::USUAL_ADDRESS, "Choose another with `wakeline serve --listen`."));
    let fix = "Stop the collector that has it, or send OTLP to the address that `serve` prints.";
    checks.extend(OTLP_PORTS.map(|number| port(&format!("127.0.0.1:{number}"), fix)));
    checks
}

fn port(address: &str, fix: &str) -> Check {
    match TcpListener::bind(address) {
        Ok(_) => Check::ok("port", format!("{address} is free")),
        Err(error) => Check::absent("port", format!("{address}: {error}"), fix),
    }
}

/// Opens each place, and reads nothing in it.
fn logs() -> Vec<Check> {
    let check = |place: Place| {
        let name = format::folder(&place.path.to_string_lossy());
        match fs::File::open(&place.path) {
            Ok(_) => Some(Check::ok("logs", name)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => {
                Some(Check::warning("logs", format!("{name}: {error}"), "Make it readable to you."))
            }
        }
    };
    let checks: Vec<_> = import::places(Vec::new()).into_iter().filter_map(check).collect();
    if checks.is_empty() {
        let found = "none of Claude Code, Codex, Gemini CLI or opencode";
        return vec![Check::absent(
            "logs",
            found,
            "If yours are elsewhere, run `wakeline import PATH`.",
        )];
    }
    checks
}
