use std::path::PathBuf;
use std::time::Duration;
use std::{io, thread};

use anyhow::{Result, ensure};
use wakeline_engine::config::Settings;
use wakeline_engine::{BackgroundIndex, Intake, Worker, WorkerState};
use wakeline_server::{MOST_REQUEST_MIB, OTLP_PORTS, Options, Server};

use super::alert::Alerting;
use super::{Context, block_on, import};
use crate::args::{ForwardArgs, RecordArgs, TlsArgs};
use crate::dashboard::browser::BrowserArgs;
use crate::dashboard::roster::{Enlistment, Roster};
use crate::dashboard::{self, Link};
use crate::recording::forwarding::{Beside, Forwarding};
use crate::recording::janitor;
use crate::recording::stop::StopRequests;
use crate::ui::{self, format};

/// How long open requests get to finish after the first request to stop.
const STOP_PATIENCE: Duration = Duration::from_secs(10);
/// The same in the background, where someone is waiting for the address.
const BACKGROUND_PATIENCE: Duration = Duration::from_secs(1);
pub(super) const USUAL_ADDRESS: &str = "127.0.0.1:7396";
const ANY_FREE_PORT: &str = "127.0.0.1:0";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The address to listen on
    #[arg(
        long,
        value_name = "ADDR",
        env = "WAKELINE_SERVE_LISTEN",
        default_value = USUAL_ADDRESS,
        value_parser = crate::args::address
    )]
    listen: String,
    /// Leave OTLP's usual ports, 4318 and 4317, to another collector
    #[arg(long, env = "WAKELINE_NO_OTLP_PORTS", value_parser = clap::builder::FalseyValueParser::new())]
    no_otlp_ports: bool,
    /// Answer to this host name too, as behind a tunnel or a reverse proxy; can be repeated
    #[arg(
        long = "allow-host",
        value_name = "HOST",
        env = "WAKELINE_ALLOW_HOST",
        value_delimiter = ','
    )]
    allowed_hosts: Vec<String>,
    #[command(flatten)]
    tls: TlsArgs,
    /// Requests a minute for each caller; 0 for no limit [default: 12000 for a team's token]
    #[arg(long, value_name = "N", env = "WAKELINE_RATE_LIMIT")]
    rate_limit: Option<u32>,
    /// Refuse telemetry in requests of more than this many MiB
    #[arg(
        long,
        value_name = "N",
        env = "WAKELINE_MAX_REQUEST_MB",
        default_value_t = MOST_REQUEST_MIB,
        value_parser = clap::value_parser!(u8).range(1..=i64::from(MOST_REQUEST_MIB))
    )]
    max_request_mb: u8,
    /// On ClickHouse, be the one process that folds, alerts and prunes; any second one stands by
    #[arg(long, env = "WAKELINE_WORKER", value_parser = clap::builder::FalseyValueParser::new())]
    worker: bool,
    /// Import agents' logs too, as they grow [default: where the agents keep them]
    #[arg(long, value_name = "PATH", num_args = 0..)]
    watch: Option<Vec<PathBuf>>,
    /// As `open` starts it: away from the terminal, and on another port if need be
    #[arg(long, hide = true)]
    in_background: bool,
    #[command(flatten)]
    browser: BrowserArgs,
    #[command(flatten)]
    record: RecordArgs,
    #[command(flatten)]
    forward: ForwardArgs,
}

pub(super) fn execute(context: &Context, args: &Args) -> Result<()> {
    if args.in_background {
        rustix::process::setsid()?;
    }
    let settings = context.settings()?.with_flags(args.record.settings());
    ensure!(
        !args.worker || context.home.is_on_clickhouse(),
        "--worker needs a store on ClickHouse; on SQLite every process does that work itself"
    );
    let intake = Intake::open(&context.home, &settings, args.record.labels())?;
    let _janitor = janitor::beside(&intake, context, &settings);
    let _forwarding = Forwarding::start(context, &settings, &args.forward, Beside::Service)?;
    let _index = BackgroundIndex::start(&context.home, &settings);
    let _alerting = Alerting::beside(&intake, context, &settings)?;
    block_on(serve(context, &settings, intake, args))
}

