use std::time::Duration;

use anyhow::{Result, ensure};
use wakeline_engine::alert::Journal;
use wakeline_engine::config::{Layer, Settings};
use wakeline_engine::{BackgroundIndex, Gateway, Health, Route};

use super::alert::{Alerting, Terminal};
use super::forwarding::{Beside, Forwarding};
use super::stop::StopRequests;
use super::{Context, block_on};
use crate::args::{ForwardArgs, HealArgs, RecordArgs};
use crate::ui;

const HEALTH_INTERVAL: Duration = Duration::from_secs(2);
/// How long open calls get to finish after the first request to stop.
const STOP_PATIENCE: Duration = Duration::from_secs(120);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The address to listen on
    #[arg(long, value_name = "ADDR", env = "WAKELINE_LISTEN", default_value = "127.0.0.1:7397")]
    listen: String,
    /// Where to send requests, their path appended. NAME=URL takes those under /NAME/; can be repeated
    #[arg(
        long = "upstream",
        value_name = "[NAME=]URL",
        env = "WAKELINE_UPSTREAM",
        hide_env_values = true
    )]
    upstreams: Vec<Route>,
    #[command(flatten)]
    record: RecordArgs,
    #[command(flatten)]
    forward: ForwardArgs,
    #[command(flatten)]
    heal: HealArgs,
}

pub(super) fn execute(context: &Context, mut args: Args) -> Result<()> {
    let flags = Layer { heal: args.heal.settings(), ..args.record.settings() };
    let settings = context.settings()?.with_flags(flags);
    if args.upstreams.is_empty() {
        args.upstreams = settings.upstreams()?;
    }
    ensure!(
        !args.upstreams.is_empty(),
        "name an upstream, as in --upstream https://api.openai.com"
    );
    ui::steering::about_rules(&settings, false);
    let _forwarding = Forwarding::start(context, &settings, &args.forward, Beside::Service)?;
    let _index = BackgroundIndex::start(&context.home);
    let alerting = Alerting::start(context, &settings, Terminal::Own)?;
    block_on(serve(context, &settings, alerting.journal(), args))
}

async fn serve(
    context: &Context,
    settings: &Settings,
    journal: Option<Journal>,
    args: Args,
) -> Result<()> {
    let mut stop = StopRequests::listen()?;
    let routes: Vec<_> = args.upstreams.iter().map(Route::to_string).collect();
    let (labels, herald) = (args.record.labels(), ui::steering::announce);
    let gateway = Gateway::start(
        &context.home,
        settings,
        &args.listen,
        args.upstreams,
        labels,
        journal,
        herald,
    )
    .await?;
    ui::note(format!("Recording calls to {} at http://{}", routes.join(", "), gateway.address()));
    if !gateway.address().ip().is_loopback() {
        ui::warn("the proxy has no authentication: anyone who can reach this address can use it");
    }

    let mut warnings_told = 0;
    tokio::select! {
        () = stop.next() => {}
        () = report_trouble(&gateway, &mut warnings_told) => {}
    }
    tell_warnings(&gateway, &mut warnings_told);
    let health = gateway.stop(stop.next_within(STOP_PATIENCE)).await;
    ui::note(format!("Recorded {}.", ui::format::count(health.stored_calls, "model call")));
    ui::notices::about_ended_recording(&health);
    Ok(())
}

async fn report_trouble(gateway: &Gateway, warnings_told: &mut usize) {
    let mut last = Health::default();
    loop {
        tokio::time::sleep(HEALTH_INTERVAL).await;
        tell_warnings(gateway, warnings_told);
        let health = gateway.health();
        if health.store_error.is_none() && last.store_error.is_some() {
            ui::note("The store works again.");
        } else if health.store_error != last.store_error
            || health.dropped_calls > last.dropped_calls
        {
            ui::notices::about_live_recording(&health);
        }
        last = health;
    }
}

fn tell_warnings(gateway: &Gateway, told: &mut usize) {
    let warnings = gateway.warnings();
    warnings.iter().skip(std::mem::replace(told, warnings.len())).for_each(ui::warn);
}
