use std::ffi::OsString;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use clap::Subcommand;
use clap::builder::NonEmptyStringValueParser;
use wakeline_decode::Setup;
use wakeline_engine::config::Settings;
use wakeline_engine::{EnclosingRun, Route};
use wakeline_sources::Destination;
use wakeline_sources::mcp::{self, Proxy, Wrap};

use super::alert::{Alerting, Terminal};
use super::{Context, block_on};
use crate::args::wait;
use crate::assistant::{self, Asker};
use crate::recording::janitor;
use crate::recording::stand_in::{self, StandInArgs};
use crate::recording::stop::StopRequests;
use crate::ui;

/// How long open calls get to finish after the first request to stop.
const STOP_PATIENCE: Duration = Duration::from_secs(30);

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Stand in for a server that speaks over standard input and output
    Wrap(WrapArgs),
    /// Stand in for servers that speak streamable HTTP
    Proxy(ProxyArgs),
    /// Give an assistant read-only tools over what is recorded, on standard input and output
    Serve,
}

#[derive(clap::Args)]
#[command(after_help = stand_in::EXIT_CODES)]
pub(crate) struct WrapArgs {
    /// The server's name, by which a replay also knows it [default: the one that it gives]
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    name: Option<String>,
    /// How long the server gets to end once the client has gone, before SIGTERM and again before SIGKILL
    #[arg(long, value_name = "LENGTH", default_value = "3s", value_parser = wait)]
    grace: Duration,
    #[command(flatten)]
    stand_in: StandInArgs,
    /// The server and its arguments
    #[arg(value_name = "SERVER", required = true, trailing_var_arg = true)]
    server: Vec<OsString>,
}

#[derive(clap::Args)]
pub(crate) struct ProxyArgs {
    /// The address to listen on
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7398", value_parser = crate::args::address)]
    listen: String,
    /// The server's MCP endpoint. NAME=URL is served under /NAME; can be repeated
    #[arg(long = "upstream", value_name = "[NAME=]URL", required = true)]
    upstreams: Vec<Route>,
    #[command(flatten)]
    stand_in: StandInArgs,
}

pub(super) fn execute(context: &Context, command: Command) -> Result<ExitCode> {
    match command {
        Command::Wrap(args) => wrap(context, args),
        Command::Proxy(args) => proxy(context, args).map(|()| ExitCode::SUCCESS),
        Command::Serve => serve(context).map(|()| ExitCode::SUCCESS),
    }
}

fn serve(context: &Context) -> Result<()> {
    let run = EnclosingRun::find();
    block_on(assistant::serve(Asker {
        home: run.as_ref().map_or_else(|| context.home.clone(), EnclosingRun::home),
        workspace: context.workspace.clone(),
        run: run.as_ref().map(|run| run.id().clone()),
    }))
}

fn wrap(context: &Context, args: WrapArgs) -> Result<ExitCode> {
    let (setup, destination) = args.stand_in.open(context)?;
    let _alerting = Alerting::unless_in_run(&destination.courier, context, Terminal::Agents);
    let server = server(args.name, &args.server);
    let wrap = Wrap { command: stand_in::command(&args.server), server, grace: args.grace };
    Ok(match wrap.relay(setup, destination) {
        Ok(exit) => stand_in::exit_code(exit),
        Err(error) => stand_in::not_started(&args.server, error),
    })
}

/// The program's folder differs between machines, and so is no part of the locator.
fn server(name: Option<String>, words: &[OsString]) -> mcp::Server {
    let address = stand_in::program_name(words);
    let arguments = words[1..].iter().map(|word| format!(" {}", word.display()));
    let locator = name.clone().unwrap_or_else(|| address.clone() + &String::from_iter(arguments));
    mcp::Server { name, address, locator }
}

fn proxy(context: &Context, args: ProxyArgs) -> Result<()> {
    let (setup, destination) = args.stand_in.open(context)?;
    let _alerting = Alerting::unless_in_run(&destination.courier, context, Terminal::Own);
    let _janitor = janitor::start(context, &Settings::load(&context.home, &context.workspace)?);
    block_on(relay(args, setup, destination))
}

async fn relay(args: ProxyArgs, setup: Setup, destination: Destination) -> Result<()> {
    let mut stop = StopRequests::listen()?;
    let proxy = Proxy::start(&args.listen, args.upstreams.clone(), setup, destination).await?;
    for route in &args.upstreams {
        ui::note(format!(
            "Recording {route} at http://{}{}",
            proxy.address(),
            route.endpoint_path()
        ));
    }
    if !proxy.address().ip().is_loopback() {
        ui::warn("the proxy has no authentication: anyone who can reach this address can use it");
    }
    stop.next().await;
    proxy.stop(stop.next_within(STOP_PATIENCE)).await;
    Ok(())
}