async fn serve(context: &Context, settings: &Settings, intake: Intake, args: &Args) -> Result<()> {
    let mut stop = StopRequests::listen()?;
    // The `open` that starts a background server holds the roster for it.
    let roster = (!args.in_background).then(|| Roster::lock(&context.home)).transpose()?;
    let server = start(context, settings, &intake, args, roster.as_ref()).await?;
    let link = Link::parse(server.link())?;
    let enlistment = Enlistment::new(&context.home, &link, args.in_background)?;
    drop(roster);
    let _follower = args.watch.clone().map(|paths| import::follow(intake, import::places(paths)));
    announce(&server, args).await;
    if !args.in_background {
        invite(link, args.browser);
    }
    let _worker = args.worker.then(|| Worker::start(&context.home, tell_of_worker));

    tokio::select! {
        () = stop.next() => {}
        () = enlistment.dismissal(), if args.in_background => {}
    }
    let _until_stopped = enlistment.withdraw();
    let patience = if args.in_background { BACKGROUND_PATIENCE } else { STOP_PATIENCE };
    let stored = server.stop(stop.next_within(patience)).await;
    let records = format::count(stored.observations, "record");
    ui::note(format!(
        "Stored {records}, with {}.",
        format::count(stored.model_calls, "model call")
    ));
    Ok(())
}

async fn start(
    context: &Context,
    settings: &Settings,
    intake: &Intake,
    args: &Args,
    roster: Option<&Roster>,
) -> Result<Server> {
    let tls = args.tls.load()?;
    let start_on = |address: &str| {
        let options = Options {
            listen: address.to_owned(),
            allowed_hosts: args.allowed_hosts.clone(),
            tls: tls.clone(),
            rate_limit: args.rate_limit,
            most_request_mib: args.max_request_mb,
            warn: |trouble| ui::warn(trouble),
        };
        Server::start(&context.home, settings, intake.clone(), options)
    };
    let is_taken = |error: &io::Error| error.kind() == io::ErrorKind::AddrInUse;
    let refusal = match start_on(&args.listen).await {
        Err(error) if error.downcast_ref().is_some_and(is_taken) => error,
        started => return started,
    };
    match roster {
        None => start_on(ANY_FREE_PORT).await,
        Some(roster) if roster.stop_those_in_background()? => {
            ui::note("Taking over from the server that was running in the background.");
            start_on(&args.listen).await
        }
        Some(_) => Err(refusal),
    }
}

async fn announce(server: &Server, args: &Args) {
    let mut opened = Vec::new();
    for port in OTLP_PORTS.into_iter().filter(|_| !args.no_otlp_ports) {
        match server.listen_on(port).await {
            Ok(()) => opened.push(port.to_string()),
            Err(error) => ui::warn(format!("not listening on port {port}: {error}")),
        }
    }
    let (scheme, address) = (args.tls.scheme(), server.address());
    ui::note(format!("Receiving OTLP, over HTTP and gRPC, at {scheme}://{address}"));
    if !opened.is_empty() {
        ui::note(format!("Also on port {}", opened.join(" and ")));
    }
    if !address.ip().is_loopback() && !args.tls.is_on() {
        ui::warn("tokens and all else travel unencrypted; give --tls-cert and --tls-key");
    }
}

fn tell_of_worker(state: &WorkerState) {
    match state {
        WorkerState::Working => ui::note("This is the worker of the store."),
        WorkerState::StandingBy(other) => {
            ui::note(format!("Standing by, while {other} is the worker."))
        }
        WorkerState::Failing(cause) => {
            ui::warn(format!("the worker waits, and will try again: {cause}"))
        }
    }
}

fn invite(link: Link, browser: BrowserArgs) {
    let is_built =
        dashboard::ensure_is_built().inspect_err(|why| ui::note(why.to_string())).is_ok();
    ui::note(format!("Open {link}"));
    if is_built && ui::is_watched() {
        thread::spawn(move || browser.open(&link));
    }
}
